"""An ISA description compiler, with an assembler, disassembler, verifier and executor for each ISA.

The names in `__all__` are the public interface; every module below is private.
"""

from isadef.api import load, processors, target
from isadef.facade.target import Target
from isadef.runtime.diagnostics import (
    AssemblyError,
    DecodeError,
    DescriptionError,
    Diagnostic,
    Error,
    ExecutionError,
    FileError,
    TargetError,
)
from isadef.runtime.instruction import Data, Instruction

__version__ = "0.1.0"
__all__ = [
    "AssemblyError",
    "Data",
    "DecodeError",
    "DescriptionError",
    "Diagnostic",
    "Error",
    "ExecutionError",
    "FileError",
    "Instruction",
    "Target",
    "TargetError",
    "load",
    "processors",
    "target",
]
