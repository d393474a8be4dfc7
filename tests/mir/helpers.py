import re
import textwrap

import isadef
from isadef import mir
from tests.tools import run_tool

EXEC = "implicit $exec"


def function_text(body, header=""):
    body = textwrap.dedent(body).strip()
    body = body if body.startswith("bb.") else f"bb.0:\n{body}"
    return f"---\nname: f\n{header}body: |\n{textwrap.indent(body, '  ')}\n...\n"


def module(body, cpu="gfx900", header="", features=""):
    return mir.parse(function_text(body, header), isadef.target(cpu, features=features))


def code(text):
    """The instructions, without the implicit EXEC that most have."""
    lines = [line.strip() for line in str(text).rpartition("\nbody:")[2].splitlines()[1:]]
    kept = [x for x in lines if x and not x.startswith(("successors", "liveins", "...", "bb.0:"))]
    return [line.removesuffix(f", {EXEC}") for line in kept]


def after(name, body, cpu="gfx900", header="", features="", check=True):
    parsed = module(body, cpu, header, features)
    parsed.run_passes(name, verify=True, check=check)
    return code(parsed)


def opcodes(lines):
    return [match[0] for line in lines if (match := re.search(r"\b[A-Z]\w+", line))]


def llc(text, cpu, *flags):
    """llc prints a wave32 implicit VCC as $vcc_lo, and reads it back only as $vcc."""
    text = re.sub(r"(implicit(?:-def)? (?:dead |killed |undef )*)\$vcc_lo", r"\1$vcc", text)
    fixed = ["-x=mir", "-mtriple=amdgcn", f"-mcpu={cpu}", "-verify-machineinstrs", "-o", "-"]
    return run_tool("llc", *fixed, *flags, stdin=text).stdout
