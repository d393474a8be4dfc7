"""The registers that an instruction reads and writes without naming them are the ones llc lists."""

import re

import pytest

import isadef
from tests.tools import needs, run_tool

# A processor, a line, and the registers that it reads and that it writes without naming them.
LINES = """
gfx900 | exp mrt0 v0, v1, off, off done | exec |
gfx1100 | exp pos0 v0, v1, off, off row_en | exec m0 |
gfx900 | image_sample v[0:3], v[4:5], s[0:7], s[8:11] dmask:0xf | exec |
gfx1030 | image_store v0, [v4, v6], s[0:7] dmask:0x1 dim:2D | exec |
gfx900 | buffer_load_dword v0, v1, s[0:3], 0 offen | exec |
gfx900 | buffer_load_dword v1, s[0:3], 0 offen lds | exec m0 |
gfx900 | tbuffer_store_format_x v0, off, s[0:3], 0 | exec |
gfx900 | v_interp_p1_f32 v0, v1, attr0.x | exec m0 mode |
gfx1100 | lds_param_load v0, attr0.x | exec m0 |
gfx1100 | v_interp_p10_f32 v0, v1, v2, v3 | exec m0 mode |
gfx1100 | ds_bvh_stack_rtn_b32 v0, v1, v2, v[4:7] | exec m0 |
gfx900 | flat_load_dword v0, v[2:3] | exec flat_scratch |
gfx900 | v_cvt_f32_ubyte0 v0, v1 | exec |
gfx942 | v_cvt_pk_f32_fp8 v[0:1], v2 | exec mode |
gfx900 | v_div_fmas_f32 v0, v1, v2, v3 | exec mode vcc |
gfx900 | s_addc_u32 s0, s1, s2 | scc | scc
gfx900 | s_and_saveexec_b64 s[0:1], s[2:3] | exec | exec scc
"""

PIXEL_SHADER = """
define amdgpu_ps void @shade(<8 x i32> inreg %image, <4 x i32> inreg %sampler,
                             <4 x i32> inreg %buffer, i32 inreg %primitive, float %i, i32 %n) {
  INTERPOLATE
  %texel = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %u, <8 x i32> %image,
                                                  <4 x i32> %sampler, i1 0, i32 0, i32 0)
  %old = call i32 @llvm.amdgcn.image.atomic.add.1d.i32.i32(i32 %n, i32 %n, <8 x i32> %image,
                                                           i32 0, i32 0)
  %word = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %old, i32 0, i32 0)
  call void @llvm.amdgcn.raw.tbuffer.store.f32(float %word, <4 x i32> %buffer, i32 %n, i32 0,
                                               i32 20, i32 0)
  %byte = and i32 %old, 255
  %level = uitofp i32 %byte to float
  %sum = fadd float %texel, %word
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %sum, float %level, float %u, float %i,
                                 i1 true, i1 true)
  ret void
}
"""
FROM_LDS = """
  %p1 = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 0, i32 %primitive)
  %u = call float @llvm.amdgcn.interp.p2(float %p1, float %i, i32 0, i32 0, i32 %primitive)
"""
FROM_REGISTERS = """
  %p = call float @llvm.amdgcn.lds.param.load(i32 0, i32 0, i32 %primitive)
  %u = call float @llvm.amdgcn.interp.inreg.p10(float %p, float %i, float %p)
"""


@pytest.mark.parametrize("row", LINES.strip().splitlines())
def test_implicit_registers(row):
    cpu, line, uses, defs = (column.strip() for column in row.split("|"))
    gpu = isadef.target(cpu)
    instruction = gpu.decode(gpu.encode(line))
    named = {each.name for value in instruction.operands.values() for each in value.registers}
    assert instruction.uses - named == set(uses.split())
    assert instruction.defs - named == set(defs.split())


@needs("llc")
@pytest.mark.parametrize(
    ("cpu", "interpolation"),
    [
        ("gfx600", FROM_LDS),
        ("gfx900", FROM_LDS),
        ("gfx1030", FROM_LDS),
        ("gfx1100", FROM_REGISTERS),
    ],
    ids=lambda value: value if value.startswith("gfx") else "",
)
def test_llc_lists_the_same_for_a_pixel_shader(cpu, interpolation):
    flags = "-mtriple=amdgcn-amd-amdpal", f"-mcpu={cpu}", "-stop-after=finalize-isel", "-o", "-"
    mir = run_tool("llc", *flags, stdin=PIXEL_SHADER.replace("INTERPOLATE", interpolation)).stdout
    processor, families = isadef.target(cpu).cpu, set()
    for name, rest in re.findall(r"\b((?:EXP|IMAGE|T?BUFFER|LDS|V)_\w+) (.*)", mir):
        # llc has an image opcode for each size of the data and of the address, and marks a store
        # that helper lanes must skip.
        opcode = processor.isa.opcodes[re.sub(r"_V\d+_V\d+.*|_exact", "", name)]
        for word, ours in ("implicit", opcode.uses), ("implicit-def", opcode.defs):
            listed = set(re.findall(rf"{word} (?:dead )?\$(\w+)", rest))
            assert listed == {processor[each].register.name for each in ours}, name
        families.add(re.match(r"V_INTERP|[A-Z]+", name)[0])
    assert families >= {"EXP", "IMAGE", "BUFFER", "TBUFFER", "V_INTERP", "V"}
