"""How fast RISC-V programs run, as a ratio to qemu-user. Needs clang-22, lld-22 and qemu-user."""

from __future__ import annotations

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import ISADEF, Figure, cpu_time, output

SOURCE = Path(__file__).parent.parent / "tests/riscv/programs/algorithms.c"
SCALE = 10_000


def figures() -> Iterator[Figure]:
    """qemu-user's CPU time over isadef's, for the same instructions: start-up is left out."""
    with tempfile.TemporaryDirectory() as folder:
        for bits, level in ((32, 2), (64, 2), (64, 0)):
            compile_c = [
                "clang-22", f"--target=riscv{bits}-linux-gnu", f"-march=rv{bits}imc", f"-O{level}",
                "-ffreestanding", "-nostdlib", "-static", "-fuse-ld=lld", str(SOURCE),
            ]  # fmt: skip
            ours = _seconds_a_round(
                [*ISADEF, "run", "--max-steps", str(10**12)], compile_c, SCALE, folder
            )
            theirs = _seconds_a_round([f"qemu-riscv{bits}"], compile_c, SCALE, folder)
            yield f"rv{bits}imc at -O{level}, to qemu-user", theirs / ours


def _seconds_a_round(runner: list[str], compile_c: list[str], rounds: int, folder: str) -> float:
    program = f"{folder}/program.elf"

    def run() -> None:
        done = subprocess.run([*runner, program], capture_output=True, text=True)
        if done.stderr or "jump table" not in done.stdout:
            raise RuntimeError(f"the program did not finish: {done.stderr}")

    def seconds(scale: int) -> float:
        output(*compile_c, f"-DSCALE={scale}", "-o", program)
        return cpu_time(run)

    return (seconds(1 + rounds) - seconds(1)) / rounds
