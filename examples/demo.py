"""Assemble, verify and run a kernel, then watch the verifier catch a fault. No GPU is needed."""

from pathlib import Path

import numpy as np

import isadef

HERE = Path(__file__).parent


def run_saxpy(gpu: isadef.Target) -> None:
    source = (HERE / "saxpy.s").read_text()
    program = gpu.assemble(source)
    print(f"saxpy.s is {len(program.code)} bytes of {gpu.name} code:")
    for instruction in gpu.disassemble(program.code):
        print(f"  {bytes(instruction).hex(' '):25}{instruction}")
    print(f"The verifier has {len(gpu.verify(source))} findings in it.")

    count = 1000
    xs = np.arange(count, dtype=np.float32)
    ys = np.ones(count, np.float32)
    program.launch("saxpy", count, 64, [ys, xs, np.float32(2), np.uint32(count)])
    np.testing.assert_array_equal(ys, 2 * xs + 1)
    print(f"On {count} work-items it gives {ys[:4]} ... {ys[-1:]}, as NumPy does.")


def catch_the_fault(gpu: isadef.Target) -> None:
    print("\nexec_carry.s passes EXEC as a carry-in:")
    for finding in gpu.verify((HERE / "exec_carry.s").read_text()):
        print(finding)


if __name__ == "__main__":
    gfx900 = isadef.target("gfx900")
    run_saxpy(gfx900)
    catch_the_fault(gfx900)
