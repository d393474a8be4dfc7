"""Vector arithmetic's text and bytes, as llvm-mc 22 has them."""

# ruff: noqa: E501

import pytest

import isadef

# A processor, bytes, a line as it is written, and after "=>" how it prints if that differs.
LINES = """
gfx600 01040006 v_add_f32 v0, s1, v2 => v_add_f32_e32 v0, s1, v2
gfx600 000906d201e10138 v_add_f32_e64 v0, -|v1|, 0.5 clamp div:2
gfx600 00024ad201050200 v_add_i32_e64 v0, s[2:3], v1, v2
gfx600 020b0302 v_readlane_b32 s1, v2, 5
gfx700 ff04e27c00005940 v_cmpsx_lt_f64_e32 vcc, 0x40590000, v[2:3]
gfx700 006aecd202071004 v_mad_u64_u32 v[0:1], vcc, v2, s3, v[4:5]
gfx803 01050032 v_add_u32_e32 v0, vcc, v1, v2
gfx803 f904827c01202106 v_cmp_lt_f32 vcc, |v1|, v2 clamp src0_sel:BYTE_1 src1_sel:DWORD
gfx803 000093d201090100 v_bfm_b32 v0, v1, 4
gfx803 fa02007e0138093f v_mov_b32_dpp v0, v1 wave_shr:1 row_mask:0x3 bank_mask:0xf bound_ctrl:1
gfx900 ff7c007efc7f0000 v_sqrt_f16 v0, |-4| => v_sqrt_f16_e32 v0, 0x7ffc
gfx900 0003827c v_cmp_lt_f32 v0, v1 => v_cmp_lt_f32_e32 vcc, v0, v1
gfx900 f908947d02820d80 v_cmp_eq_u32_sdwa s[2:3], sext(v2), s4 src0_sel:WORD_1 src1_sel:BYTE_0
gfx900 006006d2011f0120 v_fma_f16 v0, -v1, 15, s0 op_sel:[0,0,1,1]
gfx900 010500300000803f v_madak_f32 v0, v1, v2, 0x3f800000
gfx900 02a3027e v_swap_b32 v1, v2
gfx900 006ae0d10103ca23 v_div_scale_f32 v0, vcc, -v1, v1, 1.0
gfx90a fa0c0408045211ff v_fmac_f64_dpp v[2:3], -v[4:5], v[6:7] row_newbcast:2 row_mask:0xf bank_mask:0xf
gfx90a 0000a1d201050200 v_mul_legacy_f32 v0, v1, v2
gfx942 f9ac007e02060500 v_cvt_pk_f32_fp8_sdwa v[0:1], v2 src0_sel:WORD_1
gfx942 0060a5d201050200 v_cvt_sr_bf8_f32 v0, v1, v2 op_sel:[0,0,1,1]
gfx1010 7e0091d401fe010034120000 v_cmpx_lt_i32_e64 s1, 0x1234
gfx1010 01050050 v_add_co_ci_u32 v0, v1, v2 => v_add_co_ci_u32_e32 v0, vcc_lo, v1, v2, vcc_lo
gfx1010 011078d702074402 v_permlanex16_b32 v1, v2, s3, 17 op_sel:[0,1]
gfx1030 01800c04 v_dot2c_f32_f16 v6, s1, v64
gfx1030 ea02007e01773905 v_mov_b32_dpp v0, v1 dpp8:[7,6,5,4,3,2,1,0] fi:1
gfx1100 01ff0165 v_add_f16_e32 v0.h, v1.l, v127.h
gfx1100 c85032d501050200 v_add_f16 v200.h, v1.l, v2.h => v_add_f16_e64 v200.h, v1.l, v2.h op_sel:[0,1,1]
gfx1100 01050064 v_add_f16 v0, v1, v2 => v_add_f16_e32 v0.l, v1.l, v2.l
gfx1100 3c415dd67c917f00 v_cndmask_b16 v60.h, |v124.l|, v200.l, s31
gfx1100 0173007e v_ffbh_u32 v0, v1 => v_clz_i32_u32_e32 v0, v1
gfx1100 00033e7c v_cmp_tru_f32 vcc_lo, v0, v1 => v_cmp_t_f32_e32 vcc_lo, v0, v1
gfx1150 008013d6fa04c803010101ff v_fma_f32_e64_dpp v0, v1, s2, 1.0 clamp row_shl:1 row_mask:0xf bank_mask:0xf
"""


