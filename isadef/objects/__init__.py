"""Object files: ELF in and out, relocations, and the linker."""
