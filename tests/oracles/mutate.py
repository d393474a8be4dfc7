"""Shows that the tests guard AMDGPU's description: `python -m tests.oracles.mutate COUNT [SEED]`.

Each trial makes one random change to a body or an opcode number in a copy of the project, and
regenerates. It prints what noticed the change: the compiler, a folder of tests, or nothing.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from tests.tools import ROOT

DEFS = Path("isadef/defs/amdgpu")
FOLDERS = ("scalar", "vector", "packed", "memory")
TESTS = ("tests/oracles", "tests/amdgpu", "tests/launch", "tests/execute")
RESULT = re.compile(r"\b(?:[vs]dst|vdata|SCC|EXEC|pc)\b[\w, ]* = ([^\"#}]*)")
NUMBERS = re.compile(r"^def.*(?:\(ops |Ops<)([^)>]*)")
SWAPS = {
    " + ": " - ", " - ": " + ", " * ": " + ", " & ": " | ", " | ": " ^ ", " ^ ": " & ",
    " << ": " >> ", " >> ": " << ", " < ": " > ", " > ": " < ", " == ": " != ", " != ": " == ",
    "min(": "max(", "max(": "min(", "src0": "src1", "src1": "src0", "src2": "src0",
}  # fmt: skip


def changes():
    """Those to bodies, and those to numbers: each a file, a line's index, and its new text."""
    bodies, numbers = [], []
    for path in sorted(x for folder in FOLDERS for x in (ROOT / DEFS / folder).glob("*.td")):
        for at, line in enumerate(path.read_text().split("\n")):
            for pattern, within, found in (
                (RESULT, "|".join(map(re.escape, SWAPS)), bodies),
                (NUMBERS, r"0x[0-9a-f]+", numbers),
            ):
                part = pattern.search(line)
                for old in re.compile(within).finditer(line, *part.span(1)) if part else ():
                    new = SWAPS.get(old[0]) or hex(int(old[0], 16) ^ 0x40)
                    text = line[: old.start()] + new + line[old.end() :]
                    found.append((path.relative_to(ROOT), at, text))
    return bodies, numbers


def noticed_by(path, at, text):
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(ROOT, Path(folder) / "copy", ignore=shutil.ignore_patterns(".*"))
        lines = (copy / path).read_text().split("\n")
        lines[at] = text
        (copy / path).write_text("\n".join(lines))
        commands = {"the compiler": ["isadef", "generate"]}
        commands |= {each: ["pytest", "-x", each] for each in TESTS}
        for name, command in commands.items():
            done = subprocess.run([sys.executable, "-m", *command], cwd=copy, capture_output=True)
            if done.returncode:
                return name
    return "nothing"


def main(count, seed=0):
    random, both = Random(seed), changes()
    for trial in range(count):
        path, at, text = random.choice(both[trial % 3 == 2])
        print(f"{noticed_by(path, at, text)}: {path}:{at + 1}: {text.strip()}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
