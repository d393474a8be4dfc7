"""The assembler: source files, macros, symbols and fixups."""
