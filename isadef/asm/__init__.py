"""Source files, macros, labels and object files."""
