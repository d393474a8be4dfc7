"""Ways to write a line that llvm-mc reads but does not print, and near misses that it refuses."""

# ruff: noqa: E501

import pytest

import isadef
from tests.tools import needs, run_tool

SYMBOLS = "one = 1\noffset = 8\n"

# A processor, bytes, and a line.
ACCEPTED = """
gfx900 c1040002 v_add_f32 v0, -one, v2
gfx900 000001d102050100 v_add_f32_e64 v0, v2, -one+3
gfx900 000001d102030140 v_add_f32_e64 v0, v2, neg(one)
gfx1030 fa02007e010109ff v_mov_b32 v0, v1 row_shl:1 bound_ctrl:0
gfx1100 fa02007e010101ff v_mov_b32 v0, v1 row_shl:1 bound_ctrl:0
gfx900 0105004aefffffff v_madak_f16 v0, v1, v2, -17
gfx1030 f0020078 v_pk_fmac_f16 v0, 0.5, v1
gfx1100 ff02007800380000 v_pk_fmac_f16 v0, 0.5, v1
gfx1100 f2020078 v_pk_fmac_f16 v0, 0x3c003c00, v1
gfx1150 7e00fdd4eefe0100efff0000 v_cmpx_class_f16 src_private_limit, -17
gfx1100 6a007dd401ff0300 v_cmp_class_f16 vcc_lo, v1, v255
gfx1100 0105007040560000 v_fmaak_f16 v0, v1, v2, 100.0
gfx900 c102007e v_mov_b32 v0 -1
gfx900 000101d101050260 v_add_f32 v0, -|v1| -v2
gfx900 041050e001000088 buffer_load_dword v0, v1, s[0:3], offset offen offset:4
gfx1100 014036d502070200 v_fmac_f16_e64 v1.h, v2.l, v3.l op_sel:[0,0,1,1]
gfx900 41000bc200000000 s_atomic_add s1, s[2:3] glc
gfx900 00488fd301050238 v_pk_add_f16 v0, v1, v2 op_sel:[1,0]neg_lo:[1,0]
gfx700 006a4ad201050200 v_add_co_u32 v0, vcc, v1, v2
gfx900 01050034 v_sub_co_u32 v0, v1, v2
gfx900 f902007e01050600 v_mov_b32 v0, v1 dst_sel:5 dst_unused:0 src0_sel:6
gfx900 f900007e00000000 v_nop_sdwa
gfx1010 e900007e0088c6fa v_nop dpp8:[0,1,2,3,4,5,6,7]
gfx900 000089d201050000 v_readlane_b32_e32 s0, v1, s2
gfx1010 000061d7fe000000 v_writelane_b32 v0, lds_direct, s0
gfx1100 00038e7c v_cmp_tru_i32 v0, v1
gfx90a 0040b1d302080210 v_pk_mul_f32 v[0:1], s[2:3], v[4:5] op_sel_hi:[0,1,1]
gfx900 020090bf s_sendmsg sendmsg(2, GS_OP_NOP)
gfx900 41000ac200000000 s_atomic_add s1, s[2:3], 0 noglc
gfx900 000008e100000180 buffer_atomic_add v0, off, s[4:7], 0 noglc
gfx942 008008dd02047f00 global_atomic_add v[2:3], v4, off nosc0
gfx900 048050dc02007f00 global_load_dword v0, v[2:3], off inst_offset:4
gfx1100 0000a2dc00007e00 global_load_addtid_b32 v0, exec
gfx1100 050171f0040000080608090a image_sample_d v0, [v4, v6, v8, v9, v[10:11]], s[0:7], s[8:11] dmask:1 dim:2D a16
"""

