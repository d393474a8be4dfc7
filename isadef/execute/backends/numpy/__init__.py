"""The reference back end: all lanes of many waves at once, as NumPy arrays."""
