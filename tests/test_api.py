"""The functions of `isadef` and of a target, at their edges."""

import copy
import pickle

import numpy as np
import pytest

import isadef
from isadef.cli.main import main

GPU = isadef.target("gfx900")
MOVE = bytes.fromhex("0103007e")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: isadef.target("gfx1300"), isadef.TargetError, "did you mean 'gfx1200'"),
        (lambda: isadef.target("GFX900"), isadef.TargetError, "did you mean 'gfx900'"),
        (lambda: isadef.target(None), isadef.TargetError, "unknown processor 'None'"),
        (lambda: isadef.target("gfx900", features="xnack"), isadef.TargetError, r"needs a \+"),
        (lambda: isadef.target("tahiti:xnack+"), isadef.TargetError, "does not support"),
        (lambda: GPU.encode(b"s_nop 0"), isadef.AssemblyError, "must be a str, not bytes"),
        (lambda: GPU.encode("v_nop\nv_nop"), isadef.AssemblyError, "use assemble"),
        (lambda: GPU.decode("0103007e"), isadef.DecodeError, "use bytes.fromhex"),
        (lambda: GPU.disassemble(5), isadef.DecodeError, "not int"),
        (lambda: GPU.decode(b""), isadef.DecodeError, "outside the 0 bytes"),
        (lambda: GPU.decode(b"\xff\x02\x00\x7e"), isadef.DecodeError, "it needs 8 bytes"),
    ],
)
def test_bad_call(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_line_may_have_comments_and_capitals():
    assert GPU.encode(" V_MOV_B32 v0, /* from */ v1 ; to v0\n") == MOVE


def test_code_may_be_a_strided_array():
    words = np.array([0x7E000301, 0, 0x7E000301], np.uint32)[::2]
    assert [bytes(each) for each in GPU.disassemble(words)] == [MOVE, MOVE]


def test_build_takes_each_kind_of_modifier():
    assert str(GPU.build("s_waitcnt", vmcnt=0, lgkmcnt=1)) == "s_waitcnt vmcnt(0) lgkmcnt(1)"
    load = GPU.build("global_load_dword", "v0", "v[0:1]", "off", offset=16, glc=True, slc=False)
    assert str(load) == "global_load_dword v0, v[0:1], off offset:16 glc"
    move = GPU.build("v_mov_b32", "v2", load.operands["vdst"], quad_perm=[1, 0, 3, 2])
    assert str(move).startswith("v_mov_b32_dpp v2, v0 quad_perm:[1,0,3,2]")


def test_targets_and_instructions_can_be_pickled_and_copied():
    wide = isadef.target("gfx1010", features="+wavefrontsize64")
    compare = wide.build("v_cmp_eq_u32", "vcc", 1234, "v1")
    for twin in (pickle.loads(pickle.dumps(compare)), copy.deepcopy(compare)):
        assert (twin, twin.defs) == (compare, {"vcc"})
    assert pickle.loads(pickle.dumps(wide)).decode(bytes(compare)).defs == {"vcc"}


def test_every_public_name_exists():
    assert isinstance(GPU.machine(), isadef.Machine)
    assert isinstance(GPU.assemble(""), isadef.Program)
    assert all(hasattr(isadef, name) for name in isadef.__all__)


def test_nearly_all_that_is_in_scope_executes(capsys):
    assert main(["processors"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[1:]]
    assert [row[0] for row in rows] == isadef.processors()
    for _, encoded, executed, out_of_scope, *_ in rows:
        assert int(executed) >= 0.95 * (int(encoded) - int(out_of_scope)) > 0
