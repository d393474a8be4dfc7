"""AMDHSA's kernel ABI: descriptors, arguments, and a wave's initial state."""
