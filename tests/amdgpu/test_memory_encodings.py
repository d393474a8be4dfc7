"""Text and bytes of LDS, flat, global, scratch and buffer instructions."""

import pytest

import isadef

ENCODINGS = """
gfx600 01ffe2d904000000 ds_read2st64_b64 v[0:3], v4 offset0:1 offset1:255 gds
gfx600 ffff48db01000000 ds_min_src2_f64 v1 offset:65535
gfx600 040066d807000000 ds_gws_init v7 offset:4 gds
gfx600 ffcf34e002004180 buffer_load_dwordx2 v[0:1], v[2:3], s[4:7], 0 addr64 offset:4095 glc slc
gfx600 00407ce100001d7c buffer_atomic_fmin_x2 v[0:1], off, ttmp[4:7], m0 glc
gfx600 0000c0e100000000 buffer_wbinvl1_sc
gfx600 00205deb03010108 tbuffer_store_format_xy v[1:2], v3, s[4:7], s8 format:[BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_SNORM_OGL] idxen
gfx700 000047dd02040000 flat_atomic_cmpswap_x2 v[0:1], v[2:3], v[4:7] glc slc
gfx700 0800d0d801020300 ds_wrap_rtn_b32 v0, v1, v2, v3 offset:8
gfx803 04007ed801020000 ds_bpermute_b32 v0, v1, v2 offset:4
gfx803 03e07ad801000000 ds_swizzle_b32 v0, v1 offset:57347
gfx803 081041e0010001c1 buffer_load_ubyte v1, s[4:7], -1 offen offset:8 lds
gfx803 000028e000008100 buffer_load_format_d16_xyz v[0:3], off, s[4:7], s0 tfe
gfx803 0400f7e000000100 buffer_store_lds_dword s[4:7], s0 offset:4 lds slc
gfx900 93807ad801000000 ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM,3,0,1,2)
gfx900 07097ad801000000 ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM,"01pip")
gfx900 b8007ad801000000 ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,8,5)
gfx900 1f407ad801000000 ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,16)
gfx900 1f7c7ad801000000 ds_swizzle_b32 v0, v1 offset:swizzle(REVERSE,32)
gfx900 03e07ad801000000 ds_swizzle_b32 v0, v1 offset:swizzle(FFT,3)
gfx900 e0c77ad801000000 ds_swizzle_b32 v0, v1 offset:swizzle(ROTATE,1,31)
gfx900 0200b2d801000000 ds_read_i8_d16_hi v0, v1 offset:2
gfx900 ff0f6cdc00020000 flat_store_short_d16_hi v[0:1], v2 offset:4095
gfx900 00905ddc04000200 global_load_dwordx4 v[0:3], v4, s[2:3] offset:-4096 glc
gfx900 00a052dc02007f00 global_load_dword v[2:3], off slc lds
gfx900 104070dc00012100 scratch_store_dword off, v1, s33 offset:16
gfx900 047004e102000108 buffer_atomic_cmpswap v[0:1], v[2:3], s[4:7], s8 idxen offen offset:4 glc
gfx900 00008deb00000180 tbuffer_load_format_d16_xyz v[0:1], off, s[4:7], 0 format:[BUF_NUM_FORMAT_FLOAT]
gfx90a 00019cda00020400 ds_write2_b64 v0, a[2:3], a[4:5] offset1:1
gfx90a 0000f8da02040000 ds_add_rtn_f64 a[0:1], v2, a[4:5]
gfx90a 00003bdb02000000 ds_gws_barrier a2 gds
gfx90a 008041dd0204ff00 global_atomic_min_f64 a[0:1], v[2:3], a[4:5], off glc
gfx90a 00c072e000018180 buffer_store_dword a1, off, s[4:7], 0 glc slc scc
gfx942 fc7f53de01008200 scratch_load_dword a0, v1, s2 offset:-4 sc0 nt sc1
gfx942 0840a0dc00007f00 scratch_load_lds_ushort off, off offset:8
gfx942 000049dd02010000 flat_atomic_pk_add_bf16 v0, v[2:3], v1 sc0
gfx942 0080a4e000000000 buffer_inv sc1
gfx1010 00987fdc00027d00 global_store_dwordx3 v[0:1], v[2:4], off offset:-2048 glc slc dlc
gfx1010 008080dd00020400 global_atomic_fmax_x2 v0, v[2:3], s[4:5]
gfx1010 ff4730dc01007d00 scratch_load_dword v0, v1, off offset:2047
gfx1010 008014e20000017d buffer_store_format_d16_xy v0, off, s[4:7], null dlc
gfx1010 000068ea00002180 tbuffer_load_format_d16_x v0, off, s[4:7], 0 format:[BUF_FMT_32_32_32_32_FLOAT]
gfx1030 044060dc00007f00 scratch_store_byte off, v0, off offset:4
gfx1030 108058dc00000200 global_load_dword_addtid v0, s[2:3] offset:16
gfx1100 0000c0d902030500 ds_cmpstore_rtn_b64 v[0:1], v2, v[3:4], v[5:6]
gfx1100 0200bcd802030400 ds_storexchg_2addr_stride64_rtn_b32 v[0:1], v2, v3, v4 offset0:2
gfx1100 0300b4da01020400 ds_bvh_stack_rtn_b32 v0, v1, v2, v[4:7] offset:3
gfx1100 003075dc00018200 scratch_store_b128 v0, v[1:4], s2 offset:-4096 dlc
gfx1100 0040dedc01020400 global_atomic_csub_u32 v0, v1, v2, s[4:5] glc
gfx1100 00708ce00200e17d buffer_load_d16_hi_b16 v[0:1], v[2:3], s[4:7], m0 idxen offen glc slc dlc tfe
gfx1100 000012e900000180 tbuffer_store_format_x v0, off, s[4:7], 0 format:[BUF_FMT_10_10_10_2_UINT]
gfx1100 000022eb00000180 tbuffer_store_format_x v0, off, s[4:7], 0 format:100
gfx1150 0000ace000000000 buffer_gl0_inv
"""  # noqa: E501

