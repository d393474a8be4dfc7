"""The paths that a hart has often taken from one address, joined into one function.

Within it a register is read and written once, a loop goes round without returning, and memory is
reached by the page. Any other path leaves it, for the blocks that it was made from.
"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from isadef.execute import integer_code
from isadef.execute.backends import IntegerBackend
from isadef.execute.blocks import BlockBuilder
from isadef.execute.emit import Access, Failure, reachable
from isadef.execute.graph import Value
from isadef.execute.translate import Code
from isadef.runtime.declarations import Conventions
from isadef.runtime.isa import Processor

PAGE = 256
MOST_STEPS = 400
"""Instructions in one function. It is more than any one block has."""
_DEEPEST_BRANCH = 30
_DEEPEST_EXPRESSION = 24
_WRAPPING = {"add": "+", "sub": "-", "mul": "*", "shl": "<<"}

HotPaths = Callable[[list[int], Any, int], tuple[int, int]]
"""From the registers, a Process and a number of steps after which to stop going round, to the next
address and the steps taken. If it faults, the registers are out of date."""


class Piece(BlockBuilder):
    """A block's graph, built again."""

    def __init__(self, cpu: Processor, code: Code, pc: int, length: int) -> None:
        super().__init__(cpu, lambda cell: 0)
        for _ in range(length):
            instruction = code.instruction_at(pc)
            assert instruction
            self.add(instruction, pc)
            pc = self.successor or 0
        self.writes = {x: y for x, y in self._writes.items() if (y.op, y.detail) != ("cell", x)}
        self.effects, self.target = self._effects, self._next
        nodes = reachable([*self.effects, *self.writes.values(), self.target])
        self.reads_clock = any(each.op == "clock" for each in nodes)


class _Path(NamedTuple):
    blocks: list[int]
    steps: list[int]
    written: dict[int, str]
    """The name or the number that each changed register now has."""
    names: dict[str, str]
    """For each expression that has been worked out."""

    def fork(self) -> _Path:
        return _Path([*self.blocks], [*self.steps], dict(self.written), dict(self.names))


class _Text(NamedTuple):
    exact: str
    loose: str
    """Right only in the bits of its type, which saves masking it."""


def join_paths(
    head: int, piece_at: Callable[[int], Piece | None], taken: Mapping[int, Counter[int]]
) -> HotPaths:
    """`taken` counts where each block has gone. The head must have a piece."""
    writer = _Writer(head, piece_at, taken)
    writer.follow(head, _Path([], [], {}, {}), 2)
    tables = [f"    {name} = w.pages[{key}]" for key, name in writer.tables.items()]
    start = ["def run(r, w, most):", *tables, "    n = 0", "    while n < most:"]
    source = "\n".join([*start, *writer.lines, f"    return {head}, n"])
    exec(compile(source, "<hot paths>", "exec"), writer.namespace)
    function: HotPaths = writer.namespace["run"]
    function.__doc__ = source
    return function


