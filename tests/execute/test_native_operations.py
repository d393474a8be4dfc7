"""Each operation of the IR, on each type that it takes: native code against the NumPy back end."""

import ctypes
import itertools

import numpy as np
import pytest

import isadef
from isadef.execute import language
from isadef.execute.backends.native.host import Host, host
from isadef.execute.backends.native.legalize import legalized
from isadef.execute.backends.native.routines import template_routine
from isadef.execute.backends.native.state import Context, Exit, PackedWaves
from isadef.execute.backends.numpy.emit import ArrayNotation
from isadef.execute.backends.numpy.translate import compile_block
from isadef.execute.host_arrays import address_of
from isadef.execute.ir.checker import violations
from isadef.execute.ir.graph import TRUE, Graph, constant, convert, node, unsigned, view
from isadef.execute.ir.ops import EFFECTS, SIGNATURES, Class, Op
from isadef.execute.lift.blocks import BlockBuilder
from isadef.execute.lift.template import Template
from isadef.execute.register_layout import RegisterLayout
from isadef.runtime.arithmetic.arrays import DTYPES
from isadef.runtime.arithmetic.types import BF16, BOOL, F16, F64, I32, SCALARS, U32, U64, UNSIGNED

CPU = isadef.target("gfx900").cpu
LAYOUT = CPU.service(RegisterLayout)
CELLS = [LAYOUT.refs(CPU.registers[f"v{n}"])[0] for n in range(10)]
ROWS = 64
# The tests of instructions cover these.
NOT_ARITHMETIC = {Op.AT, Op.BALLOT, Op.LANE_BIT, Op.ELEMENT, *EFFECTS}
TRANSCENDENTAL = {Op.EXP2, Op.LOG2, Op.SIN_TURNS, Op.COS_TURNS}


def typings(op):
    """The result's type and the arguments', in each way that bodies can use an operation."""
    signature, types = SIGNATURES[op], SCALARS.values()
    if op is Op.CONVERT:
        return [(to, (of,)) for of, to in itertools.permutations(types, 2)]
    if op is Op.VIEW:
        return [(to, (of,)) for of, to in itertools.permutations(types, 2) if of.bits == to.bits]
    same = [x for x in types if signature.same.admits(x) and x is not BF16]
    if signature.same is not Class.BITS and op not in (Op.EQ, Op.NE, Op.SELECT):
        same = [each for each in same if each is not BOOL]
    if op is Op.MULHI:  # Narrower ones are widened before they reach the IR.
        same = [each for each in same if each.bits == 64]
    places = signature.result, *signature.arguments
    found = {tuple(each if x is Class.SAME else x for x in places): None for each in same}
    return [(result, tuple(arguments)) for result, *arguments in found]


def template_of(op, result, types):
    """Each argument comes from a pair of registers, and the result goes to the last pair."""
    graph, args = Graph(64, {}), []
    for n, of in enumerate(types):
        words = (graph.shared(Op.REGISTER, U32, (), x, True) for x in CELLS[2 * n : 2 * n + 2])
        whole = node(Op.JOIN, U64, *words)
        args.append(whole & 1 != 0 if of is BOOL else view(convert(whole, UNSIGNED[of.bits]), of))
    if op in (Op.SHL, Op.SHR):
        args[1] &= result.bits - 1
    if op is Op.CONVERT:
        value = convert(args[0], result)
    else:
        value = language.absolute(*args) if op is Op.ABSOLUTE else node(op, result, *args)
    bits = convert(unsigned(value), U64)
    writes = {CELLS[8]: convert(bits, U32), CELLS[9]: node(Op.HIGH, U32, bits)}
    return Template(TRUE, (), writes, constant(U64, 0), (), False, False, {}, {}, frozenset())


def samples(of, random, is_moderate):
    count = ROWS * 64
    bits = random.integers(0, 1 << 64, count, np.uint64) >> np.uint64(64 - of.bits)
    edges = [0, 1, 2, of.sign - 1, of.sign, of.sign + 1, of.ones]
    if not of.is_float:
        small = random.integers(-40, 40, count) * random.choice([1, 1, 4, 30], count)
        choices = [bits, random.choice(np.array(edges, np.uint64), count), small.view(np.uint64)]
        return np.choose(random.integers(0, 3, count), choices) & np.uint64(of.ones)
    numbers = random.normal(size=count) * 2.0 ** random.integers(-12, 12, count)
    whole = random.integers(-640, 640, count) / 4
    special = random.choice([0.0, -0.0, np.inf, -np.inf, np.nan, 1, -1, 2.0**31, 2.0**63], count)
    plain = np.choose(random.integers(0, 3, count), [numbers, whole, special])
    with np.errstate(over="ignore"):
        plain = plain.astype(np.float32 if of is BF16 else DTYPES[of])
    plain = plain.view(f"u{plain.itemsize}").astype(np.uint64) >> np.uint64(16 * (of is BF16))
    tiny = bits & np.uint64(of.sign | (1 << of.fraction_bits + 1) - 1)
    return (
        plain
        if is_moderate
        else np.choose(random.integers(0, 4, count), [plain, plain, bits, tiny])
    )


