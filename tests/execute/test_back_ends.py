"""The NumPy back end with all its rewrites, against plain integers with none."""

import random
from unittest import mock

import numpy as np
import pytest

import isadef
from isadef.execute import graph
from isadef.execute.backends import ArrayBackend, IntegerBackend
from isadef.execute.blocks import BlockBuilder
from isadef.execute.cells import Layout
from isadef.execute.language import Untranslatable
from isadef.execute.steps import Steps
from isadef.execute.translate import Fault
from tests.execute.samples import RandomRegisters, forms_of, instruction_of

WAVES = 12
MODES = (0x3F0, 0x1C0, 0x000)


class NoMemory:
    def fail(self, failure, lanes):
        if np.any(lanes):
            raise Fault(failure.message, 0)

    def clock(self):
        raise Fault("the clock is not compared", 0)


def lane_wise_instructions(cpu, chooser, seen):
    """One for each distinct list of steps and operand types."""
    steps = cpu.service(Steps)
    for form in forms_of(cpu):
        opcode = form.opcode
        if not steps.has_body(opcode.name) or opcode.traits & {"MayLoad", "MayStore"}:
            continue
        functions = tuple(function for function, _ in steps.composed(form))
        key = functions, tuple(kind.type.name for kind in form.shape.kinds)
        if key not in seen and not opcode.traits & {"MFMA", "WMMA"} and "dpp" not in opcode.name:
            seen.add(key)
            if instruction := instruction_of(form, chooser):
                yield instruction


def translated(cpu, instruction, mode, backend):
    builder = BlockBuilder(cpu, lambda cell: mode if cell in cpu.service(Layout).steady else 1)
    builder.add(instruction, 0x100)
    return builder.finish(backend)


def is_nan(word, instruction):
    """Which NaN comes of two is the host's choice."""
    widths = {
        kind.type.bits for kind in instruction.form.shape.kinds if kind.type.category == "float"
    }
    patterns = {16: (0x7E00, 0x7E000000), 32: (0x7FC00000,), 64: (0x7FF80000,)}
    return any(word & each == each for width in widths for each in patterns[width])


def differences(cpu, instruction, chooser, numbers):
    layout = cpu.service(Layout)
    lane, mode = chooser.randrange(layout.lanes), chooser.choice(MODES)
    with mock.patch.object(graph, "REWRITES", {}):
        on_integers = translated(cpu, instruction, mode, IntegerBackend(lane))
    on_arrays = translated(cpu, instruction, mode, ArrayBackend(layout.lanes))
    registers = RandomRegisters(cpu, numbers, WAVES)
    for cell, bits in layout.split(layout.lane_mask, 1 << lane):
        registers.first[cell] = np.full((WAVES, 1), bits, np.uint32)
    with np.errstate(all="ignore"):
        on_arrays.run(registers, NoMemory())

    def seen_by_lane(value, wave):
        return int(value[wave % len(value), lane % value.shape[1]] if value.ndim else value)

    class Before(dict):
        def __missing__(self, cell):
            return seen_by_lane(registers.at_first(cell), wave)

    for wave in range(WAVES):
        mine = Before()
        on_integers.run(mine, NoMemory())
        cells = {*on_integers.writes, *on_arrays.writes}
        pairs = [(int(mine[x]), seen_by_lane(registers[x], wave)) for x in sorted(cells)]
        has_nans = any(is_nan(a, instruction) and is_nan(b, instruction) for a, b in pairs)
        if any(a != b for a, b in pairs) and not has_nans:
            yield f"{instruction} in mode {mode:#x}: {[(hex(a), hex(b)) for a, b in pairs]}"
            return


def test_back_ends_agree_on_every_lane_wise_instruction():
    chooser, numbers, seen = random.Random(1), np.random.default_rng(1), set()
    found, compared = [], 0
    for name in ("gfx600", "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1150"):
        cpu = isadef.target(name).cpu
        for instruction in lane_wise_instructions(cpu, chooser, seen):
            try:
                found += differences(cpu, instruction, chooser, numbers)
                compared += 1
            except (NotImplementedError, Untranslatable, Fault):
                continue  # It reads other lanes, or its operands ask for what is not modelled.
    assert not found, "\n".join(found)
    assert compared > 0.8 * len(seen) > 1000, (compared, len(seen))


@pytest.mark.parametrize("name", ["gfx900", "gfx1100"])
def test_block_does_what_its_instructions_do_one_by_one(name):
    cpu = isadef.target(name).cpu
    layout, chooser = cpu.service(Layout), random.Random(2)
    backend, mask = ArrayBackend(layout.lanes), "b64" if layout.lanes == 64 else "b32"
    vcc, lanes, pair = ("vcc", "exec", "s[0:1]") if mask == "b64" else ("vcc_lo", "exec_lo", "s0")
    carry = "v_addc_co_u32" if mask == "b64" else "v_add_co_ci_u32"
    lines = [
        *("v_mov_b32 {v}, {v}", "v_xor_b32 {v}, s1, {v}", "v_mul_hi_u32 {v}, {v}, {v}"),
        *("v_lshlrev_b64 {w}, 3, {w}", "v_ashrrev_i64 {w}, 35, {w}", "v_mov_b32 {v}, 0"),
        *("v_mad_u64_u32 {w}, {m}, {v}, {v}, {w}", "v_add_co_u32 {v}, {m}, {v}, {v}"),
        *(carry + " {v}, {m}, {v}, {v}, {m}", "v_cndmask_b32 {v}, {v}, {v}, {m}"),
        *("v_cmp_lt_i32 {m}, {v}, {v}", "v_cmp_gt_u64 {m}, {w}, {w}", "v_readlane_b32 s1, {v}, 5"),
        *("v_mov_b32_dpp {v}, {v} row_shr:1", "v_readfirstlane_b32 s0, {v}"),
        *(f"s_or_saveexec_{mask} {{m}}, {{m}}", f"s_and_saveexec_{mask} {{m}}, {{m}}"),
        *(f"s_xor_{mask} {lanes}, {lanes}, {{m}}", f"s_not_{mask} {{m}}, {{m}}"),
    ]

    class Operands(dict):
        def __missing__(self, key):
            choices = {"v": ["v0", "v1", "v2", "v3"], "w": ["v[0:1]", "v[2:3]"], "m": [vcc, pair]}
            return chooser.choice(choices[key])

    for seed in range(60):
        texts = [chooser.choice(lines).format_map(Operands()) for _ in range(14)]
        program = list(map(isadef.target(name).build, texts))
        whole = BlockBuilder(cpu, lambda cell: MODES[0])
        stepped = RandomRegisters(cpu, np.random.default_rng(seed), 3)
        with np.errstate(all="ignore"):
            for instruction in program:
                assert whole.add(instruction, 0)
                translated(cpu, instruction, MODES[0], backend).run(stepped, NoMemory())
            at_once = RandomRegisters(cpu, np.random.default_rng(seed), 3)
            at_once.update(stepped.first)
            whole.finish(backend).run(at_once, NoMemory())
        assert all(np.all(at_once[cell] == value) for cell, value in stepped.items()), texts
