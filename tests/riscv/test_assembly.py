"""RISC-V's encodings, pseudo-instructions and relocations. The bytes here are llvm-mc's."""

import re
from pathlib import Path
from random import Random

import pytest

import isadef
from isadef import testing
from tests.tools import needs, run_tool

RV32, RV64 = isadef.target("rv32imc"), isadef.target("rv64imc")
BOTH = pytest.mark.parametrize("cpu", [RV32, RV64], ids=lambda cpu: cpu.name)
PSEUDOS = Path(__file__).parent / "programs/pseudos.s"


def llvm_mc(cpu, *args, stdin=None):
    options = [f"-triple=riscv{cpu.name[2:4]}", "-mattr=+m,+c", "-M", "no-aliases"]
    return run_tool("llvm-mc", *options, *args, stdin=stdin).stdout


def listing(cpu, data):
    return " / ".join(map(str, cpu.disassemble(data)))


@pytest.mark.parametrize(
    ("cpu", "digits", "text"),
    [
        (RV32, "33029c01", "add tp, s8, s9"),
        (RV32, "63d642a5", "bge t0, s4, -3508"),
        (RV32, "ef06d2f2", "jal a3, -913620"),
        (RV32, "238f1485", "sb a7, -1954(s1)"),
        (RV32, "0f00900f", "fence iorw, iw"),
        (RV32, "7336c469", "csrrc a2, 1692, s0"),
        (RV32, "732500c8", "csrrs a0, cycleh, zero"),
        (RV64, "732500c8", "csrrs a0, 3200, zero"),
        (RV32, "0d61", "c.addi16sp sp, 160"),
        (RV32, "a802", "c.addi4spn a0, sp, 328"),
        (RV32, "fdb6", "c.j -1042"),
        (RV32, "1938", "c.jal -2026"),
        (RV32, "6175", "c.lui a0, 1048568"),
        (RV32, "3e4e", "c.lwsp t3, 204(sp)"),
        (RV32, "5d10", "c.nop -9"),
        (RV64, "8d21", "c.addiw gp, 3"),
        (RV64, "46f9", "c.sdsp a7, 176(sp)"),
        (RV64, "bb589303", "divuw a7, t1, s9"),
    ],
)
def test_encodings(cpu, digits, text):
    assert cpu.encode(text).hex() == digits
    assert str(cpu.decode(bytes.fromhex(digits))) == text


@pytest.mark.parametrize(
    ("cpu", "text", "meaning"),
    [
        (RV32, "add x10, fp, 1", "addi a0, s0, 1"),
        (RV32, "addi a0, a1, 0xfffff800", "addi a0, a1, -2048"),
        (RV32, "addi a0, a0, 1", "c.addi a0, 1"),
        (RV32, "add zero, zero, a0", "add zero, zero, a0"),
        (RV32, "lw a0, (sp)", "c.lwsp a0, 0(sp)"),
        (RV32, "unimp", "c.unimp"),
        (RV32, "csrw cycle, zero", "unimp"),
        (RV32, "ret", "c.jr ra"),
        (RV32, "csrr a0, sptbr", "csrrs a0, satp, zero"),
        (RV32, "lui a0, %hi(0x12345800)", "lui a0, 74566"),
        (RV32, "li a0, 0xffffffff", "c.li a0, -1"),
        (RV32, "li a0, 0x12345fff", "lui a0, 74566 / c.addi a0, -1"),
        (RV64, "li a0, 0xffffffff", "c.li a0, -1 / c.srli a0, 32"),
        (RV64, "li a0, 0x7fffffff", "lui a0, 524288 / c.addiw a0, -1"),
        (isadef.target("rv32imc", features="-c"), "mv a0, a1", "addi a0, a1, 0"),
    ],
)
def test_other_spellings(cpu, text, meaning):
    assert listing(cpu, cpu.encode(text)) == meaning


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("ld a0, 0(a0)", "rv32imc has no ld; it is on rv64imc"),
        ("slli a0, a1, 32", "an integer from 0 to 31, not 32"),
        ("c.lui a0, -1", "from 0xfffe0 to 0xfffff"),
        ("c.add a0, zero", "a register other than zero"),
        ("lw a0, 4", r"expected 'imm\(rs1\)', not '4'"),
        ("li a0, a1", "'a1' must be a number"),
        ("li a0, later", "'later' must be a number"),
        ("li a0, 1 << 32", "li cannot take these operands"),
        ("mv a0", "expected 'mv rd, rs'"),
        ("mv a0, 5", r"1:8: .*expected a register, not '5'"),
        ("beqzz a0, 4", "did you mean 'beqz'"),
        ("x: lui a0, %low(x)", "did you mean '%lo'"),
        ("x: addi a0, a0, %hi(x)", "addi cannot take"),
        ("x: addi a0, a0, x", "must be a number, and is an address"),
        ("c.j x; .zero 3000; x:", "3002 bytes away"),
        (".option pop", "has no .option push"),
    ],
)
def test_refusals(source, message):
    with pytest.raises(isadef.AssemblyError, match=message):
        RV32.assemble(source)