def is_nan(bits, of):
    return of.is_float and bits & np.uint64(of.sign - 1) > of.sign - (1 << of.fraction_bits)


def compare(op, result, types, routine, template, columns):
    """Returns the share of waves that native code left to the reference."""
    waves, context = PackedWaves(CPU, len(columns[0]) // 64), Context()
    for n, column in enumerate(columns):
        waves[f"v[{2 * n}:{2 * n + 1}]"] = column.reshape(-1, 64)
    builder = BlockBuilder(64)
    builder.add_open(template)
    assert list(violations(builder.finish())) == []
    registers = {each.offset: waves.cell(each.offset).copy() for each in CELLS}
    with np.errstate(all="ignore"):
        compile_block(builder.finish(), ArrayNotation(64)).run(registers, None)
    call = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 3)(routine)
    exits = np.array([call(address_of(x), ctypes.addressof(context), None) for x in waves.data])
    assert set(exits) <= {Exit.CONTINUE, Exit.BAIL}

    def joined(read):
        low, high = (read(each.offset).astype(np.uint64) for each in CELLS[8:])
        return np.broadcast_to(low | high << np.uint64(32), (len(exits), 64)).ravel()

    got, wanted = joined(waves.cell), joined(registers.__getitem__)
    # Where several NaNs meet, or an invalid product meets one, the host chooses between them.
    nans = sum(is_nan(column, of) * 1 for column, of in zip(columns, types, strict=True))
    has_choice = (nans > 1) | (nans > 0) & (len(types) > 2) & (op is not Op.SELECT)
    is_excused = has_choice & is_nan(got, result) & is_nan(wanted, result)
    wrong = np.flatnonzero((got != wanted) & ~is_excused & np.repeat(exits == Exit.CONTINUE, 64))
    shown = [[hex(each[at]) for each in (*columns, got, wanted)] for at in wrong[:3]]
    assert not shown, f"{op} of {types} to {result}"
    return np.mean(exits == Exit.BAIL)


def check(compiler, op, is_optimized):
    random, cases = np.random.default_rng(1), typings(op)
    templates = [template_of(op, *each) for each in cases]
    layout = PackedWaves(CPU, 1).packing
    routines = compiler.addresses(
        [
            template_routine(legalized(x, 64), layout, compiler.chunk, is_optimized)
            for x in templates
        ]
    )
    for (result, types), template, routine in zip(cases, templates, routines, strict=True):
        columns = [samples(of, random, False) for of in types]
        if types == (F16,):
            columns = [np.arange(1 << 16, dtype=np.uint64)]
        compare(op, result, types, routine, template, columns)
        # On everyday numbers it must not bail out, or the comparison would say nothing.
        columns = [samples(of, random, True) for of in types]
        if types[0] is F64 and op in (Op.FMA_SCALED, Op.FMA_SIDE):
            columns[3] *= 0
        share = compare(op, result, types, routine, template, columns)
        has_no_code = types[0].bits == 64 and (
            op in TRANSCENDENTAL or (result is BF16 and types[0] is not F64)
        )
        assert share == 1 if has_no_code else share < 0.05, f"{op} of {types}"


OPERATIONS = [x for x in Op if SIGNATURES[x].arguments and x not in NOT_ARITHMETIC]


@pytest.mark.parametrize("is_optimized", [False, True])
@pytest.mark.parametrize("op", OPERATIONS)
def test_same_bits(op, is_optimized):
    check(host(), op, is_optimized)


@pytest.mark.parametrize("features", ["+avx2,+fma,+f16c", "+avx,+f16c"])
def test_same_bits_on_a_lesser_processor(features):
    """Elsewhere than on x86, these features mean nothing and the architecture's own are used."""
    compiler = Host(features)
    for op in (Op.FMA, Op.EXP2, Op.MINIMUM, Op.CLZ, Op.QUOTIENT, Op.LDEXP):
        check(compiler, op, True)


def test_scaled_doubles_bail_out_only_near_the_ends_of_their_range():
    types, random = (F64, F64, F64, I32), np.random.default_rng(2)
    template = template_of(Op.FMA_SCALED, F64, types)
    routine = template_routine(legalized(template, 64), PackedWaves(CPU, 1).packing, 4, False)
    columns = [random.normal(size=640).view(np.uint64) for _ in range(3)]
    columns.append(random.integers(0, 128, 640, np.uint64))
    assert compare(Op.FMA_SCALED, F64, types, *host().addresses([routine]), template, columns) == 0
