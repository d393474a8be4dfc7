"""Text and bytes of packed, mixed, dot, matrix and dual-issue instructions."""

import pytest

import isadef

ENCODINGS = """
gfx900 00408ad301050218 v_pk_add_u16 v0, v1, v2
gfx900 00d48ed3f2040c34 v_pk_fma_f16 v0, 1.0, s2, v3 op_sel:[0,1,0] op_sel_hi:[0,1,1] neg_lo:[1,0,0] neg_hi:[0,0,1] clamp
gfx900 0459a2d30401c0ab v_mad_mixhi_f16 v4, -|v4|, s0, neg(0.5) op_sel:[1,1,0] op_sel_hi:[1,0,1]
gfx90a 0082a0d301050e1c v_fma_mix_f32 v0, v1, |v2|, v3 op_sel_hi:[1,1,0] clamp
gfx90a 0040b1d302e80108 v_pk_mul_f32 v[0:1], s[2:3], 2.0 op_sel_hi:[1,0]
gfx90a 0048b3d302090218 v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]
gfx90a 00c0a6d30105061b v_dot2_i32_i16 v0, v1, v2, -1 clamp
gfx90a 0040abd301040e1c v_dot8_u32_u4 v0, s1, v2, v3
gfx90a 0040d8d3ff010018 v_accvgpr_read_b32 v0, a255
gfx90a 0740d9d3f5000018 v_accvgpr_write_b32 a7, -2.0
gfx90a 0089c0d3000302f4 v_mfma_f32_32x32x1f32 a[0:31], v0, a1, a[0:31] cbsz:1 abid:1 blgp:7
gfx90a 0000e5d302090a0c v_mfma_f32_4x4x4bf16_1k v[0:3], a[2:3], v[4:5], v[2:5]
gfx90a 0080eed30005ca23 v_mfma_f64_16x16x4f64 a[0:7], v[0:1], v[2:3], 1.0 blgp:1
gfx942 0080eed30005ca23 v_mfma_f64_16x16x4_f64 a[0:7], v[0:1], v[2:3], 1.0 neg:[1,0,0]
gfx942 0000dfd30209020a v_mfma_f32_4x4x4_16b_bf16 v[0:3], a[2:3], v[4:5], 0
gfx942 0080f2d300051204 v_mfma_f32_16x16x32_fp8_bf8 a[0:3], v[0:1], v[2:3], a[4:7]
gfx942 0098e2d300092614 v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], a[4:7], v9 abid:3
gfx1010 00400fccff020218003c003c v_pk_add_f16 v0, 0x3c003c00, v1
gfx1010 004000cc0104c81b v_pk_mad_i16 v0, s1, s2, 1.0
gfx1030 000021ccff020a0c003e0000 v_fma_mixlo_f16 v0, 0x3e00, v1, v2 op_sel_hi:[1,0,0]
gfx1030 004016cc01ff091c78563412 v_dot4_i32_i8 v0, v1, 0x12345678, v2
gfx1100 004016cc01050e3c v_dot4_i32_iu8 v0, v1, v2, v3 neg_lo:[1,0,0]
gfx1100 00401accfff0091c233e0000 v_dot2_f32_bf16 v0, 0x3e23, 0.15915494, v2
gfx1100 000021ccfa040e200101053f v_fma_mixlo_f16_e64_dpp v0, -v1, v2, s3 row_shl:1 row_mask:0x3 bank_mask:0xf fi:1
gfx1100 004213ccea040e1c01773905 v_dot2_f32_f16_e64_dpp v0, v1, v2, v3 neg_hi:[0,1,0] dpp8:[7,6,5,4,3,2,1,0] fi:1
gfx1150 004013ccfa04c81b014001ff v_dot2_f32_f16_e64_dpp v0, v1, s2, 1.0 row_mirror row_mask:0xf bank_mask:0xf
gfx1100 006042cc0821ca1b v_wmma_f16_16x16x16_f16 v[0:7], v[8:15], v[16:23], 1.0 op_sel:[0,0,1]
gfx1100 00c045cc0815027c v_wmma_i32_16x16x16_iu4 v[0:7], v[8:9], v[10:11], v[0:7] neg_lo:[1,1,0] clamp
gfx1100 000024cac1060201 v_dual_mov_b32 v1, s0 :: v_dual_and_b32 v2, -1, v3
gfx1100 020704c8010700000000803f v_dual_fmac_f32 v0, v2, v3 :: v_dual_fmamk_f32 v1, v1, 0x3f800000, v3
gfx1100 020858caf006fe00 v_dual_cndmask_b32 v0, s2, v4 :: v_dual_dot2acc_f32_f16 v255, 0.5, v3
"""  # noqa: E501


