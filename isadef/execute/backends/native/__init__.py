"""The native back end: the IR compiled for the host by LLVM."""
