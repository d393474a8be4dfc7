"""docs/descriptions/tutorial.md works as it is written."""

import os
import re
import shlex
import subprocess
import sys

from tests.tools import ROOT

BLOCK = re.compile(r"(?:^(Put this in|Add this to) `(.+)`:\n\n)?^```(\w+)\n((?s:.*?))^```", re.M)


def shell(command, folder):
    python = shlex.quote(sys.executable)
    functions = f'isadef() {{ {python} -m isadef "$@"; }}; python() {{ command {python} "$@"; }}; '
    paths = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    return subprocess.run(
        functions + command, shell=True, cwd=folder, env=os.environ | {"PYTHONPATH": paths},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
    )  # fmt: skip


def test_tutorial(tmp_path):
    commands = 0
    for how, name, language, text in BLOCK.findall(
        (ROOT / "docs/descriptions/tutorial.md").read_text()
    ):
        if language != "console":
            assert name, f"the reader is not told where this goes:\n{text}"
            with (tmp_path / name).open("w" if how.startswith("Put") else "a") as file:
                file.write(text)
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
            done = shell(command, tmp_path)
            assert done.returncode == ("error[" in shown), done.stdout
            start, elided, _ = shown.partition("...\n")
            assert done.stdout[: len(start) if elided else None] == start
            commands += 1
    assert commands >= 10
