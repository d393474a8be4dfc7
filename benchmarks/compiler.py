"""Reading TableGen, and regenerating all of defs/. Needs llvm-22-dev."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import ISADEF, Figure, command, output, speed
from isadef.compiler.codegen.package import DEFS, built_in_roots


def figures() -> Iterator[Figure]:
    headers = Path(output("llvm-config-22", "--includedir").strip())
    intrinsics = f"-I{headers}", headers / "llvm" / "IR" / "Intrinsics.td"
    peer = command("llvm-tblgen-22", "--dump-json", *intrinsics)
    yield (
        "dump Intrinsics.td / llvm-tblgen",
        speed(peer, command(*ISADEF, "dump", "--json", *intrinsics)),
    )

    peers = [
        command("llvm-tblgen-22", "--dump-json", f"-I{DEFS}", root) for root in built_in_roots()
    ]
    generate = command(*ISADEF, "generate", "--check")
    yield "generate defs/ / llvm-tblgen", speed(lambda: [each() for each in peers], generate)
