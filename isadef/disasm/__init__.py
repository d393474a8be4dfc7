"""The disassembler: listings, JSON, and source that assembles back."""