@pytest.mark.parametrize("row", ENCODINGS.strip().splitlines())
def test_text_and_bytes(row):
    cpu, digits, text = row.split(" ", 2)
    gpu = isadef.target(cpu)
    assert gpu.encode(text).hex() == digits
    assert str(gpu.decode(bytes.fromhex(digits))) == text


@pytest.mark.parametrize(
    ("cpu", "written", "printed"),
    [
        ("gfx900", "v_pk_add_f16_e64 v0, 0x3c00, v1", "v_pk_add_f16 v0, 1.0, v1"),
        ("gfx900", "v_pk_add_u16 v0, v1, v2 op_sel:[1]", "v_pk_add_u16 v0, v1, v2 op_sel:[1,0]"),
        ("gfx1010", "v_pk_add_u16 v0, 1.5, v1", "v_pk_add_u16 v0, 0x3fc00000, v1"),
        ("gfx1010", "v_fma_mix_f32 v0, 0xffff, v1, v2", "v_fma_mix_f32 v0, -1, v1, v2"),
        ("gfx1100", "v_dot4_i32_i8 v0, v1, v2, v3", "v_dot4_i32_iu8 v0, v1, v2, v3"),
        ("gfx90a", "v_accvgpr_read v0, a1", "v_accvgpr_read_b32 v0, a1"),
    ],
)
def test_other_spellings(cpu, written, printed):
    gpu = isadef.target(cpu)
    assert str(gpu.decode(gpu.encode(written))) == printed


@pytest.mark.parametrize(
    ("old", "new", "operands"),
    [
        ("v_mfma_f32_4x4x1f32", "v_mfma_f32_4x4x1_16b_f32", "v0, v1, 0"),
        ("v_mfma_f32_4x4x4bf16_1k", "v_mfma_f32_4x4x4_16b_bf16", "v[0:1], v[2:3], 0"),
        ("v_mfma_f32_4x4x4bf16", "v_mfma_f32_4x4x4_16b_bf16", "v[0:1], v[2:3], 0"),
        ("v_smfmac_f32_16x16x64bf8fp8", "v_smfmac_f32_16x16x64_bf8_fp8", "v[0:1], v[4:7], v8"),
    ],
)
def test_gfx942_reads_older_matrix_names(old, new, operands):
    gpu = isadef.target("gfx942")
    assert gpu.decode(gpu.encode(f"{old} a[0:3], {operands}")).mnemonic == new


