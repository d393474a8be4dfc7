"""Valid instructions of any target, and round-trip checks, for use in your own tests.

@given(isadef.testing.instructions(cpu))
def test_round_trip(instruction):
    isadef.testing.check_round_trip(cpu, instruction)
"""

from __future__ import annotations

from collections.abc import Iterator
from random import Random
from typing import TYPE_CHECKING

from isadef._target import Target
from isadef.runtime.encoder import Encoder
from isadef.runtime.instruction import Instruction
from isadef.runtime.sampling import Samplers
from isadef.support.diagnostics import Error, TargetError, suggestion

if TYPE_CHECKING:
    from hypothesis.strategies import DrawFn, SearchStrategy

    from isadef.runtime.forms import Encoding

__all__ = ["check_disassembly", "check_round_trip", "instructions", "samples"]


def instructions(target: Target, *names: str) -> SearchStrategy[Instruction]:
    """A hypothesis strategy for instructions that keep every operand rule.

    `names` narrows it to some opcodes or mnemonics.
    """
    try:
        from hypothesis import assume, strategies
    except ImportError:
        raise Error("strategies need hypothesis: pip install hypothesis") from None
    forms, samplers = _forms(target, names), target.cpu.service(Samplers)

    @strategies.composite
    def valid(draw: DrawFn) -> Instruction:
        sampler = samplers[forms[draw(strategies.integers(0, len(forms) - 1))]]
        instruction = sampler.draw(lambda count: draw(strategies.integers(0, count - 1)))
        assume(instruction is not None)
        assert instruction
        return instruction

    return valid()


def samples(target: Target, *names: str, each: int = 1, seed: int = 0) -> Iterator[Instruction]:
    """Such instructions without hypothesis: `each` for every encoding."""
    random, samplers = Random(seed), target.cpu.service(Samplers)
    drawn = (samplers[x].draw(random.randrange) for x in _forms(target, names) for _ in range(each))
    return filter(None, drawn)


def check_round_trip(target: Target, instruction: Instruction) -> None:
    """Raises AssertionError unless its bytes decode to its text, and that encodes to its bytes.

    The text may also encode to fewer bytes that decode to it. No Shorter form is tried.
    """
    text, data = str(instruction), bytes(instruction)
    try:
        decoded, encoded = target.decode(data), target.cpu.service(Encoder).encode(text).data
        is_shorter = len(encoded) < len(data) and str(target.decode(encoded)) == text
    except Error as error:
        raise AssertionError(f"'{text}' ({data.hex()}) is refused: {error}") from None
    if (str(decoded), bytes(decoded)) != (text, data):
        raise AssertionError(f"'{text}' is {data.hex()}, which decodes as '{decoded}'")
    if encoded != data and not is_shorter:
        raise AssertionError(f"{data.hex()} is '{text}', which encodes as {encoded.hex()}")


def check_disassembly(target: Target, data: bytes) -> None:
    """Raises AssertionError unless any bytes, as `isadef disasm --source`, assemble back."""
    from isadef.disasm.source import RecoveredSource
    from isadef.objects.images import bare_code

    source = "\n".join(RecoveredSource(target.cpu, bare_code(target.cpu, data)).bare_code())
    try:
        again = target.assemble(source, verify=False).code
    except Error as error:
        raise AssertionError(f"the disassembly of {data.hex()} is refused: {error}") from None
    if again != data:
        raise AssertionError(f"{data.hex()} comes back as {again.hex()}, from:\n{source}")


def _forms(target: Target, names: tuple[str, ...]) -> list[Encoding]:
    if not isinstance(target, Target):
        raise TargetError(f"expected what isadef.target() gives, not {target!r}")
    samplers = target.cpu.service(Samplers)
    known = {name for form in samplers.forms for name in _names_of(form)} if names else set()
    for name in names:
        if name not in known:
            hint = suggestion(str(name), known)
            raise TargetError(f"{target.name} has no opcode or mnemonic {name!r}{hint}")
    return [x for x in samplers.forms if not names or not _names_of(x).isdisjoint(names)]


def _names_of(form: Encoding) -> set[str]:
    return {form.opcode.name, form.mnemonic, *form.spellings}
