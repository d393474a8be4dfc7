"""Bits that are set in a field which the instruction does not use."""

import json

import pytest

import isadef
from tests.amdgpu.test_memory_lds import wave
from tests.tools import isadef_cli

CASES = [
    ("gfx942", "buffer_load_dword v1, s[4:7], 0 offen lds", 3 << 40),
    ("gfx1100", "s_dcache_inv", 0x7C << 57),
    ("gfx900", "s_dcache_wb", 5 << 6),
    ("gfx1100", "v_dual_mov_b32 v2, v4 :: v_dual_mov_b32 v1, v5", 2 << 9),
    ("gfx900", "ds_read_b32 v1, v2", 7 << 40),
    ("gfx942", "ds_write_b32 v1, v2", 7 << 56),
    ("gfx900", "s_barrier", 9),
    ("gfx900", "v_nop", 3 << 17),
    ("gfx900", "v_add_f32_e64 v0, v1, v2", 0x103 << 50),
    ("gfx1030", "buffer_gl0_inv", 0x80 << 56),
    ("gfx900", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 0", 3 << 16),
]


def with_stray_bits(cpu, text, bits):
    clean = isadef.target(cpu).encode(text)
    return (int.from_bytes(clean, "little") | bits).to_bytes(len(clean), "little")


@pytest.mark.parametrize(("cpu", "text", "bits"), CASES)
def test_they_decode_and_keep_their_bytes(cpu, text, bits):
    data = with_stray_bits(cpu, text, bits)
    instruction = isadef.target(cpu).decode(data)
    assert (str(instruction), bytes(instruction)) == (text, data)


def test_a_listing_names_them_and_source_keeps_them(tmp_path):
    cpu, text, bits = CASES[0]
    data = with_stray_bits(cpu, text, 0) + with_stray_bits(cpu, text, bits)
    (path := tmp_path / "code.bin").write_bytes(data)
    listing, records, source = (
        isadef_cli("disasm", "--raw", "--cpu", cpu, path, *flags).stdout
        for flags in ([], ["--json"], ["--source"])
    )
    clean, stray = listing.splitlines()
    assert clean.endswith(text)
    assert stray.endswith(f"{text}  // stray bits {bits:#x}")
    assert [(x["text"], x["stray_bits"]) for x in json.loads(records)] == [(text, 0), (text, bits)]
    assert isadef.target(cpu).assemble(source, verify=False).code == data


@pytest.mark.parametrize(
    ("bits", "expected"), [(1 << 61, 5), (1 << 8, 5), (1 << 61 | 1 << 8, 2**31 + 5)]
)
def test_neg_and_abs_act_on_an_integer_source(bits, expected):
    word = int.from_bytes(with_stray_bits("gfx700", "v_mov_b32_e64 v0, v1", bits), "little")
    m = wave("gfx700", v1=0x80000005)
    m.run(f".quad {word}")
    assert set(m["v0"]) == {expected}
    with pytest.raises(isadef.AssemblyError, match="-v1"):
        isadef.target("gfx700").encode("v_mov_b32_e64 v0, -v1")
