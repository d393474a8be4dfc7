"""The IR's checker and printer, and the templates that instructions share."""

import pytest

import isadef
from isadef.execute.ir.checker import violations
from isadef.execute.ir.graph import constant
from isadef.execute.ir.ops import SIGNATURES, Op
from isadef.execute.ir.printer import block_text
from isadef.execute.lift.blocks import BlockBuilder
from isadef.execute.lift.lifter import Lifter
from isadef.runtime.arithmetic.types import BOOL, F32, U32, U64


def lifted(name, line, mode=0x3F0):
    target = isadef.target(name)
    return target.cpu.service(Lifter).lift(target.build(line), 0x100, lambda cell: mode)


def block_of(name, *lines):
    builder = BlockBuilder(isadef.target(name).cpu.conventions.lanes)
    for line in lines:
        builder.add(lifted(name, line))
    return builder.finish()


def test_every_operation_has_a_signature():
    assert set(SIGNATURES) == set(Op)


def test_block_prints_with_its_constants_folded():
    assert block_text(block_of("tiny16", "li r1, 5", "add r2, r1, r3", "st r2, (r1)")) == (
        "%1 = register u16 Cells@3\n"
        "%2 = add u16 %1, 0x5\n"
        "%3 = eq bool %2, 0x0\n"
        "%4 = store u16 Memory x1, 0x1, 0x5, %2\n"
        "Cells@1 <- 0x5\n"
        "Cells@2 <- %2\n"
        "FlagCells@8 <- %3\n"
        "goto 0x102"
    )


def test_atomic_prints_with_its_update_and_a_barrier_as_events():
    lines = block_text(block_of("gfx900", "ds_max_u32 v0, v1", "s_barrier")).splitlines()
    assert [line.split()[2:4] for line in lines if line.startswith("  %")] == [
        *(["parameter", "u32"], ["parameter", "u32"], ["maximum", "u32"])
    ]
    assert lines[-3:] == ["arrive if 0x1", "wait if 0x1", "goto 0x104"]


@pytest.mark.parametrize(
    ("op", "of", "args", "message"),
    [
        (Op.ADD, U32, [U32], "it takes 2 arguments"),
        (Op.ADD, U32, [U32, U64], "its signature does not allow u64 there"),
        (Op.SQRT, U32, [U32], "its signature does not allow u32 there"),
        (Op.VIEW, U32, [U64], "the widths differ"),
        (Op.SELECT, U32, [F32, U32, U32], "its signature does not allow f32 there"),
        (Op.ELEMENT, U32, [U32], "its argument is not a load"),
        (Op.FAIL, BOOL, [BOOL], "the block does not list this effect"),
    ],
)
def test_checker_names_a_malformed_node(op, of, args, message):
    block = block_of("gfx900", "s_mov_b32 s0, 1")
    wrong = block.graph.fresh(op, of, tuple(constant(each, 1) for each in args), None, False)
    found = list(violations(block._replace(writes=dict.fromkeys(block.writes, wrong))))
    assert found[0].endswith(f": {message}")


def test_checker_refuses_a_varying_value_for_the_whole_wave():
    block = block_of("gfx900", "s_mov_b32 s0, 1")
    lane = block.graph.lane
    found = list(violations(block._replace(writes=dict.fromkeys(block.writes, lane), next_pc=lane)))
    assert [each.split(" is ")[1] for each in found] == [
        *("written with a varying value", "not a uniform unsigned integer")
    ]


def test_instructions_share_a_template_unless_a_modifier_or_the_mode_differs():
    first = lifted("gfx900", "v_fma_f32 v0, v1, 2.0, s3").template
    assert lifted("gfx900", "v_fma_f32 v7, v7, 0.5, s9").template is first
    assert lifted("gfx900", "v_fma_f32 v0, -v1, 2.0, s3").template is not first
    assert lifted("gfx900", "v_fma_f32 v0, v1, 2.0, s3", mode=0x3F1).template is not first
