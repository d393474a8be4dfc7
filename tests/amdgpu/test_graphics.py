"""Image, export and interpolation instructions."""

import re

import pytest

import isadef

ENCODINGS = """\
gfx600 00d7a8f004004000 image_sample_c_d v[0:2], v[4:6], s[0:7], s[8:11] dmask:0x7 unorm r128 da
gfx700 00214cf002010000 image_atomic_rsub v1, v2, s[0:7] dmask:0x1 glc
gfx803 000f00f004000080 image_load v[0:3], v4, s[0:7] dmask:0xf d16
gfx900 008f01f004000080 image_load v[0:2], v4, s[0:7] dmask:0xf a16 tfe d16
gfx90a 800321f004000000 image_store a[0:1], v4, s[0:7] dmask:0x3 scc
gfx900 00021cf104004000 image_gather4_lz v[0:3], v4, s[0:7], s[8:11] dmask:0x2
gfx1010 880f40f004000000 image_atomic_cmpswap v[0:3], v[4:5], s[0:7] dmask:0xf dim:SQ_RSRC_IMG_2D dlc
gfx1010 0a0180f00400400005000000 image_sample v0, [v4, v5], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_2D
gfx1030 0c0188f001004000030507090b000000 image_sample_d v0, [v1, v3, v5, v7, v9, v11], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_2D
gfx1030 110188f001004040 image_sample_d_g16 v0, v[1:6], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_3D a16
gfx1030 310100f001000000 image_msaa_load v0, v[1:3], s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_2D_MSAA
gfx1100 180160f004000000 image_msaa_load v[0:3], v[4:6], s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_2D_MSAA
gfx1100 090170f00100000803050708 image_sample_d v0, [v1, v3, v5, v7, v[8:12]], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_3D
gfx1100 0c0f5cf004000000 image_get_resinfo v[0:3], v4, s[0:7] dmask:0xf dim:SQ_RSRC_IMG_CUBE
gfx1030 019f98f109040140 image_bvh_intersect_ray v[4:7], v[9:16], s[4:7] a16
gfx1030 079f98f1090001000807060504030201000a0000 image_bvh_intersect_ray v[0:3], [v9, v8, v7, v6, v5, v4, v3, v2, v1, v0, v10], s[4:7]
gfx1100 818f68f0080003000414282f image_bvh64_intersect_ray v[0:3], [v[8:9], v4, v[20:22], v[40:42], v[47:49]], s[12:15]
gfx600 fd1b00f801000304 exp param31 v1, off, v3, v4 done vm
gfx900 8c0400c400070000 exp mrtz off, off, v7, v7 compr
gfx1030 410900f801000000 exp prim v1, off, off, off done
gfx1100 6f2900f801020304 exp dual_src_blend1 v1, v2, v3, v4 done row_en
gfx600 028304c8 v_interp_p1_f32 v1, v2, attr32.w
gfx900 010d06d4 v_interp_mov_f32_e32 v1, p20, attr3.y
gfx1010 018201d643040258 v_interp_p2_f32_e64 v1, -|v2|, attr3.y clamp div:2
gfx803 010076d200050e84 v_interp_p2_f16 v1, v2, attr0.x, -v3 high
gfx900 010076d200050e84 v_interp_p2_legacy_f16 v1, v2, attr0.x, -v3 high
gfx900 014877d200040e04 v_interp_p2_f16 v1, v2, attr0.x, v3 op_sel:[1,0,0,1]
gfx1100 011603ce lds_param_load v1, attr5.z wait_vdst:3
gfx1100 010010ce lds_direct_load v1 wait_vdst:0
gfx1100 008700cd01050e24 v_interp_p10_f32 v0, -v1, v2, v3 clamp wait_exp:7
gfx1150 004003cd01050e04 v_interp_p2_f16_f32 v0.h, v1.l, v2, v3 op_sel:[0,0,0,1] wait_exp:0
""".splitlines()  # noqa: E501

SPELLINGS = [
    ("gfx900", "image_load v0, v[2:5], s[0:7] dmask:1", "image_load v0, v2, s[0:7] dmask:0x1"),
    (
        "gfx1010",
        "image_sample_d v0, v[0:7], s[0:7], s[0:3] dim:2D",
        "image_sample_d v0, v[0:5], s[0:7], s[0:3] dim:SQ_RSRC_IMG_2D",
    ),
    ("gfx600", "v_interp_p1_f32_e32 v0, v1, attr0.x", "v_interp_p1_f32 v0, v1, attr0.x"),
    (
        "gfx1100",
        "v_interp_p10_f16_f32 v0, v1.h, v2, v3.l",
        "v_interp_p10_f16_f32 v0, v1.h, v2, v3.l op_sel:[1,0,0,0] wait_exp:0",
    ),
]