class _Writer:
    def __init__(
        self, head: int, piece_at: Callable[[int], Piece | None], taken: Mapping[int, Counter[int]]
    ) -> None:
        self.lines: list[str] = []
        self.tables: dict[tuple[str, int, bool], str] = {}
        self.namespace: dict[str, Any] = dict(integer_code.NAMESPACE)
        self._head = head
        self._piece_at = piece_at
        self._taken = taken
        self._room = MOST_STEPS
        self._depth = 0

    def follow(self, pc: int | None, path: _Path, depth: int) -> None:
        while pc is not None:
            self._depth = depth
            piece = None if pc in path.blocks or depth > _DEEPEST_BRANCH else self._piece_at(pc)
            if piece is None or piece.length > self._room:
                self._leave(hex(pc), path)
                return
            self._room -= piece.length
            path.blocks.append(pc)
            path.steps.append(piece.length)
            pc = self._branch(piece, self._taken.get(pc, Counter()), path, depth)

    def _branch(self, piece: Piece, counts: Counter[int], path: _Path, depth: int) -> int | None:
        """Write a block, and the paths that branch off it. Returns where this one goes on."""
        target = piece.target
        if target.op == "select" and all(each.bits is not None for each in target.args[1:]):
            test = self._block(piece, path, target.args[0])
            first, second = (each.bits or 0 for each in target.args[1:])
            # The likelier arm comes first, as the room may run out.
            if counts[first] < counts[second]:
                test, first, second = f"not {test}", second, first
            self._say(f"if {test}:")
            self.follow(first, path.fork(), depth + 1)
            return second
        name = self._named(self._block(piece, path, target), path)
        if target.bits is None:
            for address, _ in counts.most_common(3):
                self._say(f"if {name} == {address:#x}:")
                self.follow(address, path.fork(), depth + 1)
                self._depth = depth
            self._leave(name, path)
        return target.bits

    def _leave(self, target: str, path: _Path) -> None:
        for cell, name in path.written.items():
            self._say(f"r[{cell}] = {name}")
        steps = sum(path.steps)
        is_loop = target == hex(self._head)
        self._say(f"n += {steps}; continue" if is_loop else f"return {target}, n + {steps}")

    def _block(self, piece: Piece, path: _Path, result: Value) -> str:
        """Write its statements, and give an expression for one of its values."""
        roots = [*piece.effects, *piece.writes.values()]
        nodes, kept = reachable([*roots, result]), {each.key for each in roots}
        uses = Counter([result.key, *(each.key for value in nodes for each in value.args)])
        texts: dict[object, _Text] = {}

        def text_of(value: Value) -> _Text:
            return texts[value.key] if value.graph else _Text(*[hex(value.detail)] * 2)

        for value in nodes:
            args, loose = [text_of(each) for each in value.args], ""
            if value.op == "cell":
                text = path.written.get(value.detail) or self._named(f"r[{value.detail}]", path)
            elif isinstance(value.detail, Access | Failure):
                text = self._effect(value, args, path, piece.cpu.conventions)
            elif value.op == "element":
                text = args[0].exact + f"[{value.detail}]" * args[0].exact.startswith("list")
            else:
                text, loose = self._expression(value, args, path)
            if uses[value.key] > 1 or value.key in kept or text.count("(") > _DEEPEST_EXPRESSION:
                text, loose = self._named(text, path), ""
            texts[value.key] = _Text(text, loose or text)
        path.written.update((cell, text_of(value).exact) for cell, value in piece.writes.items())
        return text_of(result).exact

    def _expression(self, value: Value, args: list[_Text], path: _Path) -> _Text:
        op, of, source = value.op, value.type, value.args[0].type
        if of.is_integer and source.is_integer:
            if op in _WRAPPING:
                right, number = args[1].exact if op == "shl" else args[1].loose, value.args[1].bits
                # Python is quicker with a small negative number than with its two's complement.
                right = str(number - of.ones - 1) if number and number > of.ones >> 1 else right
                loose = f"({args[0].loose} {_WRAPPING[op]} {right})"
                return _Text(f"({loose} & {of.ones:#x})", loose)
            if op == "view":
                return args[0]
            if op == "convert" and of.bits <= source.bits:
                return _Text(f"({args[0].loose} & {of.ones:#x})", args[0].loose)
            if op == "convert" and source.is_signed:
                x, top = self._named(args[0].exact, path), of.ones - source.ones
                return _Text(f"({x} if {x} < {source.sign:#x} else {x} + {top:#x})", "")
            if op == "mulhi" and not source.is_signed:
                return _Text(f"({args[0].exact} * {args[1].exact} >> {of.bits})", "")
        return _Text(IntegerBackend().expression(value, [x.exact for x in args], 0, repr), "")

    def _effect(
        self, value: Value, args: list[_Text], path: _Path, conventions: Conventions
    ) -> str:
        """Returns the name of its result, which says so if that is a list."""
        access = value.detail
        self.namespace[site := f"k{len(self.namespace)}"] = access
        size = access.element.bits // 8 if value.op in ("load", "store") else 0
        is_native = size == 1 or conventions.byte_order == sys.byteorder
        if not (size and is_native and access.length == 1 and value.args[0].bits == 1):
            name = f"{'list' if value.op == 'load' else 't'}{len(self.lines)}"
            self._say(f"{name} = w.{value.op}({', '.join([site, *(x.exact for x in args)])})")
            return name
        # An address that is not masked yet, or not aligned, is in no page.
        is_wide = value.args[1].type.bits >= conventions.address_bits
        address = self._named(args[1].loose if is_wide else args[1].exact, path)
        stores = value.op == "store"
        table = self.tables.setdefault((access.space, size, stores), f"p{len(self.tables)}")
        within = f"{address} & {PAGE - 1}"
        within = f"({within}) >> {size.bit_length() - 1}" if size > 1 else within
        page = f"{address} & {~(PAGE - size)}"
        place = f"{table}[{self._named(page, path)}][{self._named(within, path)}]"
        stored = self._named(args[2].exact, path) if stores else ""
        name, anew = f"t{len(self.lines)}", f"{site}, {address} & {value.args[1].type.ones:#x}"
        if stores:
            self._say(f"try: {place} = {stored}")
            self._say(f"except KeyError: w.store_anew({anew}, {stored})")
        else:
            self._say(f"try: {name} = {place}")
            self._say(f"except KeyError: {name} = w.load_anew({anew})")
        return name

    def _named(self, text: str, path: _Path) -> str:
        if text.isalnum():
            return text
        if text not in path.names:
            path.names[text] = f"t{len(self.lines)}"
            self._say(f"{path.names[text]} = {text}")
        return path.names[text]

    def _say(self, line: str) -> None:
        self.lines.append("    " * self._depth + line)
