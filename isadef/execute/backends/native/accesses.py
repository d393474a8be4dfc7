"""The helpers through which native code reaches memory. No other code makes a guest's address into
the host's, apart from a scalar access's check of its window.

Each returns false, or null, where it cannot do the job. Its caller then bails out.
"""

from __future__ import annotations

import ctypes
from functools import cache
from typing import NamedTuple

from isadef.execute.backends.native.emitter import (
    Definition,
    Function,
    Record,
    Ssa,
    Variable,
    vector,
)
from isadef.execute.backends.native.state import WORD, Context, Window

WAVE_PARAMETERS = ("ptr", "ptr", "i64", "ptr", "ptr", "i64")
"""The context, the window, the three parts of the address, and the mask of lanes."""


def is_within(window: Record, offset: Ssa, size: Ssa | int) -> Ssa:
    room = window["size"]
    return (offset < room) & (room - offset >= size)


@cache
def locate() -> Definition:
    """(context, window, lane, address, size, is a store) to the host's address.

    A window on the device's memory moves to the region that is found.
    """
    f = Function("locate", "ptr", ["ptr", "ptr", "i64", "i64", "i64", "i1"])
    context, window = Record(f.parameters[0], Context), Record(f.parameters[1], Window)
    lane, address, size, is_store = f.parameters[2:]
    with f.when(is_within(window, offset := address - window["start"], size)):
        f.ret(window.follow("host") + (offset + lane * window["lane_stride"]))
    with f.when(window["is_own"].ne(0) | context["region_count"].eq(0)):
        f.ret(0)

    def region_at(index: Ssa) -> Record:
        return Record(context.follow("regions") + index * ctypes.sizeof(Window), Window)

    low, high = Variable(f.constant("i64", 0)), Variable(context["region_count"])
    f.begin(bisect := f.new_label())
    with f.when(high.get() - low.get() > 1):
        middle = low.get() + high.get() >> 1
        is_past = region_at(middle)["start"] > address
        low.set(f.select(is_past, low.get(), middle))
        high.set(f.select(is_past, middle, high.get()))
        f.jump(bisect)
    region = region_at(low.get())
    with f.when(~is_within(region, offset := address - region["start"], size)):
        f.ret(0)
    with f.when(is_store & region["is_open"].eq(0)):
        context["denied_region"] = low.get() + 1
        f.ret(0)
    for name in ("start", "size", "host", "shadow"):
        window[name] = region[name]
    f.ret(region.follow("host") + offset)
    return f.finish(True)


def lane_address(f: Function, lane: Ssa) -> Ssa:
    """In a function whose parameters start with WAVE_PARAMETERS."""
    base, low, high = f.parameters[2:5]
    words = [(each + lane * 4).load("i32").resized(64) for each in (low, high)]
    return base + (words[0] | words[1] << 32)


@cache
def resolve() -> Definition:
    """For an atomic: (..., size, array) fills the array with the host's address for each lane.

    That is null beyond the end of an unchecked space.
    """
    f = Function("resolve", "i1", [*WAVE_PARAMETERS, "i64", "ptr"])
    context, window, *_, mask, size, pointers = f.parameters
    with f.each_bit(mask) as lane:
        address = lane_address(f, lane)
        place = f.call(locate(), context, window, lane, address, size, f.constant("i1", 1))
        is_misaligned = (place.cast("ptrtoint", "i64") & size - 1).ne(0)
        with f.when(is_misaligned | place.eq(0) & Record(window, Window)["is_unchecked"].eq(0)):
            f.ret(0)
        (pointers + lane * WORD).store(place)
    f.ret(1)
    return f.finish(True)


@cache
def _lane_by_lane() -> Definition:
    """Any access: (..., element size, length, is a store, an array of the elements' arrays)."""
    f = Function("lane_by_lane", "i1", [*WAVE_PARAMETERS, "i64", "i64", "i1", "ptr"])
    context, window, *_, mask, size, length, is_store, arrays = f.parameters
    is_unchecked = Record(window, Window)["is_unchecked"].ne(0)
    # An unchecked space is checked for each element, and any other for the access as a whole.
    reach = f.select(is_unchecked, size, size * length)
    with f.each_bit(mask) as lane:
        address = lane_address(f, lane)
        with f.counting(length) as n:
            checked = f.select(is_unchecked, n * size, 0)
            place = f.call(locate(), context, window, lane, address + checked, reach, is_store)
            held = (arrays + n * WORD).load("ptr") + lane * size
            with f.when(place.eq(0) & ~is_unchecked):
                f.ret(0)
            with f.when(place.eq(0) & ~is_store):
                f.fill(held, f.constant("i8", 0), size)
            with f.when(place.ne(0)):
                place = place + (n * size - checked)
                f.copy(f.select(is_store, place, held), f.select(is_store, held, place), size)
    f.ret(1)
    return f.finish(True)


def shared_helpers() -> list[Definition]:
    """Those that nearly every program needs."""
    return [locate(), _lane_by_lane()]


class Transfer(NamedTuple):
    """A kind of load or store by all lanes."""

    is_store: bool
    element_size: int
    length: int
    is_private: bool
    lanes: int
    chunk: int

    @property
    def size(self) -> int:
        return self.element_size * self.length


