"""The native code that runs workgroups: it starts their waves, and gives each its quanta in turn.

A sweep visits each wave of the workgroup once, and barriers open between sweeps. All its state is
in a Context, so it can return to Python at any point and go on from there.
"""

from __future__ import annotations

import ctypes
from functools import cache

from isadef.execute.backends.native.emitter import Definition, Function, Record, Ssa, Variable
from isadef.execute.backends.native.state import WORD, Context, Copy, Entry, Exit, WaveHeader
from isadef.execute.waves import Status

SYNCHRONIZED_COST = 64
"""After an atomic on the device's memory a turn runs out this much sooner: it may be spinning."""
_LONGEST_RANDOM_QUANTUM = 16


@cache
def link_entries() -> Definition:
    """(table, mask, entries, count) puts each of a list of entries first in its bucket.

    Other threads may be searching the table, and must see an entry only when it is whole.
    """
    f = Function("link_entries", "i32", ["ptr", "i64", "ptr", "i64"])
    table, mask, entries, count = f.parameters
    with f.counting(count) as n:
        entry = Record((entries + n * WORD).load("ptr"), Entry)
        bucket = _bucket(table, mask, entry["pc"])
        entry["next"] = bucket.load("i64")
        f.write(f"store atomic {entry.pointer}, {bucket} release, align {WORD}")
    f.ret(0)
    return f.finish(True)


def _bucket(table: Ssa, mask: Ssa, pc: Ssa) -> Ssa:
    return table + (pc >> 1 & mask) * WORD


@cache
def run_wave() -> Definition:
    """(context) runs `context.wave` from routine to routine, and returns an Exit."""
    f = Function("run_wave", "i32", ["ptr"])
    context = Record(f.parameters[0], Context)
    wave = Record(context.follow("wave"), WaveHeader)
    table, mask = context.follow("table"), context["table_mask"]
    is_stepped = context["random"].ne(0) | context["quantum"].eq(1)

    f.begin(look_up := f.new_label())
    pc = wave["pc"]
    with f.when(pc.eq(context["end"]) & context["has_end"].ne(0), is_rare=True):
        wave["status"] = Status.ENDED
        f.ret(Exit.PAUSED)
    bucket = _bucket(table, mask, pc)
    candidate = Variable(f.emit("ptr", f"load atomic ptr, {bucket} acquire, align {WORD}"))

    f.begin(try_entry := f.new_label())
    entry = Record(candidate.get(), Entry)
    with f.when(entry.pointer.eq(0), is_rare=True):
        f.ret(Exit.UNTRANSLATED)
    candidate.set(entry.follow("next"))
    f.leave_if(entry["pc"].ne(pc), try_entry)
    with f.when((countdown := entry["countdown"]).eq(1), is_rare=True):
        entry["countdown"] = 0
        f.ret(Exit.HOT)
    arguments = entry.pointer + ctypes.sizeof(Entry)
    routine = entry.follow("routine").name
    result = f.call_address("i32", routine, wave.pointer, context.pointer, arguments)
    with f.when(result.eq(Exit.MISMATCH), is_rare=True):
        f.branch(wave["pc"].eq(pc), try_entry, look_up)
    with f.when(countdown.ne(0)):
        entry["countdown"] = countdown - 1
    with f.when(result.ne(Exit.CONTINUE)):
        f.ret(result)
    with f.when(is_stepped & (wave["steps"] >= context["pause_at"]), is_rare=True):
        f.ret(Exit.PAUSED)
    f.jump(look_up)
    return f.finish(True)


