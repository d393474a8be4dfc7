"""Text and bytes of scalar instructions and their symbolic operands."""

import re

import pytest

import isadef

ENCODINGS = """\
gfx600 7e0480be s_mov_b64 s[0:1], exec
gfx803 ff6a018678563412 s_and_b32 s1, 0x12345678, vcc_lo
gfx1010 6a3f80be s_andn2_saveexec_b32 s0, vcc_lo
gfx1100 6a3182be s_and_not1_saveexec_b64 s[2:3], vcc
gfx1100 020d80be s_cls_i32_i64 s0, s[2:3]
gfx900 01d00098 s_lshl3_add_u32 s0, s1, -16
gfx900 feff83b6 s_cmpk_le_u32 s3, 0xfffe
gfx803 008003b7 s_addk_i32 s3, 0x8000
gfx900 6abf0fbf s_bitcmp1_b64 vcc, 63
gfx900 ffff88bf s_cbranch_execz 65535
gfx1030 0c001ebb s_call_b64 s[30:31], 12
gfx900 000081bf s_endpgm
gfx1100 0300b0bf s_endpgm 3
gfx900 410080bf s_nop 0x41
gfx700 73008cbf s_waitcnt vmcnt(3) lgkmcnt(0)
gfx900 00cf8cbf s_waitcnt vmcnt(48) expcnt(0)
gfx1010 7fef8cbf s_waitcnt lgkmcnt(47)
gfx1100 21f889bf s_waitcnt vmcnt(62) expcnt(1) lgkmcnt(2)
gfx1010 010084bb s_waitcnt_vscnt s4, 0x1
gfx1030 1f3fa3bf s_waitcnt_depctr depctr_hold_cnt(0) depctr_va_vdst(3)
gfx1100 feff88bf s_waitcnt_depctr 0xfffe
gfx1100 110587bf s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_2)
gfx900 0f7c80b8 s_getreg_b32 s0, hwreg(HW_REG_SH_MEM_BASES, 16, 16)
gfx942 14f880b8 s_getreg_b32 s0, hwreg(HW_REG_XCC_ID)
gfx1010 14f882b9 s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s2
gfx700 73f080baffffffff s_setreg_imm32_b32 hwreg(51, 1, 31), -1
gfx803 220290bf s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 2)
gfx803 030090bf s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)
gfx900 3f0090bf s_sendmsg sendmsg(15, 3, 0)
gfx900 000490bf s_sendmsg 1024
gfx1100 0300b6bf s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
gfx1100 834d80be s_sendmsg_rtn_b64 s[0:1], sendmsg(MSG_RTN_GET_REALTIME)
gfx900 020911bf s_set_gpr_idx_on s2, gpr_idx(SRC0,DST)
gfx1150 010200a3db0f4940 s_fmamk_f32 s0, s1, 0x40490fdb, s2
gfx1150 00ff5ebf00440000 s_cmp_nlt_f16 s0, 0x4400
gfx600 ff0540c0 s_load_dwordx2 s[0:1], s[4:5], 0xff
gfx700 ff0408c100010000 s_load_dwordx16 s[16:31], s[4:5], 0x100
gfx700 7c0400c2 s_buffer_load_dword s0, s[4:7], m0
gfx803 020047c0ffff0f00 s_store_dwordx2 s[0:1], s[4:5], 0xfffff glc
gfx900 024002c0fcff1f0c s_load_dword s0, s[4:5], s6 offset:-0x4
gfx900 020087c210000000 s_atomic_cmpswap_x2 s[0:3], s[4:5], 0x10 glc
gfx1010 024008f500000010 s_buffer_atomic_add s0, s[4:7], s8 dlc
gfx1100 026008f4080000f8 s_load_b128 s[0:3], s[4:5], 0x8 glc dlc
gfx1100 c20188f400000000 s_atc_probe 7, s[4:5], s0
gfx600 000081c7 s_memtime s[2:3]
""".splitlines()