REFUSALS = [
    ("gfx900", "image_load v[0:1], v2, s[0:7] dmask:0x7", "call for 3 registers"),
    ("gfx1010", "image_load v0, v2, s[0:7] dim:2D", "call for 2 registers"),
    ("gfx1010", "image_load v0, v2, s[0:7]", "expected dim:"),
    ("gfx1010", "image_load v0, [v2, v4, v6], s[0:7] dim:2D", "call for 2 registers"),
    ("gfx900", "image_atomic_add v0, v1, s[0:7] dmask:0x2", "must be 0x1, 0x3 or 0xf"),
    ("gfx900", "image_gather4 v[0:3], v4, s[0:7], s[8:11] dmask:0x3", "exactly one bit"),
    ("gfx1030", "image_msaa_load v0, v[1:2], s[0:7] dim:2D", "cannot have dim:"),
    ("gfx942", "image_load v0, v2, s[0:7]", "gfx942 has no image_load"),
    ("gfx900", "exp mrt0 v0, v1, v2, v2 compr", "conflicts with another operand"),
    ("gfx900", "exp mrt0 v0, off, off, off compr", "first two sources must be the same"),
    ("gfx1100", "exp param0 v0, v0, v0, v0", "not 'param0'"),
    ("gfx900", "v_interp_p1_f32 v0, v1, attr33.x", "there is no attribute 33"),
    ("gfx900", "v_interp_p2_f16 v0, v1, attr0.x, v2 op_sel:[0,1]", "element of op_sel must be 0"),
    ("gfx1100", "v_interp_p10_f16_f32 v0, v1.l, v2, v3.l op_sel:[1]", "conflicts with another"),
]

REGISTERS = [
    ("gfx900", "exp mrt0 v1, off, off, v2", "v1 v2 exec", ""),
    ("gfx1100", "exp mrt0 v1, off, off, off row_en", "v1 exec m0", ""),
    ("gfx1010", "image_load v0, [v2, v9], s[0:7] dim:2D", "v2 v9 s[0:7] exec", "v0"),
    ("gfx900", "image_atomic_add v0, v1, s[0:7] dmask:1", "v0 v1 s[0:7] exec", ""),
    ("gfx900", "image_atomic_add v0, v1, s[0:7] dmask:1 glc", "v0 v1 s[0:7] exec", "v0"),
    ("gfx900", "v_interp_p2_f32 v0, v1, attr0.x", "v0 v1 mode m0 exec", "v0"),
    ("gfx1100", "v_interp_p2_f32 v0, v1, v2, v3", "v1 v2 v3 mode m0 exec", "v0"),
    ("gfx1100", "lds_direct_load v0", "m0 exec", "v0"),
]


@pytest.mark.parametrize(("cpu", "digits", "text"), [x.split(None, 2) for x in ENCODINGS])
def test_text_and_bytes(cpu, digits, text):
    gpu = isadef.target(cpu)
    assert gpu.encode(text).hex() == digits
    assert str(gpu.decode(bytes.fromhex(digits))) == text


@pytest.mark.parametrize(("cpu", "written", "printed"), SPELLINGS)
def test_other_spellings(cpu, written, printed):
    gpu = isadef.target(cpu)
    assert str(gpu.decode(gpu.encode(written))) == printed


@pytest.mark.parametrize(("cpu", "text", "message"), REFUSALS)
def test_refusals(cpu, text, message):
    with pytest.raises(isadef.Error, match=re.escape(message)):
        isadef.target(cpu).encode(text)


@pytest.mark.parametrize(("cpu", "text", "uses", "defs"), REGISTERS)
def test_registers_read_and_written(cpu, text, uses, defs):
    gpu = isadef.target(cpu)
    instruction = gpu.decode(gpu.encode(text))
    assert (instruction.uses, instruction.defs) == (set(uses.split()), set(defs.split()))


def test_the_register_of_a_channel_that_is_off_is_ignored():
    data = bytes.fromhex("010000c401020304")
    instruction = isadef.target("gfx900").decode(data)
    assert (str(instruction), bytes(instruction)) == ("exp mrt0 v1, off, off, off", data)


@pytest.mark.parametrize(
    "text",
    ["image_load v0, v1, s[0:7]", "exp mrt0 v0, v0, v0, v0", "v_interp_p1_f32 v0, v1, attr0.x"],
)
def test_running_one_names_it(text):
    with pytest.raises(isadef.Error, match=text.split()[0]):
        isadef.target("gfx900").machine().run(text)
