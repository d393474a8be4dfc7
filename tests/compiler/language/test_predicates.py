"""Constraints, sizes, events and rewrites read one language, which is checked when compiled."""

import pytest

import isadef
from isadef.compiler.language.predicate_checker import ConditionText, Vocabulary, check_predicate
from isadef.compiler.language.predicates import COMMON_FUNCTIONS, without_operands
from isadef.support.diagnostics import Location


@pytest.fixture
def tiny(tmp_path):
    def target(records):
        (tmp_path / "more.td").write_text(f'include "tiny.td"\n{records}')
        return isadef.target("tiny16", defs=tmp_path / "more.td")

    return target


def accepts(cpu, line):
    try:
        cpu.encode(line)
    except isadef.AssemblyError:
        return False
    return True


@pytest.mark.parametrize(
    ("condition", "accepted"),
    [
        ("imm & 1 + 2", [1, 2, 3, 5, 6, 7]),
        ("1 < imm <= 3 or imm == 7", [2, 3, 7]),
        ("-imm // 2 == -1", [1, 2]),
        ("imm if index(rd) == 2 else not imm", [0]),
        ("fits(imm, 3) and sign_extend(imm, 2) < 0", [2, 3]),
        ("ctz(imm) == 1 or clz(imm) == 64", [0, 2, 6]),
        ("is_constant(imm) and meet([rd], [imm] + [rd]) and imm > 5", [6, 7]),
    ],
)
def test_a_condition_means_the_same_everywhere(tiny, condition, accepted):
    cpu = tiny(f"""
        def Picky : Constraint<"operand.picky", "no", "{condition}">;
        def PICK : Op<RegisterAndByte, 9, (outs Reg:$rd), (ins Byte:$imm), "rd = imm"> {{
          let Constraints = [Picky];
        }}
        def : Alias<"choose $rd, $imm", "halt", requires = "{condition}">;
    """)
    for mnemonic in ("pick", "choose"):
        assert [n for n in range(8) if accepts(cpu, f"{mnemonic} r1, {n}")] == accepted


def test_formulas_in_lines_and_specifiers(tiny):
    cpu = tiny("""
        def : Specifier<"%mid", formula = "value >> 4 & 1 + 2">;
        def : Alias<"middle $rd, $n", "li $rd, ${= mid(n) + index(rd)}">;
        def : Alias<"wraps $n", "li r0, ${= (1 << 64) + n}">;
    """)
    assert cpu.encode("li r1, %mid(0x70)") == cpu.encode("li r1, 3")
    assert cpu.encode("middle r2, 0x70") == cpu.encode("li r2, 5")
    assert cpu.encode("wraps 9") == cpu.encode("li r0, 9")
    with pytest.raises(isadef.AssemblyError, match="'r3' must be a number that is known here"):
        cpu.encode("middle r2, r3")


def test_known_and_code(tiny):
    cpu = tiny("""
        def : Alias<"put $n", "li r0, 1", requires = "known(n)">;
        def : Alias<"put $n", "li r0, 2">;
        def : Alias<"number $r", "li r0, ${= code(r)}">;
    """)
    expected = cpu.assemble("li r0, 1\nli r0, 2\nli r0, 2\nli r0, 3").code
    assert cpu.assemble("put 7\nput later\nput r1\nlater: number r3").code == expected
    with pytest.raises(isadef.AssemblyError, match="expected a register, not 3"):
        cpu.encode("number 3")


def test_the_assemblers_expressions_keep_their_meaning(tiny):
    cpu = tiny("""
        def : Specifier<"%mid", "value >> 4 & 1 + 2">;
        def : Alias<"old $rd, $n", "li $rd, ${%mid(n) + ashr(-8, 2) + (n & 1 + 2)}",
                    "n & 1 + 2 && !code(rd) && known(n) && fits(n, 8)">;
    """)
    assert cpu.encode("old r0, 0x14") == cpu.encode("li r0, 3")
    assert not accepts(cpu, "old r1, 0x14")
    with pytest.raises(isadef.AssemblyError, match="'later' must be a number that is known here"):
        tiny('def : Alias<"old $n", "li r0, ${n + 1}">;').assemble("old later\nlater:")


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('Alias<"x $num", "halt", requires = "nun">', "'nun' is not an operand.*mean 'num'"),
        ('Alias<"x $n", "halt", requires = "n && 1">', "invalid syntax"),
        ('Alias<"x $n", "halt", requires = "known(n + 1)">', "expected an operand here, not a"),
        ('Alias<"x $n", "halt", requires = "is_literal(n)">', "no function 'is_literal'"),
        ('Alias<"x $n", "halt", requires = "first.n">', "only a hazard's"),
        ('Alias<"x $n", "halt", requires = "n << 99999">', "by at most 4096 bits"),
        ('Alias<"x $n", "halt", requires = "' + "-" * 160 + 'n">', "nests more than 150"),
        (f'Alias<"x $n", "halt", requires = "{"0 < (" * 40}n{") < 2" * 40}">', "expands to more"),
        ('Alias<"x $n", "halt", "n", "n">', "both Requires and Holds"),
        ('Alias<"x $n", "li r0, ${= half(n)}">', "no function 'half'"),
        ('Alias<"x $n", "li r0, ${= 8 // n}">', "a divisor must be a constant"),
        ('Alias<"x $n", "li r0, ${=}">', "cannot hold this kind of expression"),
        ('Specifier<"%x", formula = "valve">', "'valve' is not an operand"),
        ('Specifier<"%x">', "needs a Formula or a Value"),
    ],
    ids=lambda each: each[:50],
)
def test_mistakes_are_reported_at_their_line(tiny, record, message):
    with pytest.raises(isadef.DescriptionError, match=message) as raised:
        tiny(f"def : {record};")
    [diagnostic] = raised.value.diagnostics
    assert (diagnostic.location.file[-7:], diagnostic.line) == ("more.td", 2)


def test_a_specifier_must_be_wherever_its_caller_is(tiny):
    with pytest.raises(isadef.DescriptionError, match="no function 'low'"):
        tiny("""
            def Wide : Feature;
            def : Processor<"wide", [Wide]>;
            let When = Wide in def : Specifier<"%low", formula = "value & 7">;
            def : Alias<"x $n", "li r0, ${= low(n)}">;
        """)


@pytest.mark.parametrize(
    ("condition", "on_the_opcode"),
    [
        ("Load and size(a) > 2", "Load"),
        ("Load and not (Store or a)", "Load and not Store"),
        ("Load and not (Store and a)", "Load"),
        ("Load or is_empty([a])", "True"),
        ("Load + Store == a", "True"),
    ],
)
def test_a_filter_assumes_the_best_of_operands(condition, on_the_opcode):
    vocabulary = Vocabulary(
        functions=COMMON_FUNCTIONS, operands=["a"], features=[], register_classes=[],
        traits=["Load", "Store"],
    )  # fmt: skip

    def tree(text):
        return check_predicate(ConditionText(text, lambda line, column: Location("")), vocabulary)

    assert without_operands(tree(condition)) == tree(on_the_opcode)
