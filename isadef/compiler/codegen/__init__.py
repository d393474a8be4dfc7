"""The model in; a Python package out."""
