"""What a code object is built for: its target ID, and the same in an ELF header."""

from __future__ import annotations

from isadef.asm.objects import Identity
from isadef.runtime.expressions import Mismatch
from isadef.runtime.isa import Processor

_OS_ABIS = {"amdhsa": 64, "amdpal": 65, "mesa3d": 66}
_SETTINGS = {"xnack": ("Xnack", 8), "sramecc": ("SramEcc", 10)}
"""A feature, and where its two bits are in e_flags."""
_ANY, _OFF, _ON = 1, 2, 3
VERSIONS = range(4, 7)


class TargetId:
    def __init__(self, cpu: Processor) -> None:
        self._cpu = cpu
        self._model = cpu.isa.processors[cpu.name]
        self.system = "amdhsa"
        self.version = VERSIONS[-1]
        self._settings = {
            name: _ANY if feature not in cpu.switched else _ON if cpu.has(feature) else _OFF
            for name, (feature, _) in _SETTINGS.items()
            if feature in self._model.switchable
        }

    @property
    def may_replay(self) -> bool:
        return self._settings.get("xnack", _OFF) != _OFF

    def declare(self, text: str) -> None:
        """Take `amdgcn-amd-amdhsa--gfx90a:xnack-` from the source, if it suits the processor."""
        parts = text.split("-", 4)
        if len(parts) < 5 or parts[0] != "amdgcn":
            raise Mismatch(f'expected a target such as "amdgcn-amd-amdhsa--{self._cpu.name}"')
        name, *switches = parts[4].split(":")
        name, *old_switches = name.split("+")
        if self._cpu.isa.names.get(name) != self._cpu.name:
            raise Mismatch(f"the source is for {name}, and the processor is {self._cpu.name}")
        for switch in switches + [each.replace("-", "") + "+" for each in old_switches]:
            setting, wanted = switch[:-1], {"+": _ON, "-": _OFF}.get(switch[-1:])
            if setting not in self._settings or not wanted:
                raise Mismatch(f"{name} has no setting '{switch}'")
            if self._settings[setting] not in (_ANY, wanted):
                raise Mismatch(f"the source is for {switch}, and the processor has the opposite")
            self._settings[setting] = wanted
        self.system = parts[2]

    def identity(self) -> Identity:
        flags = self._model.elf_flags
        flags |= sum(state << _SETTINGS[name][1] for name, state in self._settings.items())
        abi_version = self.version - 2 if self.system == "amdhsa" else 0
        machine = self._cpu.conventions.elf_machine
        return Identity(64, False, machine, flags, _OS_ABIS.get(self.system, 0), abi_version)