@cache
def transfer(kind: Transfer, is_optimized: bool) -> Definition:
    """(..., an array for each element). It is quick while all lanes stay within one window."""
    f = Function("transfer", "i1", [*WAVE_PARAMETERS, *["ptr"] * kind.length])
    context, pointer, base, low, high, mask, *arrays = f.parameters
    window, slow, chunk = Record(pointer, Window), f.new_label(), kind.chunk
    with f.when(mask.eq(0)):
        f.ret(1)
    lane = f.intrinsic("cttz", "i64", mask, f.constant("i1", 1))
    address, size = lane_address(f, lane), f.constant("i64", kind.size)
    is_store = f.constant("i1", kind.is_store)
    with f.when(~is_within(window, address - window["start"], size), is_rare=True):
        f.call(locate(), context, pointer, lane, address, size, is_store)
    f.leave_if(window["size"] < size, slow)

    # Offsets are worked out in 32 bits. One that does not fit takes the slow path.
    origin, words = window["start"] - base, vector("i32", chunk)
    origin_low, origin_high = (x.resized(32).splat(chunk) for x in (origin, origin >> 32))
    last = f.intrinsic("umin", "i64", window["size"] - size, f.constant("i64", 2**31 - 1))
    last, host = last.resized(32).splat(chunk), window.follow("host")
    with (
        f.counting(kind.lanes, chunk) as first,
        f.when((on := (mask >> first).resized(chunk)).ne(0)),
    ):
        lows, highs = ((each + first * 4).load(words) for each in (low, high))
        offsets, borrows = lows - origin_low, (lows < origin_low).resized(32)
        is_inside = (offsets <= last) & (highs - borrows).eq(origin_high)
        f.leave_if((on & ~is_inside.packed()).ne(0), slow)
        offsets = f.select(is_inside, offsets, 0)
        if kind.is_private:
            lanes = first.resized(32).splat(chunk) + f.elements("i32", range(chunk))
            offsets += f.select(lanes < kind.lanes, lanes, 0) * _lane_stride(window, chunk)
        places = [each + first * kind.element_size for each in arrays]
        (_store_chunk if kind.is_store else _load_chunk)(kind, host, offsets, on, places)
    f.ret(1)

    f.begin(slow)
    table = f.allocate(f"[{kind.length} x ptr]")
    for n, each in enumerate(arrays):
        (table + n * WORD).store(each)
    sizes = (f.constant("i64", each) for each in (kind.element_size, kind.length))
    f.ret(f.call(_lane_by_lane(), *f.parameters[: len(WAVE_PARAMETERS)], *sizes, is_store, table))
    return f.finish(is_optimized)


def _lane_stride(window: Record, chunk: int) -> Ssa:
    return window["lane_stride"].resized(32).splat(chunk)


def _steps_by(offsets: Ssa, step: int, chunk: int) -> Ssa:
    """Whether each offset is that much more than the one before."""
    steps = offsets.function.elements("i32", [n * step for n in range(chunk)])
    return offsets.eq(offsets.shuffled([0] * chunk) + steps).packed().eq(-1)


def _load_chunk(kind: Transfer, host: Ssa, offsets: Ssa, on: Ssa, places: list[Ssa]) -> None:
    """Lanes that are off load too, since each offset is safe."""
    f, chunk, element = host.function, kind.chunk, f"i{8 * kind.element_size}"
    first, done = host + offsets.element(0).resized(64), f.new_label()
    with f.when(_steps_by(offsets, 0, chunk)):
        for n, place in enumerate(places):
            place.store((first + n * kind.element_size).load(element).splat(chunk))
        f.jump(done)
    source = Variable(first)
    with f.when(~_steps_by(offsets, kind.size, chunk)):
        gathered = places[0] if kind.length == 1 else f.allocate(f"[{chunk * kind.size} x i8]", 64)
        listed = _spilled(offsets)
        with f.counting(chunk, 4) as lane:
            for n in range(4):
                offset = (listed + (lane + n) * 4).load("i32").resized(64)
                f.copy(gathered + (lane + n) * kind.size, host + offset, kind.size)
        source.set(gathered)
        if kind.length == 1:
            f.jump(done)
    rows = source.get().load(vector(element, chunk * kind.length))
    for n, place in enumerate(places):
        place.store(rows.shuffled(range(n, chunk * kind.length, kind.length)))
    f.begin(done)


def _store_chunk(kind: Transfer, host: Ssa, offsets: Ssa, on: Ssa, places: list[Ssa]) -> None:
    f, chunk, done = host.function, kind.chunk, host.function.new_label()
    rows = _interleaved([x.load(vector(f"i{8 * kind.element_size}", chunk)) for x in places], chunk)
    with f.when(on.eq(-1) & _steps_by(offsets, kind.size, chunk)):
        (host + offsets.element(0).resized(64)).store(rows)
        f.jump(done)
    listed, source = _spilled(offsets), _spilled(rows)
    with f.each_bit(on.resized(32)) as lane:
        offset = (listed + lane * 4).load("i32").resized(64)
        f.copy(host + offset, source + lane * kind.size, kind.size)
    f.begin(done)


def _spilled(values: Ssa) -> Ssa:
    slot = values.function.allocate(values.type, 64)
    slot.store(values)
    return slot


def _interleaved(columns: list[Ssa], chunk: int) -> Ssa:
    """Each lane's elements side by side, as memory has them."""
    count, size = len(columns), chunk
    while len(columns) > 1:
        size *= 2
        pairs = zip(columns[::2], [*columns[1::2], None], strict=False)
        columns = [a.shuffled(range(size), b) for a, b in pairs]
    return columns[0].shuffled([n * chunk + lane for lane in range(chunk) for n in range(count)])