def test_build_gives_one_instruction_as_asked():
    assert str(RV32.build("mv", "a0", "a1")) == "addi a0, a1, 0"
    with pytest.raises(isadef.AssemblyError, match="stands for 2 instructions"):
        RV32.build("li", "a0", 0x12345)


@pytest.mark.parametrize(
    ("options", "gap", "start"),
    [
        ("", 252, "c.beqz a0, 254"),
        ("", 254, "beq a0, zero, 258"),
        ("", 4092, "c.bnez a0, 6 / jal zero, 4096"),
        (".option norvc", 4092, "bne a0, zero, 8 / jal zero, 4096"),
        (".option exact", 2, "beq a0, zero, 6"),
        (".option push; .option exact; .option pop", 2, "c.beqz a0, 4"),
    ],
)
def test_a_branch_is_as_short_as_reaches(options, gap, start):
    code = RV32.assemble(f"{options}\nbeqz a0, end; .zero {gap}; end:").code
    assert listing(RV32, code[:-gap]) == start


def test_branches_that_push_each_other_out_of_reach():
    """Each fits only while the next is short, which takes more readings than there are."""
    source = "".join(f"beqz a0, L{n}\n{f'L{n - 1}:' * (n > 0)} .zero 250\n" for n in range(30))
    machine = RV32.machine()
    machine.run(source.replace(".zero 250", ".fill 125, 2, 1") + ".fill 9, 2, 1; L29: li a1, 5")
    assert machine["a1"] == 5


def constants():
    random = Random(0)
    for bits in range(1, 65):
        yield from (random.getrandbits(bits), (1 << bits) - random.getrandbits(min(bits, 13)) - 1)
        yield from (-random.getrandbits(bits - 1), random.getrandbits(20) << bits & 2**64 - 1)


def test_li_makes_any_constant():
    machine = RV64.machine()
    for number in constants():
        machine.run(f"li a0, {number}")
        assert machine["a0"] == number % 2**64


@needs("llvm-mc")
@BOTH
def test_instructions_agree_with_llvm(cpu):
    drawn = list(testing.samples(cpu, each=30))
    words = "\n".join(" ".join(map(hex, bytes(each))) for each in drawn)
    printed = llvm_mc(cpu, "-disassemble", stdin=words).splitlines()
    assert [" ".join(line.split()) for line in printed] == list(map(str, drawn))

    # With few registers and small numbers, many of them compress.
    random, lines = Random(0), list(map(str, drawn))
    for line in [x for x in lines if not x.startswith(("c.", "csr", "fence"))]:
        line = re.sub(r"\b[ast]\d+", lambda _: random.choice(["a0", "a0", "sp", "zero"]), line)
        lines.append(re.sub(r"-?\b\d+", random.choice(["0", "8", "16"]), line))
    lines += [f"li a0, {x}" for x in constants() if cpu is RV64 or -(2**31) <= x < 2**32]
    shown = llvm_mc(
        cpu, "-show-encoding", stdin="\n".join(f"L{n}: {x}" for n, x in enumerate(lines))
    )
    for line, part in zip(lines, re.split(r"L\d+:", shown)[1:], strict=True):
        assert cpu.encode(line).hex() == "".join(re.findall(r"0x(..)[,\]]", part)), line


@needs("llvm-mc", "ld.lld")
@BOTH
def test_pseudo_instructions_link_as_llvms(cpu, tmp_path):
    cpu.assemble(PSEUDOS.read_text()).save(tmp_path / "ours.o")
    llvm_mc(cpu, "-filetype=obj", PSEUDOS, "-o", tmp_path / "theirs.o")
    for name in ("ours", "theirs"):
        run_tool(
            "ld.lld",
            "-e",
            "global",
            "--oformat=binary",
            "-znorelro",
            tmp_path / f"{name}.o",
            "-o",
            tmp_path / name,
        )
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
