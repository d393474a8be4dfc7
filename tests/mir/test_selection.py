# ruff: noqa: E501 - an instruction of MIR is one line
import pytest

import isadef
from isadef import mir
from isadef.mir.dialect import MirDialect
from isadef.mir.patterns import RuleTables
from isadef.mir.records import Patterns
from tests.mir.helpers import after, code, module, opcodes

HEADER = "legalized: true\nregBankSelected: true\n"


def selected(bank, first, second, work, cpu="gfx900"):
    def source(n, of):
        cells = 2 if of in ("s64", "p0", "p1", "p999") else 1
        return f"%{n}:{bank}({of}) = COPY $" + "_".join(
            f"{bank}{4 * n + at}" for at in range(cells)
        )

    body = f"{source(0, first)}\n{source(1, second)}\n{work}\nS_ENDPGM 0, implicit %2"
    return [
        x for x in after("instruction-select", body, cpu, HEADER)[:-1] if "COPY $" + bank not in x
    ]


@pytest.mark.parametrize("pointer", ["p0", "p1", "p999"])
def test_a_wide_scalar_pointer_is_added_by_halves(pointer):
    assert selected("sgpr", pointer, "s64", f"%2:sgpr({pointer}) = G_PTR_ADD %0, %1") == [
        "%3:sreg_32 = COPY %0.sub0",
        "%4:sreg_32 = COPY %1.sub0",
        "%5:sreg_32 = COPY %0.sub1",
        "%6:sreg_32 = COPY %1.sub1",
        "%7:sreg_32 = S_ADD_U32 %3, %4, implicit-def $scc",
        "%8:sreg_32 = S_ADDC_U32 %5, %6, implicit-def dead $scc, implicit $scc",
        "%2:sreg_64_xexec = REG_SEQUENCE %7, %subreg.sub0, %8, %subreg.sub1",
    ]


@pytest.mark.parametrize(
    ("cpu", "mask"), [("gfx600", "sreg_64_xexec"), ("gfx1010", "sreg_32_xm0_xexec")]
)
def test_a_vector_carry_has_the_width_of_the_wave(cpu, mask):
    lines = selected("vgpr", "p1", "s64", "%2:vgpr(p1) = G_PTR_ADD %0, %1", cpu)
    assert lines[4] == f"%7:vgpr_32, %8:{mask} = V_ADD_CO_U32_e64 %3, %4, 0"


@pytest.mark.parametrize(
    ("cpu", "bank", "of", "work", "expected"),
    [
        ("gfx803", "vgpr", "p3", "%2:vgpr(p3) = G_PTR_ADD %0, %1", "V_ADD_CO_U32_e64"),
        ("gfx900", "vgpr", "p5", "%2:vgpr(p5) = G_PTR_ADD %0, %1", "V_ADD_U32_e64"),
        ("gfx600", "vgpr", "s64", "%2:vgpr(s64) = G_SHL %0, %1", "V_LSHL_B64_e64"),
        ("gfx900", "vgpr", "s64", "%2:vgpr(s64) = G_ASHR %0, %1", "V_ASHRREV_I64_e64"),
        ("gfx900", "sgpr", "s32", "%3:sgpr(s32) = G_CONSTANT i32 -64\n%2:sgpr(s32) = G_ADD %0, %3", "S_SUB_I32"),
        ("gfx900", "sgpr", "s32", "%3:sgpr(s32) = G_CONSTANT i32 -1\n%2:sgpr(s32) = G_XOR %0, %3", "S_NOT_B32"),
        ("gfx900", "vgpr", "s32", "%3:vgpr(s32) = G_ADD %0, %1\n%2:vgpr(s32) = G_ADD %3, %1", "V_ADD3_U32_e64"),
        ("gfx900", "vgpr", "s32", "%2:vcc(s1) = G_ICMP intpred(sle), %0, %1", "V_CMP_LE_I32_e64"),
        ("gfx900", "sgpr", "s32", "%2:sgpr(s64) = G_CONSTANT i64 4294967296", "S_MOV_B64_IMM_PSEUDO"),
        ("gfx900", "vgpr", "s32", "%2:vgpr(s32) = G_FCONSTANT float 1.500000e+00", "V_MOV_B32_e32"),
        ("gfx900", "vgpr", "s32", "%2:vgpr(s64) = G_MERGE_VALUES %0, %1", "REG_SEQUENCE"),
    ],
)  # fmt: skip
def test_the_processor_and_the_operands_choose_the_opcode(cpu, bank, of, work, expected):
    assert opcodes(selected(bank, of, "s32", work, cpu)) == [expected]


