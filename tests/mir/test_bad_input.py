import codecs
import re
from random import Random

import pytest

import isadef
from isadef import mir
from tests.mir.helpers import function_text, module
from tests.mir.random_functions import MAKERS

TEXT = "# Größe\n" + function_text("%0:vgpr_32 = COPY $vgpr0 ; café\n\tS_ENDPGM 0, implicit %0")
PIECES = [
    "%",
    "$",
    "%0",
    "%bb.9",
    "$noreg",
    "$scc",
    "$exec",
    ".sub1",
    ".sub40",
    ":vreg_1",
    ":_",
    "(s7)",
    ",",
    "=",
    "{",
]
PIECES += [
    "}",
    "(",
    '"',
    "::",
    "-",
    "1" * 40,
    "undef ",
    "implicit ",
    "@x",
    "%subreg.sub0",
    "\n",
    "\0",
    "PHI",
    "COPY",
    "é",
]


@pytest.mark.parametrize(
    "data",
    [
        TEXT.replace("\n", "\r\n").encode(),
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.encode("utf-16"),
        TEXT.encode("latin-1"),
        TEXT.removesuffix("\n...\n").encode(),
    ],
    ids=["crlf", "bom", "utf-16", "latin-1", "no final newline"],
)
def test_a_file_reads_the_same_however_it_is_saved(tmp_path, data):
    path, gpu = tmp_path / "é f.mir", isadef.target("gfx900")
    path.write_bytes(data)
    assert str(mir.load(path, gpu)) == str(mir.parse(TEXT, gpu))


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        (
            "%0:vgpr32 = IMPLICIT_DEF",
            5,
            "no register class or bank 'vgpr32'; did you mean 'vgpr_32'",
        ),
        ("$vpgr0 = IMPLICIT_DEF", 5, "no register \\$vpgr0; did you mean 'vgpr0'"),
        ("$vgpr0_vgpr2 = IMPLICIT_DEF", 5, "no register \\$vgpr0_vgpr2"),
        ("S_NOP 0\nS_BRANCH %bb.3", 6, "no block %bb.3"),
        ("%0 = IMPLICIT_DEF", 5, "has no class, bank or type"),
        ("%0:vgpr_32 = IMPLICIT_DEF\nKILL %0:sreg_32", 6, "is vgpr_32 elsewhere"),
        ("KILL %0.low:vreg_64", 5, "no sub-register index 'low'"),
        ("%0:_(s99999999) = G_IMPLICIT_DEF", 5, "expected a type"),
        ("KILL kiled $vgpr0", 5, "'kiled' is not a flag"),
        ("BUNDLE {\nS_NOP 0", 5, "bundle is not closed"),
        ("S_NOP 0,, 1", 5, "expected an operand"),
        ("5 = S_MOV_B32 0", 5, "expected a register before '='"),
        ("v_mov_b32 v0, v1", 5, "expected an opcode"),
        ("bb.0:\nbb.0:", 5, "already a bb.0"),
    ],
)
def test_a_mistake_is_reported_at_its_line(body, line, message):
    with pytest.raises(mir.MirError, match=message) as raised:
        module(body)
    assert raised.value.diagnostics[0].line == line


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no function"),
        ("s_nop 0\n", "expected a key"),
        ("body: |\n  bb.0:\n", "needs a 'name:'"),
        ("name: f\ntracksRegLivness: true\n", "did you mean 'tracksRegLiveness'"),
        ("name: f\nisSSA: yes\n", "must be true or false"),
        ("name: f\nbdy: |\n  bb.0:\n", "only 'body:'"),
        ("name: f\n---\nname: f\n", "already a function named 'f'"),
        ("name: f\nregisters:\n  - { id: 0 }\n", "needs an id and a class"),
    ],
)
def test_a_wrong_document_is_refused(text, message):
    with pytest.raises(mir.MirError, match=message):
        mir.parse(text, isadef.target("gfx900"))


def mutated(text, random):
    tokens = re.findall(r"[%$]?\w+|\s+|.", text)
    for _ in range(random.randint(1, 2)):
        at = random.randrange(len(tokens))
        alike = [
            each
            for each in tokens
            if each[:1] == tokens[at][:1] or (each[:1] + tokens[at][:1]).isupper()
        ]
        tokens[at] = random.choice([random.choice(PIECES), "", *random.choices(alike, k=4)])
    return "".join(tokens)


def outcome(name, seed, check):
    random = Random(seed)
    gpu = isadef.target(random.choice(["gfx600", "gfx90a", "gfx1100"]))
    text = mutated(MAKERS[random.choice([name] * 5 + list(MAKERS))](seed, gpu, 6), random)
    try:
        parsed = mir.parse(text, gpu)
        parsed.verify()
        parsed.run_passes(name, check=check)
        parsed.verify()
    except isadef.Error:
        return "refused"
    assert str(parsed).startswith("---")
    return "done"


@pytest.mark.parametrize("name", MAKERS)
def test_damaged_functions_raise_nothing_but_errors(name):
    assert {outcome(name, seed, seed % 10 == 0) for seed in range(60)} == {"refused", "done"}
