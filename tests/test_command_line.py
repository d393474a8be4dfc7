"""What holds for every command: exit codes, and streams that fail."""

import os
import signal
import subprocess
import sys

import pytest

from isadef.cli.main import COMMANDS, main
from tests.tools import ROOT, isadef_cli

ISADEF = [sys.executable, "-m", "isadef"]
LISTING = [*ISADEF, "disasm", "--cpu", "gfx900", "--raw", "-"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: isadef {command}")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "required: COMMAND"),
        (["asm", "--cp", "gfx900"], "unrecognized arguments: --cp"),
        (["asm", "--cpu", "gfx110"], "did you mean 'gfx1"),
        (["asm", "x.s"], "--cpu is needed"),
    ],
)
def test_a_wrong_call_exits_with_2(arguments, words):
    done = isadef_cli(*arguments)
    assert done.returncode == 2
    assert words in done.stderr


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(LISTING, input=bytes(64), stdout=writer, stderr=subprocess.PIPE, cwd=ROOT)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_an_error():
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            LISTING, input=bytes(64), stdout=full, stderr=subprocess.PIPE, cwd=ROOT
        )
    assert (done.returncode, done.stderr) == (1, b"<stdio>: error: No space left on device\n")


def test_an_interrupt_ends_quietly_after_the_progress_so_far():
    command = [*ISADEF, "generate", "--check"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, cwd=ROOT,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:  # fmt: skip
        assert process.stderr.readline() == "amdgpu.td: reading\n"
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
