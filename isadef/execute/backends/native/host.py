"""Compiles functions for the host with llvmlite, and links them into this process."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Sequence
from functools import cache

import llvmlite.binding as llvm

from isadef.execute.backends.native.emitter import Definition
from isadef.execute.backends.native.object_cache import cached_object


class Host:
    """`features` stands in for the host's own, to see what a lesser processor would run."""

    def __init__(self, features: str | None = None) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        triple = llvm.get_process_triple()
        cpu = llvm.get_host_cpu_name() if features is None else ""
        features = llvm.get_host_cpu_features().flatten() if features is None else features
        have = features.split(",")
        self.chunk = 16 if "+avx512f" in have else 8 if "+avx2" in have else 4
        """The 32-bit lanes in one of its vector registers."""
        lacks_halves = triple.startswith("x86") and "+f16c" not in have
        self.obstacle = "this processor cannot convert 16-bit floats" if lacks_halves else ""
        """Why native code cannot run here, if it cannot."""
        target = llvm.Target.from_triple(triple)
        self._machines = {
            is_optimized: target.create_target_machine(cpu, features, level, "pic", "small")
            for is_optimized, level in ((False, 0), (True, 2))
        }
        self._header = f'target triple = "{triple}"\n; {llvm.llvm_version_info} {cpu} {features}'
        self._jit = llvm.create_lljit_compiler(use_jit_link=True)
        self._libraries: list[object] = []
        self._addresses: dict[str, int] = {}
        self._lock = threading.Lock()

    def addresses(self, functions: Sequence[Definition]) -> list[int]:
        """Each function's address. Those that are new are compiled together, with their callees."""
        with self._lock:
            new: dict[str, Definition] = {}
            self._collect(functions, new)
            # An optimized function calls only its like.
            for is_optimized in (True, False):
                if module := [each for each in new.values() if each.is_optimized == is_optimized]:
                    self._link(module, is_optimized)
            return [self._addresses[each.name] for each in functions]

    def _collect(self, functions: Iterable[Definition], new: dict[str, Definition]) -> None:
        for each in functions:
            if each.name not in self._addresses and each.name not in new:
                new[each.name] = each
                self._collect(each.callees, new)

    def _link(self, functions: list[Definition], is_optimized: bool) -> None:
        known = self._addresses
        imports = {x.name: x for each in functions for x in each.callees if x.name in known}
        declarations = (each.declaration for each in imports.values())
        text = "\n".join([self._header, *declarations, *(each.text for each in functions)])
        builder = llvm.JITLibraryBuilder().add_current_process()
        builder.add_object_img(cached_object(text, lambda: self._compile(text, is_optimized)))
        for name in imports:
            builder.import_symbol(name, known[name])
        for each in functions:
            builder.export_symbol(each.name)
        self._libraries.append(library := builder.link(self._jit, f"module{len(self._libraries)}"))
        self._addresses |= {each.name: library[each.name] for each in functions}

    def _compile(self, text: str, is_optimized: bool) -> bytes:
        machine = self._machines[is_optimized]
        with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
            module.data_layout = str(machine.target_data)
            if is_optimized:
                # The graph is simplified already, so LLVM only has stack slots to promote.
                passes = llvm.create_new_module_pass_manager()
                passes.add_sroa_pass()
                passes.run(module, llvm.create_pass_builder(machine, llvm.PipelineTuningOptions()))
            return bytes(machine.emit_object(module))


@cache
def host() -> Host:
    return Host()
