"""Writes LLVM IR as text. llvmlite's own builder takes longer than LLVM does to compile it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

_SELF = "@<self>"


def vector(element: str, count: int) -> str:
    return f"<{count} x {element}>" if count > 1 else element


def shape_of(of: str) -> tuple[str, int]:
    """A type's element and their count."""
    count, _, element = of.strip("<>").rpartition(" x ")
    return element, int(count or 1)


def like(of: str, element: str) -> str:
    """A type of the same shape, with another element."""
    return vector(element, shape_of(of)[1])


class Definition(NamedTuple):
    """A finished function. It is named by a digest of its text, so equal ones are compiled once."""

    name: str
    text: str
    declaration: str
    result: str
    callees: tuple[Definition, ...]
    is_optimized: bool


def _binary(instruction: str) -> Callable[[Ssa, Ssa | int], Ssa]:
    return lambda a, b: a.function.binary(instruction, a, b)


def _comparison(predicate: str) -> Callable[[Ssa, Ssa | int], Ssa]:
    return lambda a, b: a.function.compare(f"icmp {predicate}", a, b)


class Ssa:
    """A value in a function. Operators treat it as unsigned, and add bytes to a pointer."""

    __slots__ = ("function", "name", "type")

    def __init__(self, function: Function, of: str, name: str) -> None:
        self.function = function
        self.type = of
        self.name = name

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def __add__(self, other: Ssa | int) -> Ssa:
        if self.type != "ptr":
            return self.function.binary("add", self, other)
        if isinstance(other, Ssa):
            text = f"getelementptr i8, {self}, {other}"
            return self.function.emit(like(other.type, "ptr"), text)
        return (
            self.function.emit("ptr", f"getelementptr i8, {self}, i64 {other}") if other else self
        )

    __sub__, __mul__, __mod__ = _binary("sub"), _binary("mul"), _binary("urem")
    __and__, __or__, __xor__ = _binary("and"), _binary("or"), _binary("xor")
    __lshift__, __rshift__ = _binary("shl"), _binary("lshr")
    __lt__, __le__ = _comparison("ult"), _comparison("ule")
    __gt__, __ge__ = _comparison("ugt"), _comparison("uge")
    eq, ne, is_below = _comparison("eq"), _comparison("ne"), _comparison("slt")

    def __invert__(self) -> Ssa:
        return self ^ -1

    def cast(self, instruction: str, of: str) -> Ssa:
        return self if of == self.type else self.function.emit(of, f"{instruction} {self} to {of}")

    def resized(self, bits: int) -> Ssa:
        """Truncated, or extended with zeros."""
        is_narrower = bits < int(shape_of(self.type)[0][1:])
        return self.cast("trunc" if is_narrower else "zext", like(self.type, f"i{bits}"))

    def load(self, of: str, is_volatile: bool = False) -> Ssa:
        instruction = "load volatile" if is_volatile else "load"
        return self.function.emit(of, f"{instruction} {of}, {self}, align 1")

    def store(self, value: Ssa, is_volatile: bool = False) -> None:
        instruction = "store volatile" if is_volatile else "store"
        self.function.write(f"{instruction} {value}, {self}, align 1")

    def splat(self, count: int) -> Ssa:
        if count == 1:
            return self
        single = f"<1 x {self.type}>"
        return self.cast("bitcast", single).shuffled([0] * count)

    def shuffled(self, indices: Sequence[int], other: Ssa | None = None) -> Ssa:
        """Elements by index. Those of `other` are numbered after its own."""
        order = self.function.elements("i32", indices)
        text = f"shufflevector {self}, {other or f'{self.type} poison'}, {order}"
        return self.function.emit(vector(shape_of(self.type)[0], len(indices)), text)

    def element(self, index: int) -> Ssa:
        return self.function.emit(shape_of(self.type)[0], f"extractelement {self}, i32 {index}")

    def packed(self) -> Ssa:
        """A vector of bools as an integer."""
        return self.cast("bitcast", f"i{shape_of(self.type)[1]}")


class Record:
    """A ctypes structure of words at a pointer. `record["x"]` loads a field, and stores to it."""

    def __init__(self, pointer: Ssa, structure: Any) -> None:
        self.pointer = pointer
        self._structure = structure

    def address(self, field: str) -> Ssa:
        offset: int = getattr(self._structure, field).offset
        return self.pointer + offset

    def __getitem__(self, field: str) -> Ssa:
        return self.address(field).load("i64")

    def __setitem__(self, field: str, value: Ssa | int) -> None:
        self.address(field).store(self.pointer.function.coerced(value, "i64"))

    def follow(self, field: str) -> Ssa:
        """A field that holds a pointer."""
        return self.address(field).load("ptr")


class Variable:
    """A stack slot, which the optimizer turns into SSA values."""

    def __init__(self, initial: Ssa) -> None:
        self._type = initial.type
        self._slot = initial.function.allocate(initial.type)
        self.set(initial)

    def get(self) -> Ssa:
        return self._slot.load(self._type)

    def set(self, value: Ssa) -> None:
        self._slot.store(value)