@cache
def run_groups() -> Definition:
    """(context) runs the workgroup in flight and then the following ones, and returns an Exit."""
    f = Function("run_groups", "i32", ["ptr"])
    context = Record(f.parameters[0], Context)
    f.begin(top := f.new_label())
    with f.when(context["cursor"].eq(context["wave_count"])):
        _end_sweep(f, context)
    place = context["cursor"] + context["rotation"]
    wave = _wave_at(
        context, f.select(place < context["wave_count"], place, place - context["wave_count"])
    )

    with f.when(context["pause_at"].eq(0)):
        may_pass = wave["status"].eq(Status.WAITING) & (
            wave["arrivals"] <= context["fewest_arrivals"]
        )
        with f.when(may_pass):
            wave["status"] = Status.READY
        with f.when(wave["status"].ne(Status.READY)):
            context["cursor"] += 1
            f.jump(top)
        quantum = Variable(context["quantum"])
        with f.when(context["random"].ne(0), is_rare=True):
            quantum.set(_random(context) % _LONGEST_RANDOM_QUANTUM + 1)
        context["wave"] = wave.pointer
        context["entered_at"] = wave["steps"]
        context["is_paused"] = 0
        ends = wave["steps"] + quantum.get(), context["step_limit"] + 1
        context["pause_at"] = f.intrinsic("umin", "i64", *ends)

    with f.when(context["is_paused"].eq(0)):
        with f.when(context.follow("traced").eq(wave.pointer), is_rare=True):
            f.ret(Exit.BAIL)
        with f.when((result := f.call(run_wave(), context.pointer)).ne(Exit.PAUSED), is_rare=True):
            f.ret(result)
    with f.when(wave["steps"] > context["step_limit"], is_rare=True):
        f.ret(Exit.OUT_OF_STEPS)
    spent = wave["steps"] - context["entered_at"]
    context["longest_run"] = f.intrinsic("umax", "i64", context["longest_run"], spent)
    context["cursor"] += 1
    context["pause_at"] = 0
    context["fuel"] -= spent + 1
    with f.when(context["fuel"].is_below(0), is_rare=True):
        f.ret(Exit.OUT_OF_FUEL)
    f.jump(top)
    return f.finish(True)


def _wave_at(context: Record, index: Ssa) -> Record:
    return Record(context.follow("waves") + index * context["wave_size"], WaveHeader)


def _random(context: Record) -> Ssa:
    """Marsaglia's xorshift."""
    state = context["random"]
    state ^= state << 13
    state ^= state >> 7
    state ^= state << 17
    context["random"] = state
    return state >> 8


def _end_sweep(f: Function, context: Record) -> None:
    """Start the next workgroup if this one has ended, and return if its turn is over."""
    nobody = f.constant("i64", -1)
    fewest = Variable(nobody)
    with f.counting(context["wave_count"]) as n:
        wave = _wave_at(context, n)
        arrivals = f.select(wave["status"].eq(Status.ENDED), nobody, wave["arrivals"])
        fewest.set(f.intrinsic("umin", "i64", fewest.get(), arrivals))
    cost = f.select(context["has_synchronized"].ne(0), f.constant("i64", SYNCHRONIZED_COST), 1)
    context["turn_left"] -= context["longest_run"] * cost
    context["longest_run"], context["fewest_arrivals"] = 0, fewest.get()
    with f.when(fewest.get().eq(nobody)):
        with f.when(context["next_group"].eq(context["group_count"])):
            f.ret(Exit.FINISHED)
        _start_group(f, context)
    with f.when(context["turn_left"].is_below(1), is_rare=True):
        f.ret(Exit.TURN_OVER)
    context["cursor"] = 0
    with f.when(context["random"].ne(0), is_rare=True):
        context["rotation"] = _random(context) % context["wave_count"]


def _start_group(f: Function, context: Record) -> None:
    with f.counting(context["own_count"]) as n:
        storage = Record(context.follow("own") + n * ctypes.sizeof(Copy), Copy)
        f.fill(storage.follow("source"), storage["stride"].resized(8), storage["size"])
    with f.counting(context["wave_count"]) as n:
        wave, row = _wave_at(context, n), context["next_group"] * context["wave_count"] + n
        wave["steps"] = wave["arrivals"] = 0
        for copies, count in (("resets", "reset_count"), ("inits", "init_count")):
            with f.counting(context[count]) as at:
                copy = Record(context.follow(copies) + at * ctypes.sizeof(Copy), Copy)
                source = copy.follow("source") + row * copy["stride"]
                f.copy(wave.pointer + copy["offset"], source, copy["size"])
    context["next_group"] += 1
    context["turn_left"] = context["turn"]
    context["fewest_arrivals"] = context["has_synchronized"] = 0
    context["fuel"] -= 20  # Clearing its memory takes time, however little it runs.