@pytest.mark.parametrize("cpu", ["gfx900", "gfx1010", "gfx1100"])
@pytest.mark.parametrize("name", ["ADD", "SUB", "MUL", "SHL", "ASHR", "SMIN", "UMAX", "XOR"])
def test_halves_are_selected_alone_and_in_pairs(cpu, name):
    work = f"%3:vgpr(s16) = G_TRUNC %0\n%4:vgpr(s16) = G_TRUNC %1\n%2:vgpr(s16) = G_{name} %3, %4"
    assert len(selected("vgpr", "s32", "s32", work, cpu)) == 1
    assert (
        len(
            selected("vgpr", "<2 x s16>", "<2 x s16>", f"%2:vgpr(<2 x s16>) = G_{name} %0, %1", cpu)
        )
        == 1
    )


def test_two_scalar_sources_do_not_overfill_the_bus():
    assert opcodes(selected("sgpr", "s32", "s32", "%2:vgpr(s32) = G_AND %0, %1")) == [
        "COPY",
        "V_AND_B32_e64",
    ]


def test_what_no_pattern_fits_is_an_error():
    with pytest.raises(mir.MirError, match="cannot select G_AND on gfx900") as raised:
        selected("vgpr", "s64", "s64", "%2:vgpr(s64) = G_AND %0, %1")
    assert raised.value.diagnostics[0].line == 9


def test_every_pattern_builds_opcodes_that_exist_from_the_right_number_of_operands():
    count = 0
    for name in "gfx600", "gfx1010", "gfx1150":
        cpu = isadef.target(name).cpu
        signatures, tables = cpu.service(MirDialect).signatures, cpu.service(RuleTables)
        for table in (tables[each.name] for each in cpu.all_of(Patterns)):
            for line in (
                line for rules in table.values() for rule in rules for line in rule.result
            ):
                signature, count = signatures[line.opcode], count + 1
                assert line.opcode in table if "again" in line.flags else signature.is_known, line
                if signature.fields and "again" not in line.flags:
                    inputs = sum(not each.startswith("implicit") for each in line.inputs)
                    assert len(line.outputs) == signature.outputs, line
                    assert inputs in (
                        len(signature.sources),
                        len(signature.fields) - signature.outputs,
                    ), line
    assert count > 1000


LEGAL = "legalized: true\nregBankSelected: true\n"


@pytest.mark.parametrize(("bank", "flag"), [("vgpr", "vcc(s1)"), ("sgpr", "sgpr(s32)")])
@pytest.mark.parametrize(
    ("name", "vector", "scalar"),
    [
        ("UADDO", "V_ADD_CO_U32_e64", "S_ADD_U32"),
        ("USUBO", "V_SUB_CO_U32_e64", "S_SUB_U32"),
        ("UADDE", "V_ADDC_U32_e64", "S_ADDC_U32"),
        ("USUBE", "V_SUBB_U32_e64", "S_SUBB_U32"),
    ],
)
def test_carries(bank, flag, name, vector, scalar):
    body = f"""
        %0:{bank}(s32) = COPY ${bank}0
        %1:{bank}(s32) = COPY ${bank}1
        %2:{flag} = G_ICMP intpred(slt), %0, %1
        %3:{bank}(s32), %4:{flag} = G_{name} %0, %1{", %2" if name.endswith("E") else ""}
        S_ENDPGM 0, implicit %3, implicit %4
    """
    parsed = module(body, header=LEGAL)
    assert parsed.run_passes("instruction-select", verify=True, check=True) == []
    assert (vector if bank == "vgpr" else scalar) in opcodes(code(parsed))


@pytest.mark.parametrize(
    ("register", "operation"),
    [
        *((f"{bank}(s32) = COPY ${bank}0", "G_SMULH %0, %0") for bank in ("sgpr", "vgpr")),
        *(("vgpr(s32) = COPY $vgpr0", f"G_SEXT_INREG %0, {n}") for n in (1, 13)),
        *(("sgpr(s32) = COPY $sgpr0", f"G_SEXT_INREG %0, {n}") for n in (1, 8, 16, 31)),
        *(("sgpr(s64) = COPY $sgpr0_sgpr1", f"G_SEXT_INREG %0, {n}") for n in (7, 32, 40)),
    ],
)
def test_signed_operations(register, operation):
    body = f"%0:{register}\n%1:{register.split()[0]} = {operation}\nS_ENDPGM 0, implicit %1"
    parsed = module(body, header=LEGAL)
    assert parsed.run_passes("instruction-select", verify=True, check=True) == []
    assert " G_S" not in str(parsed)


def test_a_branch_is_checked():
    parsed = module("bb.0:\nG_BR %bb.1\nbb.1:\nS_ENDPGM 0, implicit $vgpr0", header=LEGAL)
    assert parsed.run_passes("instruction-select", check=True) == []
    assert "S_BRANCH %bb.1" in code(parsed)
