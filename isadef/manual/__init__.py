"""The manual of an instruction set, from its generated tables: in a terminal, or as a site."""