# A processor, a line, and after "=>" part of the message.
REFUSED = """
gfx900 v_add_f32 v0, --1, v2 => is ambiguous: write neg(-1)
gfx900 v_and_b32 v0, -v1, v2 => not '-v1'
gfx900 s_mov_b32 s0, s1+4 => not 's1+4'
gfx900 s_mov_b32 s0, 1_000 => not '1_000'
gfx1030 v_pk_add_f16 v0, v1 op_sel:[1,1] clamp => too few operands
gfx900 s_sendmsg sendmsg(MSG_INTERRUPT,) => expected something after
gfx1100 image_load v0, [v4 v6], s[0:7] dmask:1 dim:2D => v4 v6
gfx900 v_add_f16 v0, v1.l, v2 => gfx900 has no register v1.l
gfx803 v_mov_b32 v0, shared_base => gfx803 has no register shared_base
gfx900 s_mov_b64 [s[0:1]], 0 => not '[s[0:1]]'
gfx900 s_getreg_b32 s0, hwreg(1 0 32) => id:
gfx900 s_sendmsg sendmsg(MSG_GS GS_OP_CUT) => is not a message
gfx900 s_waitcnt vmcnt(0) | lgkmcnt(0) => expected '&' after vmcnt(...)
gfx1100 s_delay_alu instid0(VALU_DEP_1) instskip(NEXT) => expected '|' after instid0(...)
gfx900 v_cndmask_b32_sdwa v0, v1, v2 => too few operands
gfx900 v_add_u16_sdwa v0, 0.15915494, v1 => is not an inline constant
gfx700 v_add_co_u32_e32 v0, vcc, v1, v2 => gfx700 has no v_add_co_u32_e32
gfx900 v_readlane_b32_e64 s0, v1, s2 => unknown instruction
gfx1100 v_add_f16 v0.l, v1.h, v2.h op_sel:[1,0,0] => conflicts with another operand
gfx1100 v_max_i16 v0, v1, v2 op_sel:[1,0,0] => op_sel:[1,0,0]
gfx1100 v_mov_b16 v0, v1 => not 'v0'
"""

# Bytes with something in a field that the instruction does not use, and their text.
UNUSED_FIELDS = """
gfx1030 000003d501050202 v_add_f32_e64 v0, v1, v2
gfx1030 00002bd501050204 v_fmac_f32_e64 v0, v1, v2
gfx1100 000081d501010102 v_mov_b32_e64 v0, v1
gfx900 00408fd30105021a v_pk_add_f16 v0, v1, v2
gfx900 801c80be s_getpc_b64 s[0:1]
gfx900 000050e007000180 buffer_load_dword v0, off, s[4:7], 0
gfx900 008050dc02077f00 global_load_dword v0, v[2:3], off
"""

accepted = [row.split(" ", 2) for row in ACCEPTED.strip().splitlines()]
refused = [
    row.replace(" => ", "\n").replace(" ", "\n", 1).split("\n")
    for row in REFUSED.strip().splitlines()
]
unused = [row.split(" ", 2) for row in UNUSED_FIELDS.strip().splitlines()]


def llvm_mc(cpu, line):
    flags = "-triple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-show-encoding"
    return run_tool("llvm-mc", *flags, stdin=f"{SYMBOLS}{line}\n", check=False)


@pytest.mark.parametrize(("cpu", "digits", "line"), accepted)
def test_accepted(cpu, digits, line):
    gpu = isadef.target(cpu)
    assert gpu.assemble(SYMBOLS + line).code.hex() == digits


@pytest.mark.parametrize(("cpu", "line", "message"), refused)
def test_refused(cpu, line, message):
    with pytest.raises(isadef.AssemblyError) as caught:
        isadef.target(cpu).assemble(line)
    assert message in caught.value.diagnostics[0].message


@pytest.mark.parametrize(("cpu", "digits", "text"), unused)
def test_an_unused_field_is_kept_but_not_shown(cpu, digits, text):
    instruction = isadef.target(cpu).decode(bytes.fromhex(digits))
    assert (str(instruction), bytes(instruction).hex()) == (text, digits)


@needs("llvm-mc")
def test_the_tables_are_what_llvm_mc_does():
    for cpu, digits, line in accepted:
        listed = ",".join(f"{byte:#04x}" for byte in bytes.fromhex(digits))
        assert f"[{listed}]" in llvm_mc(cpu, line).stdout, line
    for cpu, line, _ in refused:
        assert "error:" in llvm_mc(cpu, line).stderr, line
