"""Checks of whole programs, driven by generated tables."""
