"""Kernels that several tests share, since each compilation takes a while."""

import pytest

triton = pytest.importorskip("triton")
tl = pytest.importorskip("triton.language")


@triton.jit(do_not_specialize=["step", "count"], do_not_specialize_on_alignment=["source", "out"])
def gather(source, step, out, count):
    at = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(out + at, tl.load(source + at * step, at < count), at < count)


@triton.jit
def add_one(x, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, tl.load(x + at) + 1)


def line_of(kernel, text):
    """The line of the kernel's file on which the kernel has this text."""
    [offset] = [at for at, line in enumerate(kernel.raw_src) if text in line]
    return kernel.starting_line_number + offset
