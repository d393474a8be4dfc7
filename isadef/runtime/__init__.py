"""What generated code imports. It stays light: no attrs, and NumPy only to execute."""
