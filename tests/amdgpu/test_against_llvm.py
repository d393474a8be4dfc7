"""Random words of every encoding, held against a live llvm-mc."""

import random
import re

import pytest

import isadef
from isadef.runtime.forms import Forms
from tests.tools import needs, run_tool

pytestmark = needs("llvm-mc")

PROCESSORS = [f"gfx{n}" for n in (600, 700, 803, 900, "90a", 942, 1010, 1030, 1100, 1150)]
# With stray bits, llvm-mc's text for these does not assemble back, so isadef prints a number.
LOSSY = re.compile(r"s_sendmsg|s_delay_alu|s_version|s_waitcnt|ds_swizzle")
# llvm-mc drops the first one's source modifiers, and refuses AGPRs for just this atomic.
ODD = re.compile(r"v_pk_fmac_f16_sdwa|global_atomic_pk_add_f16 a")


def random_instructions(gpu):
    """Legal ones that encode back to the same bytes. With more bits set, few would be legal."""
    draw, forms = random.Random(gpu.name), gpu.cpu.service(Forms)
    for row in forms.rows:
        shape = forms.shape_row(row)
        bits = draw.getrandbits(8 * shape.size) & draw.getrandbits(8 * shape.size) & ~shape.mask
        try:
            found = gpu.decode(
                (row.match | bits).to_bytes(shape.size, "little") + draw.randbytes(4)
            )
            if gpu.encode(str(found)) == bytes(found) and not ODD.match(str(found)):
                yield found
        except (isadef.DecodeError, isadef.AssemblyError):
            continue


@pytest.mark.parametrize("cpu", PROCESSORS)
def test_llvm_mc_gives_the_same_text_and_bytes(cpu):
    ours = [(str(each), bytes(each)) for each in random_instructions(isadef.target(cpu))]
    flags = "-triple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-show-encoding"
    done = run_tool("llvm-mc", *flags, stdin="".join(f"{text}\n" for text, _ in ours), check=False)
    refused = {int(n) - 1 for n in re.findall(r"<stdin>:(\d+):\d+: error", done.stderr)}
    theirs = [
        (" ".join(text.split()), bytes(int(byte, 16) for byte in data.split(",")))
        for text, data in re.findall(r"^(.*); encoding: \[(.*)\]$", done.stdout, re.MULTILINE)
    ]
    assert len(ours) > 500
    assert [ours[at][0] for at in refused] == []
    assert [data for _, data in ours] == [data for _, data in theirs]
    pairs = zip(ours, theirs, strict=True)
    assert [(x, y) for (x, _), (y, _) in pairs if x != y and not LOSSY.match(x)] == []
