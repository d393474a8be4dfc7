"""Short programs on one line, with ' / ' between their statements."""

import isadef


def lines(joined):
    return joined.replace(" / ", "\n") + "\n"


def target(cpu):
    """`gfx1100/64` is that processor in wave64. Clauses are tested apart, so xnack is off."""
    name, _, lanes = cpu.partition("/")
    return isadef.target(name, features="-xnack" + (",+wavefrontsize64" if lanes else ""))


def rules(cpu, joined, family=""):
    found = target(cpu).verify(lines(joined))
    assert not [each for each in found if each.rule.startswith(("syntax", "operand"))], found
    return [each.rule for each in found if each.rule.startswith(family)]


def fixed(cpu, joined):
    return " / ".join(target(cpu).fix(lines(joined)).splitlines())


def kernel(body, vgprs=8, sgprs=8, more=""):
    return lines(
        f".text / .globl k / .p2align 8 / .type k,@function / k: / {body} / .Lend: / "
        f".size k, .Lend-k / .rodata / .p2align 6 / .amdhsa_kernel k / "
        f".amdhsa_next_free_vgpr {vgprs} / .amdhsa_next_free_sgpr {sgprs} / {more} / "
        f".end_amdhsa_kernel"
    )
