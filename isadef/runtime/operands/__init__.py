"""The kinds of operand. Each turns text into a value and a code, and a code back."""
