"""Assembling, disassembling and verifying compiled code, and starting up. Needs libclc-22."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import ISADEF, Figure, command, output, speed

TRIPLE = "amdgcn-amd-amdhsa"
FUNCTIONS = 1500
# Wide vectors and conversions repeat the same instructions, which would flatter a cache.
REPETITIVE = ("Dv3_", "Dv8_", "Dv16_", "convert", "store", "AS5", "image", "get_")


def figures() -> Iterator[Figure]:
    first_encode = "import isadef; isadef.target('gfx900').encode('v_mov_b32 v0, v1')"
    bare, started = command(sys.executable, "-c", ""), command(sys.executable, "-c", first_encode)
    yield "import and a first encode / a bare Python", speed(bare, started, 10)

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        library = _library_sample(work)
        source, theirs, ours = work / "code.s", work / "theirs.o", work / "ours.o"
        for cpu in ("gfx900", "gfx1100"):
            target = f"-mtriple={TRIPLE}", f"-mcpu={cpu}"
            output("llc-22", *target, "-asm-verbose=0", library, "-o", source)
            mc = command(
                "llvm-mc-22", f"-triple={TRIPLE}", target[1], "-filetype=obj", source, "-o", theirs
            )
            asm = command(*ISADEF, "asm", *target, "--no-verify", source, "-o", ours)
            yield f"asm {cpu} / llvm-mc", speed(mc, asm)
            objdump = command("llvm-objdump-22", "-d", theirs)
            yield f"disasm {cpu} / llvm-objdump", speed(objdump, command(*ISADEF, "disasm", theirs))
            yield f"verify {cpu} / llvm-mc", speed(mc, command(*ISADEF, "verify", theirs))


def _library_sample(work: Path) -> Path:
    """Bitcode for evenly spaced functions of the OpenCL library."""
    [library, *_] = (
        x for x in output("dpkg", "-L", "libclc-22").split() if x.endswith(f"{TRIPLE}.bc")
    )
    symbols = (line.split()[-2:] for line in output("llvm-nm-22", library).splitlines())
    names = [name for kind, name in symbols if kind == "T" and name.startswith("_Z")]
    names = [name for name in names if not any(part in name for part in REPETITIVE)]
    kept, sample = work / "kept.txt", work / "sample.bc"
    kept.write_text("\n".join(names[at * len(names) // FUNCTIONS] for at in range(FUNCTIONS)))
    pruning = "-passes=internalize,globaldce", f"-internalize-public-api-file={kept}"
    output("opt-22", *pruning, library, "-o", sample)
    return sample
