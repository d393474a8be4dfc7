"""What no description can say about RISC-V: its ELF conventions, and Linux's system calls."""
