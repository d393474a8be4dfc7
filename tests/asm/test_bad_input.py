"""Whatever the source, the answer is an object or an isadef.Error, and soon."""

import contextlib
import random
import re
from pathlib import Path

import pytest

import isadef
from isadef.asm import limits
from isadef.asm.assembler import assemble
from isadef.objects.elf_writer import write_elf
from isadef.objects.linker import bare_code, link

SAMPLES = [path.read_text("utf-8") for path in sorted(Path(__file__).parent.rglob("*.s"))]
ODD_TOKENS = [*"\"'\\()[]<>,:;=%@-.²é\n\t", "-1", "0", "1<<63", "99999", "1.5", '""', "1f", "/*"]


def mutated(chooser):
    lines = chooser.choice(SAMPLES).split("\n")
    start = chooser.choice([0, chooser.randrange(len(lines))])
    kept = [
        x.partition("; ")[0] for x in lines[start:] if "error:" not in x or chooser.random() < 0.1
    ]
    tokens = re.findall(r"[\w.]+|\s+|.", "\n".join(kept) + "\n")
    for _ in range(chooser.randint(1, 4)):
        at = chooser.randrange(len(tokens))
        other = re.findall(r"[\w.]+", chooser.choice(SAMPLES))
        tokens[at] = chooser.choice(["", *map(chooser.choice, (ODD_TOKENS, tokens, other))])
    return "".join(tokens)


def try_everything(cpu, source):
    """Returns whether it assembles."""
    assemble(cpu, source, record=True, keep_going=True)
    made = None
    with contextlib.suppress(isadef.Error):
        made = assemble(cpu, source).object
        assert write_elf(made).startswith(b"\x7fELF")
        bare_code(made, cpu)
        assert write_elf(link(made, cpu)).startswith(b"\x7fELF")
    return made is not None


@pytest.mark.parametrize("seed", range(2))
def test_mutated_sources(seed):
    cpu, chooser = isadef.target("gfx900").cpu, random.Random(seed)
    assert 5 <= sum(try_everything(cpu, mutated(chooser)) for _ in range(100)) < 100


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (".macro m\nm\n.endm\nm", "nest more than 256 deep"),
        (".macro m a\nm \\a\\a\n.endm\nm x", "a line expands to more than"),
        (".rept 1 << 40\ns_nop 0\n.endr", "more than 2,000,000 lines"),
        (".rept 1 << 40\n.byte \\+\n.endr", "more than 2,000,000 lines"),
        (".rept 2000\n.rept 2000\ns_nop 0\n.endr\n.endr", "more than 2,000,000 lines"),
        (".fill 1 << 40, 4, 1", "would exceed 256 MiB"),
        (".bss\n.zero 1 << 50", "would exceed 1024 GiB"),
        (".p2align 40", "up to 16,777,216 bytes"),
        (".long " + "(" * 500 + "1" + ")" * 500, "nests more than 100 deep"),
        (".long " + "+".join(["x"] * 5000), "too many terms"),
        ("a: .fill b - a + 1\nb:", "does not settle"),
        (".byte 256\n" * 2000, "stopping after 1,000 errors"),
        (".amdgpu_metadata\na: " + "[" * 500 + "\n.end_amdgpu_metadata", "more than 64 deep"),
        ("\x7fELF\2\1\1\0", "a binary file"),
    ],
    ids=lambda value: value[:24],
)
def test_limits(source, message):
    with pytest.raises(isadef.AssemblyError, match=message):
        assemble(isadef.target("gfx900").cpu, source)


def test_a_macro_that_calls_itself_twice(monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_WORK", 50_000)
    source = ".macro m n\n.if \\n\nm (\\n-1)\nm (\\n-1)\n.endif\n.endm\nm 40"
    with pytest.raises(isadef.AssemblyError, match="too many statements"):
        assemble(isadef.target("gfx900").cpu, source)


def test_a_file_that_includes_itself(tmp_path):
    (path := tmp_path / "self.s").write_text('.include "self.s"')
    with pytest.raises(isadef.AssemblyError, match="includes itself") as caught:
        assemble(isadef.target("gfx900").cpu, path.read_text(), str(path))
    assert len(str(caught.value).splitlines()) < limits.NESTING // 4


def test_a_long_chain_of_later_symbols():
    chain = "".join(f"x{n} = x{n + 1} + 1\n" for n in range(5000))
    cpu = isadef.target("gfx900").cpu
    made = assemble(cpu, f".short x0\n{chain}x5000 = 0").object
    assert bare_code(made, cpu) == (5000).to_bytes(2, "little")
