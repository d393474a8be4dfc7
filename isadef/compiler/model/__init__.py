"""Records in; a checked model of the instruction set out."""
