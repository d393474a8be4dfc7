"""What runs the IR."""