@pytest.mark.parametrize("row", LINES.strip().splitlines())
def test_text_and_bytes(row):
    cpu, digits, line = row.split(" ", 2)
    written, _, printed = line.partition(" => ")
    gpu = isadef.target(cpu)
    assert gpu.encode(written).hex() == digits
    assert str(gpu.decode(bytes.fromhex(digits))) == (printed or written)


@pytest.mark.parametrize(
    ("cpu", "line", "words"),
    [
        ("gfx900", "v_fma_f32 v0, s0, s1, v2", "more scalar values than the constant bus"),
        ("gfx900", "v_cndmask_b32 v0, s0, v1, vcc", "constant bus"),
        ("gfx900", "v_div_fmas_f32 v0, s0, v1, v2", "constant bus"),
        ("gfx1030", "v_lshlrev_b64 v[0:1], s0, s[2:3]", "constant bus"),
        ("gfx1030", "v_fma_f32 v0, 0x1234, 0x5678, v2", "room for one literal"),
        ("gfx900", "v_add_f32_e64 v0, 0x1234, v1", "cannot be a literal"),
        ("gfx900", "v_add_u32 v0, vcc, v1, v2", "with these operands is v_add_co_u32"),
        ("gfx803", "v_xad_u32 v0, v1, v2, v3", "gfx803 has no v_xad_u32; it is on gfx900"),
        ("gfx90a", "v_add_f64 v[1:2], v[2:3], v[4:5]", "must start at a multiple of 2"),
        ("gfx90a", "v_ceil_f64 v[0:1], v[2:3] row_shl:1", "can only use row_newbcast"),
        ("gfx1100", "v_add_f32_e64_dpp v0, v1, s2 row_shl:1", "s2 must be a VGPR"),
        ("gfx900", "v_subrev_f32 v0, src_lds_direct, v1", "cannot read src_lds_direct"),
        ("gfx900", "v_cndmask_b32_e64 v0, 0, 1, -1", "the constant -1 cannot be a carry-in"),
    ],
)
def test_refusal(cpu, line, words):
    with pytest.raises(isadef.AssemblyError, match=words):
        isadef.target(cpu).encode(line, verify=False)


@pytest.mark.parametrize(("cpu", "mask"), [("gfx900", "exec"), ("gfx1030", "exec_lo")])
def test_exec_as_a_condition_is_unsafe(cpu, mask):
    gpu, line = isadef.target(cpu), f"v_cndmask_b32_e64 v0, 0, 1, {mask}"
    with pytest.raises(isadef.AssemblyError, match="copy it to an SGPR pair"):
        gpu.encode(line)
    [finding] = gpu.verify(gpu.encode(line, verify=False) + gpu.encode("s_endpgm"))
    assert finding.rule == "operand.exec-as-mask"


@pytest.mark.parametrize(
    ("cpu", "line", "uses", "defs"),
    [
        ("gfx900", "v_addc_co_u32 v0, vcc, v1, v2, vcc", "v1 v2 vcc exec", "v0 vcc"),
        ("gfx900", "v_mac_f32 v0, s1, v2", "v0 s1 v2 mode exec", "v0"),
        ("gfx900", "v_readlane_b32 s0, v1, s2", "v1 s2", "s0"),
        ("gfx803", "v_movrels_b32 v0, v1", "v1 m0 exec", "v0"),
        ("gfx1030", "v_cmpx_eq_u32 v0, v1", "v0 v1 exec", "exec"),
    ],
)
def test_registers(cpu, line, uses, defs):
    gpu = isadef.target(cpu)
    instruction = gpu.decode(gpu.encode(line))
    assert (instruction.uses, instruction.defs) == (set(uses.split()), set(defs.split()))


def test_build():
    instruction = isadef.target("gfx900").build("v_add_f32", "v0", "-v1", 1.0, clamp=True)
    assert str(instruction) == "v_add_f32_e64 v0, -v1, 1.0 clamp"
    assert (instruction.opcode, instruction.size) == ("V_ADD_F32_e64", 8)
    assert str(instruction.operands["src1"]) == "1.0"
