"""LLVM's machine IR: reading, printing, verifying, transforming and running it.

The names in `__all__` are the public interface; every module below is private.
"""

from isadef.mir.dialect import MirError
from isadef.mir.module import Module, insert_vector_select, load, parse

__all__ = ["MirError", "Module", "insert_vector_select", "load", "parse"]
