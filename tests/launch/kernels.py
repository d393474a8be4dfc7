"""Small kernels in assembly, for tests of what a launch sets up."""

import json

import numpy as np

import isadef

POINTER = {".value_kind": "global_buffer", ".size": 8}


def value(size, type_name="", name=""):
    return {".value_kind": "by_value", ".size": size, ".type_name": type_name, ".name": name}


def hidden(kind, size):
    return {".value_kind": f"hidden_{kind}", ".size": size}


def source(body, args=None, extra="", metadata=None, **settings):
    """A kernel `k`. With `args` it has metadata; `settings` are .amdhsa_ directives."""
    settings = {
        "user_sgpr_kernarg_segment_ptr": 1, "next_free_vgpr": 32, "next_free_sgpr": 48, **settings,
    }  # fmt: skip
    directives = "\n".join(f".amdhsa_{name} {x}" for name, x in settings.items())
    text = f".text\n.globl k\n.p2align 8\n.type k,@function\nk:\n{body}\ns_endpgm\n{extra}\n"
    text += f".rodata\n.p2align 6\n.amdhsa_kernel k\n{directives}\n.end_amdhsa_kernel\n"
    return text if args is None else text + _metadata(args, metadata or {})


def kernel(body, args=None, cpu="gfx900", features="", **options):
    if cpu in ("gfx90a", "gfx942"):
        options["accum_offset"] = 32
    return isadef.target(cpu, features=features).assemble(source(body, args, **options))


def store(registers, pointer="s[0:1]", index="0"):
    """Code that writes registers to row `index` of the first argument, found through `pointer`."""
    lines = [f"v_mov_b32 v{16 + at}, {name}" for at, name in enumerate(registers)]
    lines += [
        f"s_load_dwordx2 s[40:41], {pointer}, 0",
        f"v_mul_lo_u32 v14, {index}, {4 * len(registers)}",
        "s_waitcnt lgkmcnt(0)",
    ]
    lines += [
        f"global_store_dword v14, v{16 + at}, s[40:41] offset:{4 * at}"
        for at in range(len(registers))
    ]
    return "\n".join(lines)


def words(*shape):
    return np.zeros(shape, np.uint32)


def _metadata(args, more):
    placed, offset = [], 0
    for each in args:
        offset += -offset % min(each[".size"], 16)
        placed.append({".offset": offset} | {key: x for key, x in each.items() if x != ""})
        offset += each[".size"]
    entry = {
        ".name": "k", ".symbol": "k.kd", ".args": placed, ".kernarg_segment_size": offset,
        ".kernarg_segment_align": 8, ".group_segment_fixed_size": 0,
        ".private_segment_fixed_size": 0, ".wavefront_size": 64, ".sgpr_count": 48,
        ".vgpr_count": 32, ".max_flat_workgroup_size": 256, **more,
    }  # fmt: skip
    document = json.dumps({"amdhsa.version": [1, 2], "amdhsa.kernels": [entry]})
    return f".amdgpu_metadata\n---\n{document}\n...\n.end_amdgpu_metadata\n"
