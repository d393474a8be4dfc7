"""The paths that a hart has often taken from one address, joined into one function.

Within it a register is read once, a loop goes round without returning, and memory is reached by
the page. Any other path leaves it, for the blocks that it was made from.
"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Container, Mapping
from typing import Any

from isadef.execute import integer_code
from isadef.execute.backends import IntegerBackend
from isadef.execute.blocks import BlockBuilder
from isadef.execute.emit import Access, Failure, reachable
from isadef.execute.graph import Value
from isadef.execute.translate import Code
from isadef.runtime.isa import Processor

PAGE = 256
MOST_STEPS = 400
"""Instructions in one function."""
_DEEPEST_BRANCH = 30
_DEEPEST_EXPRESSION = 24

HotPaths = Callable[[list[int], Any, int], tuple[int, int]]
"""From the registers, a Process and a number of steps after which to stop going round, to the next
address and the steps taken."""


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
        self.nodes = reachable([*self.effects, *self.writes.values(), self.target])
        self.reads_clock = any(each.op == "clock" for each in self.nodes)


def join_paths(
    head: int,
    piece_at: Callable[[int], Piece | None],
    taken: Mapping[int, Counter[int]],
    other_heads: Container[int],
) -> HotPaths:
    """`taken` counts where each block has gone. The head must have a piece."""
    writer = _Writer(head, piece_at, taken, other_heads)
    writer.follow(head, {}, (), 0, 2)
    tables = [f"    {name} = w.pages[{key}]" for name, key in writer.tables.items()]
    source = "\n".join(
        ["def run(r, w, most):", *tables, "    n = 0", "    while n < most:", *writer.lines]
    )
    exec(compile(f"{source}\n    return {head}, n", "<hot paths>", "exec"), writer.namespace)
    function: HotPaths = writer.namespace["run"]
    function.__doc__ = source
    return function


class _Writer:
    def __init__(
        self,
        head: int,
        piece_at: Callable[[int], Piece | None],
        taken: Mapping[int, Counter[int]],
        other_heads: Container[int],
    ) -> None:
        self.lines: list[str] = []
        self.tables: dict[str, tuple[str, int, bool]] = {}
        self.namespace: dict[str, Any] = dict(integer_code.NAMESPACE)
        self._head = head
        self._piece_at = piece_at
        self._taken = taken
        self._other_heads = other_heads
        self._room = MOST_STEPS
        self._indent = ""

    def follow(
        self, pc: int, cells: dict[int, str], path: tuple[int, ...], steps: int, depth: int
    ) -> None:
        """`cells` has the name or number for each register that the path has touched."""
        self._indent = "    " * depth
        if path and pc == self._head:
            self._say(f"n += {steps}; continue")
            return
        is_elsewhere = path and (pc in path or pc in self._other_heads or depth > _DEEPEST_BRANCH)
        piece = None if is_elsewhere else self._piece_at(pc)
        if piece is None or piece.length > self._room:
            self._say(f"return {pc:#x}, n + {steps}")
            return
        self._room -= piece.length
        path, steps, target = (*path, pc), steps + piece.length, piece.target
        counts = self._taken.get(pc, Counter())
        if target.op == "select" and all(each.bits is not None for each in target.args[1:]):
            test = self._block(piece, cells, target.args[0])
            arms = [each.bits or 0 for each in target.args[1:]]
            # The likelier arm comes first, as the room may run out.
            if counts[arms[0]] < counts[arms[1]]:
                test, arms = f"not {test}", arms[::-1]
            self._say(f"if {test}:")
            self.follow(arms[0], dict(cells), path, steps, depth + 1)
            self.follow(arms[1], cells, path, steps, depth)
        elif target.bits is not None:
            self._block(piece, cells, target)
            self.follow(target.bits, cells, path, steps, depth)
        else:
            name = self._named(self._block(piece, cells, target))
            for address, _ in counts.most_common(3):
                self._say(f"if {name} == {address:#x}:")
                self.follow(address, dict(cells), path, steps, depth + 1)
                self._indent = "    " * depth
            self._say(f"return {name}, n + {steps}")

    def _block(self, piece: Piece, cells: dict[int, str], result: Value) -> str:
        """Write its statements, and give an expression for one of its values."""
        roots = [*piece.effects, *piece.writes.values()]
        nodes, kept = reachable([*roots, result]), {each.key for each in roots}
        uses = Counter(each.key for value in nodes for each in value.args) + Counter([result.key])
        texts: dict[object, str] = {}

        def text_of(value: Value) -> str:
            return texts[value.key] if value.graph else hex(value.detail)

        for value in nodes:
            args = [text_of(each) for each in value.args]
            if value.op == "cell":
                if value.detail not in cells:
                    cells[value.detail] = self._named(f"r[{value.detail}]")
                text = cells[value.detail]
            elif isinstance(value.detail, Access | Failure):
                text = self._effect(value, args, piece.cpu)
            elif value.op == "element":
                is_bare = not args[0].startswith("v")
                text = args[0] if is_bare else f"{args[0]}[{value.detail}]"
            else:
                text = _expression(value, args)
            is_long = text.count("(") > _DEEPEST_EXPRESSION
            is_shared = uses[value.key] > 1 or value.key in kept or is_long
            texts[value.key] = self._named(text) if is_shared else text
        for cell, value in piece.writes.items():
            cells[cell] = text_of(value)
            self._say(f"r[{cell}] = {cells[cell]}")
        return text_of(result)

    def _effect(self, value: Value, args: list[str], cpu: Processor) -> str:
        """Gives the name of its result, which starts with v if that is a list."""
        access, name = value.detail, f"t{len(self.lines)}"
        self.namespace[site := f"k{len(self.namespace)}"] = access
        size = access.element.bits // 8 if value.op in ("load", "store") else 0
        is_native = size == 1 or cpu.conventions.byte_order == sys.byteorder
        if not (size and is_native and access.length == 1 and value.args[0].bits == 1):
            name = f"v{name}" if value.op == "load" else name
            self._say(f"{name} = w.{value.op}({', '.join([site, *args])})")
            return name
        address, *stored = map(self._named, args[1:])
        key, name = (access.space, size, bool(stored)), f"t{len(self.lines)}"
        table = next((x for x, y in self.tables.items() if y == key), f"p{len(self.tables)}")
        self.tables[table] = key
        # The key keeps the bits that misalign an address, so that no page is found for it.
        within = f"{address} & {PAGE - 1}"
        within = f"({within}) >> {size.bit_length() - 1}" if size > 1 else within
        place = f"{table}[{address} & {~(PAGE - size)}][{within}]"
        if stored:
            self._say(f"try: {place} = {stored[0]}")
            self._say(f"except KeyError: w.store_anew({site}, {address}, {stored[0]})")
        else:
            self._say(f"try: {name} = {place}")
            self._say(f"except KeyError: {name} = w.load_anew({site}, {address})")
        return name

    def _named(self, text: str) -> str:
        if text.isalnum():
            return text
        name = f"t{len(self.lines)}"
        self._say(f"{name} = {text}")
        return name

    def _say(self, line: str) -> None:
        self.lines.append(self._indent + line)


def _expression(value: Value, args: list[str]) -> str:
    of = value.type
    if value.op == "add" and of.is_integer and (value.args[1].bits or 0) > of.ones >> 1:
        # Python is quicker with a small number than with its two's complement.
        return f"({args[0]} - {-(value.args[1].bits or 0) & of.ones} & {of.ones:#x})"
    return IntegerBackend().expression(value, args, 0, repr)
