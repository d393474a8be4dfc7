"""Reading DWARF: which line of source an address comes from."""
