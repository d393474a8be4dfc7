"""`sendmsg(message, operation, stream)`, where the message decides what may follow it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NoReturn, TypeVar

from isadef.runtime.expressions import Evaluator, ParseError
from isadef.runtime.operands.names import Symbol, some_of
from isadef.runtime.operands.packed import Composite
from isadef.runtime.operands.wrappers import inside_call
from isadef.runtime.syntax import split_pieces
from isadef.support.diagnostics import suggestion

_OPERATION_AT, _OPERATION_BITS = 4, 3
_STREAM_AT, _STREAM_BITS = 8, 2

_Named = TypeVar("_Named", bound=Symbol)


class Operation(Symbol):
    has_stream: bool


class Message(Symbol):
    operations: tuple[Operation, ...]


class SendMessage(Composite):
    """A message that is given by name is held to its operations; numbers need only fit."""

    function: str
    id_bits: int
    messages: tuple[Message, ...]

    def read(self, text: str, evaluator: Evaluator) -> int | None:
        if (inner := inside_call(text, self.function)) is None:
            return None
        arguments = split_pieces(inner, at_spaces=False)
        if not 1 <= len(arguments) <= 3:
            _refuse(f"expected {self.expected}, not '{text}'")
        name, operation_text, stream_text = [*arguments, "0", "0"][:3]
        number = self._number("a message", name, self.messages, self.id_bits, evaluator)
        message = next((each for each in self.messages if each.text == name), None)
        operations = [
            x for each in ([message] if message else self.messages) for x in each.operations
        ]
        operation = self._number(
            "an operation", operation_text, operations, _OPERATION_BITS, evaluator
        )
        stream = self._number("a stream", stream_text, (), _STREAM_BITS, evaluator)
        if message:
            _check_arguments(message, operation, len(arguments))
        return number | operation << _OPERATION_AT | stream << _STREAM_AT

    def spell(self, code: int) -> str | None:
        number, operation, stream = code % (1 << self.id_bits), 0, 0
        if self.id_bits <= _OPERATION_AT:
            operation = (code >> _OPERATION_AT) % (1 << _OPERATION_BITS)
            stream = (code >> _STREAM_AT) % (1 << _STREAM_BITS)
        if code != number | operation << _OPERATION_AT | stream << _STREAM_AT:
            return None
        arguments: tuple[object, ...] = number, operation, stream
        if message := _with_code(self.messages, number):
            named = _with_code(message.operations, operation)
            if named and named.has_stream:
                arguments = message.text, named.text, stream
            elif named and not stream:
                arguments = message.text, named.text
            elif not (message.operations or operation or stream):
                arguments = (message.text,)
        return f"{self.function}({', '.join(map(str, arguments))})"

    @property
    def expected(self) -> str:
        return f"{self.function}(message[, operation[, stream]]) or {self.raw.expected}"

    def _number(
        self, what: str, text: str, symbols: Sequence[Symbol], bits: int, evaluator: Evaluator
    ) -> int:
        codes = {each.text: each.code for each in symbols}
        if text in codes:
            return codes[text]
        try:
            number = evaluator.integer(text)
        except ParseError:
            _refuse(f"'{text}' is not {what} here on {self.cpu.name}{suggestion(text, codes)}")
        if number >> bits:
            _refuse(f"expected {what} from 0 to {(1 << bits) - 1}, not {number}")
        return number


def _check_arguments(message: Message, operation: int, count: int) -> None:
    if not message.operations:
        if count > 1:
            _refuse(f"{message.text} takes no operation")
        return
    named = _with_code(message.operations, operation)
    if count == 1 or not named:
        _refuse(f"{message.text} needs {some_of(each.text for each in message.operations)}")
    if count == 3 and not named.has_stream:
        _refuse(f"{named.text} takes no stream")


def _with_code(symbols: Sequence[_Named], code: int) -> _Named | None:
    return next((each for each in symbols if each.code == code), None)


def _refuse(message: str) -> NoReturn:
    raise ParseError(message, certain=True) from None
