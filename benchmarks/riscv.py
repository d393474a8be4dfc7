"""How fast RISC-V programs run, as a ratio to qemu-user. Needs clang, lld and qemu-user."""

from __future__ import annotations

import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "tests/riscv/programs/algorithms.c"
SCALE = 200


def figures() -> Iterator[tuple[str, float]]:
    """qemu-user's CPU time over isadef's, for the same instructions: start-up is left out."""
    clang = shutil.which("clang-22") or "clang"
    with tempfile.TemporaryDirectory() as folder:
        for bits, level in ((32, 2), (64, 2), (64, 0)):
            compile_c = [
                clang, f"--target=riscv{bits}-linux-gnu", f"-march=rv{bits}imc", f"-O{level}",
                "-ffreestanding", "-nostdlib", "-static", "-fuse-ld=lld", str(SOURCE),
            ]  # fmt: skip
            ours = _seconds_a_round([sys.executable, "-m", "isadef", "run"], compile_c, SCALE, folder)
            theirs = _seconds_a_round([f"qemu-riscv{bits}"], compile_c, 20 * SCALE, folder)
            yield f"rv{bits}imc at -O{level}, to qemu-user", theirs / ours


def _seconds_a_round(runner: list[str], compile_c: list[str], rounds: int, folder: str) -> float:
    program, seconds = f"{folder}/program.elf", []
    for scale in (1, 1 + rounds):
        subprocess.run([*compile_c, f"-DSCALE={scale}", "-o", program], check=True)
        start = _children_seconds()
        done = subprocess.run([*runner, program], capture_output=True, text=True)
        seconds.append(_children_seconds() - start)
        if done.stderr or "jump table" not in done.stdout:
            raise RuntimeError(f"{runner[-1]} did not finish the program: {done.stderr}")
    return (seconds[1] - seconds[0]) / rounds


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    for what, ratio in figures():
        print(f"{what}: 1/{1 / ratio:.0f}")