class Function:
    def __init__(self, purpose: str, result: str, parameters: Sequence[str]) -> None:
        self.parameters = [Ssa(self, of, f"%p{n}") for n, of in enumerate(parameters)]
        self.label = "start"
        """Of the block that is being written."""
        self._purpose = purpose
        self._result = result
        self._lines = ["start:"]
        self._allocations: list[str] = []
        self._callees: dict[str, Definition] = {}
        self._count = 0
        self._is_terminated = False

    def finish(self, is_optimized: bool) -> Definition:
        if not self._is_terminated:
            self.write("unreachable")
        parameters = ", ".join(map(str, self.parameters))
        head = f"define {self._result} {_SELF}({parameters}) nounwind {{"
        text = "\n".join([head, "entry:", *self._allocations, "br label %start", *self._lines, "}"])
        digest = hashlib.sha256(f"{is_optimized} {text}".encode()).hexdigest()[:24]
        name = f"{self._purpose}_{digest}"
        declaration = f"declare {self._result} @{name}({parameters}) nounwind"
        text, callees = text.replace(_SELF, f"@{name}", 1), tuple(self._callees.values())
        return Definition(name, text, declaration, self._result, callees, is_optimized)

    # Values

    def write(self, line: str) -> None:
        self._lines.append(line)

    def emit(self, of: str, text: str) -> Ssa:
        self._count += 1
        self._lines.append(f"%v{self._count} = {text}")
        return Ssa(self, of, f"%v{self._count}")

    def constant(self, of: str, number: int) -> Ssa:
        if of == "ptr":
            return Ssa(self, of, "null")
        is_vector = of[0] == "<"
        return Ssa(
            self, of, f"splat ({shape_of(of)[0]} {number:d})" if is_vector else f"{number:d}"
        )

    def coerced(self, value: Ssa | int, of: str) -> Ssa:
        return value if isinstance(value, Ssa) else self.constant(of, value)

    def elements(self, element: str, numbers: Sequence[int]) -> Ssa:
        listed = ", ".join(f"{element} {each}" for each in numbers)
        return Ssa(self, f"<{len(numbers)} x {element}>", f"<{listed}>")

    def allocate(self, of: str, alignment: int = 8) -> Ssa:
        self._count += 1
        self._allocations.append(f"%v{self._count} = alloca {of}, align {alignment}")
        return Ssa(self, "ptr", f"%v{self._count}")

    def binary(self, instruction: str, a: Ssa, b: Ssa | int) -> Ssa:
        return self.emit(a.type, f"{instruction} {a}, {self.coerced(b, a.type).name}")

    def compare(self, instruction: str, a: Ssa, b: Ssa | int) -> Ssa:
        return self.emit(like(a.type, "i1"), f"{instruction} {a}, {self.coerced(b, a.type).name}")

    def select(self, condition: Ssa, a: Ssa, b: Ssa | int) -> Ssa:
        return self.emit(a.type, f"select {condition}, {a}, {self.coerced(b, a.type)}")

    def call(self, callee: Definition, *args: Ssa) -> Ssa:
        self._callees[callee.name] = callee
        return self.call_address(callee.result, f"@{callee.name}", *args)

    def call_address(self, result: str, callee: str, *args: Ssa) -> Ssa:
        return self.emit(result, f"call {result} {callee}({', '.join(map(str, args))})")

    def intrinsic(self, name: str, result: str, *args: Ssa) -> Ssa:
        return self.call_address(result, f"@llvm.{name}", *args)

    def copy(self, to: Ssa, source: Ssa, size: Ssa | int) -> None:
        self.write(f"call void @llvm.memcpy({to}, {source}, {self.coerced(size, 'i64')}, i1 0)")

    def fill(self, to: Ssa, byte: Ssa, size: Ssa) -> None:
        self.write(f"call void @llvm.memset({to}, {byte}, {size}, i1 0)")

    # Control flow

    def new_label(self) -> str:
        self._count += 1
        return f"b{self._count}"

    def begin(self, label: str) -> None:
        """Start a block. The last one falls through to it, unless that has ended."""
        if not self._is_terminated:
            self.jump(label)
        self.write(f"{label}:")
        self.label, self._is_terminated = label, False

    def terminate(self, line: str) -> None:
        self.write(line)
        self._is_terminated = True

    def jump(self, label: str) -> None:
        self.terminate(f"br label %{label}")

    def branch(self, condition: Ssa, then: str, otherwise: str) -> None:
        self.terminate(f"br {condition}, label %{then}, label %{otherwise}")

    def leave_if(self, condition: Ssa, label: str) -> None:
        """A branch that is seldom taken."""
        rest, weights = self.new_label(), '!prof !{!"branch_weights", i32 1, i32 1000}'
        self.terminate(f"br {condition}, label %{label}, label %{rest}, {weights}")
        self.begin(rest)

    def ret(self, value: Ssa | int) -> None:
        self.terminate(f"ret {self.coerced(value, self._result)}")

    @contextmanager
    def when(self, condition: Ssa, is_rare: bool = False) -> Iterator[None]:
        then, rest = self.new_label(), self.new_label()
        if is_rare:
            self.leave_if(condition, then)
            self.jump(rest)
        else:
            self.branch(condition, then, rest)
        self.begin(then)
        yield
        self.begin(rest)

    @contextmanager
    def counting(self, stop: Ssa | int, step: int = 1) -> Iterator[Ssa]:
        """A loop from 0, which runs at least once."""
        top, done, counter = self.new_label(), self.new_label(), Variable(self.constant("i64", 0))
        self.begin(top)
        index = counter.get()
        yield index
        counter.set(following := index + step)
        self.branch(following < stop, top, done)
        self.begin(done)

    @contextmanager
    def each_bit(self, mask: Ssa) -> Iterator[Ssa]:
        """A loop over the places of the set bits, lowest first."""
        top, left = self.new_label(), Variable(mask)
        self.begin(top)
        with self.when((bits := left.get()).ne(0)):
            left.set(bits & bits - 1)
            yield self.intrinsic("cttz", bits.type, bits, self.constant("i1", 1)).resized(64)
            self.jump(top)
