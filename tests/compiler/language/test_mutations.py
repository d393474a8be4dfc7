"""A body that is mangled at random works or raises isadef.Error, when checked and when run."""

import random
import re
from collections import Counter

import isadef
from isadef.compiler.codegen.package import compile_description
from tests.compiler.language.test_checker import BODIES
from tests.compiler.language.test_language import CASES, FUNCTIONS
from tests.compiler.language.toy import PRELUDE, write_description

TOKEN = re.compile(r"\w+|\s+|<<|>>|[<>=!+]=|.")
SEEDS = [(result, source, body) for result, source, body, _ in CASES] * 6 + [
    ("u32", "u32", body) for body in BODIES if len(body) < 80
]
NAMES = """a b d x lane lanes pc next_pc active enabled MODE Wide Ram Own Vs u8 i64 f16 f64 bf16
    bool True a.raw d.old a.shift d.shift 0 1 31 32 64 -1 0.5 1e400 0xffffffffffffffff [a,b] [1,2]
    (a,1.5) a[0] a[b] a[b:0] a.at(b) clock() halt() barrier() ballot(a>b) len(a) width(a)
    steady(MODE) sign(a) has(a,'x') load(Ram,d,a)"""
CALLS = """min abs clz bits like bits_like u8 i32 u64 f16 f32 bf16 bool as_f32 sqrt ldexp fma ballot
    sign_extend steady range len width defined fail store nested ordered high_half is_nan mulhi"""
SIGNS = "+ - * / // % << >> & | ^ < == != , = += : ( ) [ ] . ~ if else and or not in return pass"
WORDS = [*NAMES.split(), "atomic(Own, u32, 0, lambda old: old + a)"]
BATCH = 240


def mutated(body, chooser):
    tokens = TOKEN.findall(body)
    for _ in range(chooser.choice((1, 1, 1, 2))):
        at = chooser.choice([n for n, token in enumerate(tokens) if token.strip()] or [0])
        old, name = tokens[at], chooser.choice(WORDS)
        call, sign = chooser.choice(CALLS.split()), f" {chooser.choice(SIGNS.split())} "
        if tokens[at + 1 : at + 2] == ["("]:
            choices = [call]
        elif old[:1].isalnum():
            choices = [name, name, f"{call}({old})", f"({old}{sign}{name})", f"{old}[{name}]"]
        else:
            choices = [sign, sign, "", old * 2, f"\n{chooser.choice(SEEDS)[2]}\n"]
        tokens[at] = chooser.choice(choices)
    return "".join(tokens).replace("}]", "")


def described(folder, cases):
    """The path, and for each case the lines that it covers."""
    text, lines = FUNCTIONS, []
    for number, (result, source, body) in enumerate(cases):
        first = (PRELUDE + text).count("\n") + 1
        text += f"def I{number} : Op<{number}, Of<{result}>, Of<{source}>, [{{\n{body}\n}}]>"
        text += " { let Ambient = [MODE]; }\n"
        lines.append(range(first, (PRELUDE + text).count("\n") + 1))
    folder.mkdir()
    return write_description(folder, text), lines


def outcomes(folder, seed):
    chooser, counts = random.Random(seed), Counter()
    cases = [(x, y, mutated(z, chooser)) for x, y, z in chooser.choices(SEEDS, k=BATCH)]
    while True:
        path, lines = described(folder / f"{seed}_{len(cases)}", cases)
        try:
            compile_description(path)
            break
        except isadef.DescriptionError as error:
            places = [x.location for each in error.diagnostics for x in (each, *each.notes)]
            blamed = {each.line for each in places if each}
            sound = [x for x, y in zip(cases, lines, strict=True) if blamed.isdisjoint(y)]
            if len(sound) == len(cases):
                raise
            counts["refused"] += len(cases) - len(sound)
            cases = sound
    for name in ("wide", "narrow"):
        target = isadef.target(name, defs=path)
        for number, case in enumerate(cases):
            machine = target.machine()
            machine["v1"], machine["v2"] = chooser.getrandbits(64), chooser.randrange(40)
            try:
                machine.run(f"i{number} v0, v1, v2", max_steps=100)
                counts["ran"] += 1
            except isadef.Error:
                counts["stopped"] += 1
            except Exception as error:
                raise AssertionError(f"{name}: {case}") from error
    return counts


def test_only_isadef_errors_escape(tmp_path):
    counts = outcomes(tmp_path, 0) + outcomes(tmp_path, 1)
    assert counts["refused"] > 100
    assert counts["ran"] > 50
