"""Finding targets and programs: the functions that `import isadef` gives."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING

from isadef.facade.target import Target
from isadef.runtime.diagnostics import TargetError, suggestion
from isadef.runtime.files import PathLike, read_bytes
from isadef.runtime.isa import Isa

if TYPE_CHECKING:
    from isadef.facade.program import Program


def instruction_sets(defs: PathLike | None = None) -> list[Isa]:
    """The built-in instruction sets, or the one that a description of the user's defines."""
    if defs is not None:
        from isadef.codegen.cache import compiled

        return [compiled(defs)]
    packages = import_module("isadef.generated").PACKAGES
    return [import_module(f"isadef.generated.{name}").ISA for name in packages]


def processors(*, defs: PathLike | None = None) -> list[str]:
    """The name of each processor."""
    return [name for isa in instruction_sets(defs) for name in isa.processors]


def target(name: str, *, features: str = "", defs: PathLike | None = None) -> Target:
    """A processor by name. `features` is as LLVM's -mattr; `defs` is a description of your own."""
    known = {each: isa for isa in instruction_sets(defs) for each in isa.names}
    plain = str(name).partition(":")[0]
    if plain not in known:
        raise TargetError(f"unknown processor '{plain}'{suggestion(plain, known)}")
    return Target(known[plain].processor(name, features))


def load(
    path: PathLike, *, cpu: str | None = None, features: str = "", defs: PathLike | None = None
) -> Program:
    """An object file. Its processor is read from it; `cpu` picks one from a bundle of several."""
    from isadef.facade.program import Program

    data = read_bytes(path)
    return Program.from_bytes(data, os.fspath(path), instruction_sets(defs), cpu, features)