SPELLINGS = [
    ("gfx900", "s_waitcnt lgkmcnt(0) & vmcnt(1+1)", "s_waitcnt vmcnt(2) lgkmcnt(0)"),
    ("gfx900", "s_waitcnt vmcnt_sat(99), expcnt(0)", "s_waitcnt expcnt(0)"),
    ("gfx900", "s_setreg_b32 {id: 1, size: 3}, s2", "s_setreg_b32 hwreg(HW_REG_MODE, 0, 3), s2"),
    ("gfx1010", "s_getreg_b32 s0, hwreg(HW_REG_HW_ID)", "s_getreg_b32 s0, hwreg(HW_REG_HW_ID1)"),
    ("gfx900", "s_sendmsg sendmsg(2, 1)", "s_sendmsg sendmsg(MSG_GS, GS_OP_CUT, 0)"),
    ("gfx900", "s_set_gpr_idx_mode 0", "s_set_gpr_idx_mode gpr_idx()"),
    ("gfx1010", "s_version 0x4004", "s_version UC_VERSION_GFX10|UC_VERSION_W32_BIT"),
    (
        "gfx1010",
        "s_version UC_VERSION_MDP_BIT | 0x2001",
        "s_version (1|UC_VERSION_W64_BIT)|UC_VERSION_MDP_BIT",
    ),
    ("gfx900", "s_movk_i32 s0, -1", "s_movk_i32 s0, 0xffff"),
    ("gfx900", "s_load_dword s0, s[2:3]", "s_load_dword s0, s[2:3], 0x0"),
    ("gfx1100", "s_load_dword s0, s[2:3], 0", "s_load_b32 s0, s[2:3], null"),
    ("gfx1100", "s_andn2_b32 s0, s1, s2", "s_and_not1_b32 s0, s1, s2"),
]

REFUSALS = [
    ("gfx900", "s_add_u32 s0, 0x1234, 0x5678", "room for one literal"),
    ("gfx900", "s_mov_b32 scc, 1", "not 'scc'"),
    ("gfx900", "s_sleep 0x10000", "not 65536"),
    ("gfx900", "s_cmpk_eq_u32 s0, -1", "from 0 to 65535, not -1"),
    ("gfx803", "s_waitcnt vmcnt(16)", "vmcnt: expected an integer from 0 to 15"),
    ("gfx1010", "s_waitcnt_depctr depctr_hold_cnt(0)", "not 'depctr_hold_cnt'"),
    ("gfx1100", "s_waitcnt_vscnt s0, 0", "expected null"),
    ("gfx900", "s_getreg_b32 s0, hwreg(HW_REG_FLAT_SCR_LO)", "not 'HW_REG_FLAT_SCR_LO'"),
    ("gfx900", "s_getreg_b32 s0, {offset: 1}", "expected id"),
    ("gfx900", "s_getreg_b32 s0, {id: 1, id: 2}", "id is given twice"),
    ("gfx900", "s_getreg_b32 s0, {id: 1, width: 2}", "not 'width'"),
    ("gfx900", "s_sendmsg sendmsg(MSG_GS)", "MSG_GS needs GS_OP_CUT"),
    ("gfx900", "s_sendmsg sendmsg(MSG_INTERRUPT, 0)", "takes no operation"),
    ("gfx900", "s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP, 0)", "takes no stream"),
    ("gfx900", "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", "is not a message here on gfx900"),
    ("gfx900", "s_sendmsg sendmsg(16)", "a message from 0 to 15"),
    ("gfx900", "s_set_gpr_idx_mode gpr_idx(DST,DST)", "DST is given twice"),
    ("gfx900", "s_set_gpr_idx_mode gpr_idx(SRC3)", "not 'SRC3'"),
    ("gfx600", "s_load_dword s0, s[2:3], 0x100", "from 0 to 255"),
    ("gfx900", "s_buffer_load_dword s0, s[4:7], -4", "not -4"),
    ("gfx900", "s_load_dword m0, s[2:3], 0", "not 'm0'"),
]

REGISTERS = [
    ("gfx900", "s_addc_u32 s0, s1, 1", "s1 scc", "s0 scc"),
    ("gfx900", "s_mulk_i32 s0, 3", "s0", "s0"),
    ("gfx900", "s_and_saveexec_b64 s[0:1], vcc", "vcc exec", "s[0:1] exec scc"),
    ("gfx900", "s_cbranch_vccz 1", "vcc", ""),
    ("gfx1030", "s_cbranch_vccz 1", "vcc_lo", ""),
    ("gfx900", "s_sendmsg 1", "exec m0", ""),
    ("gfx900", "s_atomic_add s0, s[2:3], 0", "s0 s[2:3]", ""),
    ("gfx900", "s_atomic_add s0, s[2:3], 0 glc", "s0 s[2:3]", "s0"),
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