@pytest.mark.parametrize(
    ("cpu", "text", "message"),
    [
        ("gfx900", "v_pk_add_u16 v0, s1, s2", "constant bus"),
        ("gfx900", "v_pk_add_u16 v0, 0x1234, v2", "cannot be a literal"),
        ("gfx900", "v_pk_add_u16 v0, v1, v2 op_sel:[0,0,1]", "only 2 elements"),
        ("gfx900", "v_pk_lshlrev_b16 v0, lds_direct, v1", "cannot read src_lds_direct"),
        ("gfx900", "v_fma_mix_f32 v0, v1, v2, v3", "gfx900 has no v_fma_mix_f32"),
        ("gfx1010", "v_pk_add_u16 v0, 0x1234, 0x5678", "room for one literal"),
        ("gfx1010", "v_fma_mix_f32 v0, 0x3f801234, v1, v2", "does not fit in 16 bits"),
        ("gfx1100", "v_fma_mix_f32_e64_dpp v0, v1, v2, 1.5 row_shl:1", "cannot be a literal"),
        ("gfx90a", "v_pk_add_f32 v[1:2], v[2:3], v[4:5]", "multiple of 2"),
        ("gfx90a", "v_mfma_f32_16x16x1f32 a[0:15], v0, v1, a[2:17]", "or share none"),
        ("gfx90a", "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, v[0:3]", r"not 'v\[0:3\]'"),
        ("gfx942", "v_dot2_f32_f16 v0, v1, v2, v3 op_sel:[1,0,0]", "cannot pick halves"),
        ("gfx942", "v_mfma_f64_4x4x4f64 a[0:1], v[0:1], v[2:3], 0 blgp:1", "'blgp:1'"),
    ],
)
def test_refusals(cpu, text, message):
    with pytest.raises(isadef.Error, match=message):
        isadef.target(cpu).encode(text)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ("mov_b32 v0, v4", "mov_b32 v2, v5", "one of v0 and v2 must be even"),
        ("mov_b32 v1, v4", "mov_b32 v3, v5", "one of v1 and v3 must be even"),
        ("mov_b32 v0, v4", "mov_b32 v1, v8", "v4 and v8 are in the same VGPR bank"),
        ("add_f32 v0, v4, v3", "mul_f32 v1, v5, v7", "v3 and v7 are in the same VGPR bank"),
        ("fmac_f32 v0, v2, v3", "fmamk_f32 v1, v5, 1.0, v6", "v0 and v6 are in the same"),
        ("mov_b32 v0, 0x1234", "mov_b32 v1, 0x5678", "room for one literal"),
        ("cndmask_b32 v0, s0, v2", "mov_b32 v1, s1", "constant bus"),
        ("and_b32 v0, v2, v3", "mov_b32 v1, s1", "unknown instruction 'v_dual_and_b32'"),
    ],
)
def test_refused_pairs(x, y, message):
    with pytest.raises(isadef.Error, match=message):
        isadef.target("gfx1100").encode(f"v_dual_{x} :: v_dual_{y}")


def test_wave64_has_narrower_matrices_and_no_dual_issue():
    gpu = isadef.target("gfx1100", features="+wavefrontsize64")
    text = "v_wmma_f32_16x16x16_f16 v[0:3], v[8:15], v[16:23], 0.15915494"
    assert gpu.encode(text).hex() == "004040cc0821e21b"
    assert str(gpu.decode(gpu.encode(text))) == text
    with pytest.raises(isadef.Error, match="has no v_dual_mov_b32"):
        gpu.encode("v_dual_mov_b32 v0, s0 :: v_dual_mov_b32 v1, s1")


def test_a_mixed_literal_keeps_its_high_half():
    gpu = isadef.target("gfx1030")
    data = bytes.fromhex("000020ccff020a043412803f")
    assert str(gpu.decode(data)) == "v_fma_mix_f32 v0, lit(0x3f801234), v1, v2"
    assert gpu.encode(str(gpu.decode(data))) == data


def test_the_unused_bit_of_op_sel_hi_may_be_clear():
    data = bytes.fromhex("00008ad301050218")
    instruction = isadef.target("gfx900").decode(data)
    assert (str(instruction), bytes(instruction)) == ("v_pk_add_u16 v0, v1, v2", data)


@pytest.mark.parametrize(
    ("cpu", "text", "uses"),
    [
        ("gfx900", "v_pk_add_u16 v0, v1, v2", "v1 v2 exec"),
        ("gfx900", "v_mad_mixlo_f16 v0, v1, v2, v3", "v0 v1 v2 v3 mode exec"),
        ("gfx90a", "v_mfma_i32_4x4x4i8 a[0:3], v0, v1, 0", "v0 v1 mode exec"),
        ("gfx1100", "v_dual_cndmask_b32 v0, 0, v2 :: v_dual_mov_b32 v1, 0", "v2 vcc_lo exec"),
        ("gfx1100", "v_dual_mov_b32 v0, 0 :: v_dual_fmac_f32 v1, 0, v2", "v1 v2 mode exec"),
    ],
)
def test_registers_read(cpu, text, uses):
    gpu = isadef.target(cpu)
    assert gpu.decode(gpu.encode(text)).uses == set(uses.split())


def test_a_scaled_mfma_ignores_the_selects_of_a_third_scale():
    gpu = isadef.target("gfx950")
    line = "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:11], v[12:19], v[0:3], v20, v21"
    data = bytearray(gpu.encode(line))
    data[1] |= 0x60
    assert str(gpu.decode(bytes(data))) == f"{line} op_sel_hi:[0,0,0]"
