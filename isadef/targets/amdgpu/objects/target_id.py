"""What a code object is built for: its target ID, and the same in an ELF header."""

from __future__ import annotations

import re

from isadef.objects.object_file import Identity
from isadef.runtime.declarations import Resolved
from isadef.runtime.expressions import ParseError
from isadef.runtime.isa import Processor

_ARCHITECTURE = re.compile(r"amdgcn|amdgpu[\d.a-f]*")
OS_ABIS = {"amdhsa": 64, "amdpal": 65, "mesa3d": 66}
_SETTINGS = {"xnack": ("Xnack", 8, 8), "sramecc": ("SramEcc", 10, 9)}
"""A feature, and where it is in e_flags for amdhsa and for other systems."""
_ANY, _OFF, _ON = 1, 2, 3
VERSIONS = range(4, 7)
_MACHINE, _FIRST_WITH_GENERICS = 0xFF, 6


class Family(Resolved):
    generic: str
    members: tuple[str, ...]


def generic_for(cpu: Processor) -> str | None:
    """The generic processor whose code this one runs."""
    return next((each.generic for each in cpu.all_of(Family) if cpu.name in each.members), None)


class TargetId:
    def __init__(self, cpu: Processor, triple: str = "") -> None:
        """Without a triple, the system is amdhsa unless the source names another."""
        self._cpu = cpu
        self._model = cpu.isa.processors[cpu.name]
        self._is_given = bool(triple)
        self.system = system_of(triple) if triple else "amdhsa"
        self.version = VERSIONS[-1]
        self._settings = {
            name: _ANY if feature not in cpu.switched else _ON if cpu.has(feature) else _OFF
            for name, (feature, *_) in _SETTINGS.items()
            if feature in self._model.switchable
        }

    @property
    def may_replay(self) -> bool:
        return self._settings.get("xnack", _OFF) != _OFF

    def declare(self, text: str) -> None:
        """Take `amdgcn-amd-amdhsa--gfx90a:xnack-` from the source, if it suits the processor."""
        parts = text.split("-", 4)
        if len(parts) < 5 or not _ARCHITECTURE.fullmatch(parts[0]):
            raise ParseError(f'expected a target such as "amdgcn-amd-amdhsa--{self._cpu.name}"')
        name, *switches = parts[4].split(":")
        name, *old_switches = name.split("+")
        if name == generic_for(self._cpu):
            self._model = self._cpu.isa.processors[name]
        elif self._cpu.isa.names.get(name) != self._cpu.name:
            raise ParseError(f"the source is for {name}, and the processor is {self._cpu.name}")
        for switch in switches + [each.replace("-", "") + "+" for each in old_switches]:
            setting, wanted = switch[:-1], {"+": _ON, "-": _OFF}.get(switch[-1:])
            if setting not in self._settings or not wanted:
                raise ParseError(f"{name} has no setting '{switch}'")
            if self._settings[setting] not in (_ANY, wanted):
                raise ParseError(f"the source is for {switch}, and the processor has the opposite")
            self._settings[setting] = wanted
        self.assume(system_of(text))

    def assume(self, system: str) -> None:
        """Take the system that the source shows it is for."""
        if self._is_given and system != self.system:
            raise ParseError(f"the source is for {system}, and the triple for {self.system}")
        self.system = system

    def identity(self) -> Identity:
        flags = self._model.elf_flags
        is_hsa = self.system == "amdhsa"
        if not is_hsa or self.version < _FIRST_WITH_GENERICS:
            flags &= _MACHINE  # there is no room for the version of a generic processor
        for name, state in self._settings.items():
            # Only amdhsa has two bits for each. The others have one, which "any" sets too.
            flags |= (
                state << _SETTINGS[name][1] if is_hsa else (state != _OFF) << _SETTINGS[name][2]
            )
        machine, os_abi = self._cpu.conventions.elf_machine, OS_ABIS.get(self.system, 0)
        return Identity(
            64, False, machine, flags, os_abi, self.version - 2 if is_hsa else 0, is_hsa
        )


def system_of(triple: str) -> str:
    return next((part for part in triple.split("-")[1:4] if part in OS_ABIS), "unknown")