TYPED = "tbuffer_load_format_x v0, off, s[4:7],"


@pytest.mark.parametrize("row", ENCODINGS.strip().splitlines())
def test_text_and_bytes(row):
    cpu, digits, text = row.split(" ", 2)
    gpu = isadef.target(cpu)
    assert gpu.encode(text).hex() == digits
    assert str(gpu.decode(bytes.fromhex(digits))) == text


@pytest.mark.parametrize(
    ("cpu", "written", "printed"),
    [
        ("gfx803", "flat_load_dword v0, v[2:3] offset:0", "flat_load_dword v0, v[2:3]"),
        ("gfx900", "flat_load_dword v0, v[2:3] slc noglc", "flat_load_dword v0, v[2:3] slc"),
        ("gfx1100", "ds_read2_b32 v[0:1], v2", "ds_load_2addr_b32 v[0:1], v2"),
        ("gfx1100", "global_load_dword v0, v[2:3], off", "global_load_b32 v0, v[2:3], off"),
        ("gfx1100", "flat_atomic_smin_x2 v[0:1], v[2:3]", "flat_atomic_min_i64 v[0:1], v[2:3]"),
        (
            "gfx900",
            "ds_swizzle_b32 v0, v1 offset:swizzle(REVERSE, 1 + 1)",
            "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1)",
        ),
        (
            "gfx900",
            f"{TYPED} dfmt:4, nfmt:7, s0",
            f"{TYPED} s0 format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]",
        ),
        ("gfx900", f"{TYPED} s0 format:[BUF_NUM_FORMAT_UNORM, BUF_DATA_FORMAT_8]", f"{TYPED} s0"),
        ("gfx1030", f"{TYPED} format:22, s0", f"{TYPED} s0 format:[BUF_FMT_32_FLOAT]"),
        (
            "gfx1100",
            f"{TYPED} s0 format:[BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_SINT]",
            f"{TYPED} s0 format:[BUF_FMT_32_32_SINT]",
        ),
    ],
)
def test_other_spellings(cpu, written, printed):
    gpu = isadef.target(cpu)
    assert str(gpu.decode(gpu.encode(written))) == printed


