"""The TableGen language: text in, records out. It knows nothing of instruction sets."""

from isadef.compiler.tablegen.reader import read_records

__all__ = ["read_records"]
