"""Hooks: operand syntax that no declared kind can express."""