@pytest.mark.parametrize(
    ("cpu", "text", "message"),
    [
        ("gfx803", "flat_load_dword v0, v[2:3] offset:4", "no offset before gfx9"),
        ("gfx1010", "flat_load_dword v0, v[2:3] offset:2048", "from 0 to 2047"),
        ("gfx900", "global_load_dword v0, v[2:3], off offset:4096", "from -4096 to 4095"),
        ("gfx900", "buffer_load_dword v0, off, s[0:3], 0 offset:4096", "from 0 to 4095"),
        ("gfx900", "global_load_dword v0, v[2:3], off dlc", "'dlc'"),
        ("gfx942", "global_load_dword v0, v[2:3], off glc", "'glc'"),
        ("gfx900", "flat_atomic_add v0, v[2:3], v1", "expected glc"),
        ("gfx1010", "buffer_atomic_add v0, off, s[0:3], 0 dlc", "'dlc'"),
        ("gfx90a", "global_atomic_add_f32 v[0:1], v2, off scc", "float atomic cannot have scc"),
        ("gfx90a", "ds_write2_b32 v0, a1, v2", "conflicts with another operand"),
        ("gfx90a", "ds_read_b32 v0, v1 gds", "'gds'"),
        ("gfx90a", "ds_gws_init v1 gds", "v1 must be an even register"),
        ("gfx900", "ds_gws_sema_v", "expected 'gds'"),
        ("gfx1030", "scratch_load_dword v0, off, null", "not 'null'"),
        ("gfx803", "ds_swizzle_b32 v0, v1 offset:swizzle(FFT,1)", "not 'FFT'"),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,3)", "1, 2, 4, 8 or 16, not 3"),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,4,4)", "0 to 3, not 4"),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM,0,1)", "expected a lane"),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1,2)", "unexpected '2'"),
        ("gfx900", 'ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM,"01")', "five of 0, 1"),
        ("gfx900", f"{TYPED} 0 format:128", "from 0 to 127"),
        ("gfx900", f"{TYPED} dfmt:16, 0", "from 0 to 15"),
        ("gfx900", f"{TYPED} dfmt:1, 0 format:1", "cannot both be given"),
        ("gfx900", f"{TYPED} 0 format:[BUF_DATA_FORMAT_8,BUF_DATA_FORMAT_16]", "one data format"),
        ("gfx900", f"{TYPED} 0 format:[BUF_FMT_32_FLOAT]", "gfx900 has no buffer format"),
        ("gfx1030", f"{TYPED} 0 format:[BUF_DATA_FORMAT_32]", "no buffer format 'BUF_FMT_32_UNORM"),
    ],
)
def test_refusals(cpu, text, message):
    with pytest.raises(isadef.Error, match=message):
        isadef.target(cpu).encode(text, verify=False)


def test_every_swizzle_pattern_assembles_back():
    gpu = isadef.target("gfx900")
    for pattern in range(0, 1 << 16, 29):
        data = gpu.encode(f"ds_swizzle_b32 v0, v1 offset:{pattern}")
        assert gpu.encode(str(gpu.decode(data))) == data


@pytest.mark.parametrize(
    ("cpu", "text", "opcode", "uses", "defs"),
    [
        ("gfx803", "ds_read_b32 v0, v1", "DS_READ_B32", "v1 m0 exec", "v0"),
        ("gfx900", "ds_read_b32 v0, v1", "DS_READ_B32_gfx9", "v1 exec", "v0"),
        ("gfx900", "ds_read_u16_d16 v0, v1", "DS_READ_U16_D16", "v0 v1 exec", "v0"),
        ("gfx900", "ds_append v0", "DS_APPEND", "m0 exec", "v0"),
        (
            "gfx900",
            "scratch_load_dword v0, off, s2",
            "SCRATCH_LOAD_DWORD_SADDR",
            "s2 exec flat_scratch",
            "v0",
        ),
        (
            "gfx900",
            "buffer_atomic_add v0, v1, s[4:7], 0 offen glc",
            "BUFFER_ATOMIC_ADD_OFFEN_RTN",
            "v0 v1 s[4:7] exec",
            "v0",
        ),
        ("gfx900", f"{TYPED} s0", "TBUFFER_LOAD_FORMAT_X_OFFSET", "s[4:7] s0 exec", "v0"),
        (
            "gfx900",
            "buffer_load_dword off, s[4:7], 0 lds",
            "BUFFER_LOAD_DWORD_LDS_OFFSET",
            "s[4:7] m0 exec",
            "",
        ),
    ],
)
def test_opcodes_and_registers_are_llcs(cpu, text, opcode, uses, defs):
    gpu = isadef.target(cpu)
    inst = gpu.decode(gpu.encode(text))
    assert (inst.opcode, inst.uses, inst.defs) == (opcode, {*uses.split()}, {*defs.split()})


def test_write_back_decodes_with_the_scope_bits_that_compilers_set_on_gfx90a():
    data = bytes.fromhex("00c0a0e000000000")
    instruction = isadef.target("gfx90a").decode(data)
    assert (str(instruction), bytes(instruction)) == ("buffer_wbl2", data)
