"""Lowers loads, stores, atomics and failures. Whatever is unusual bails out."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING

from isadef.execute.backends.native.accesses import Transfer, is_within, locate, resolve, transfer
from isadef.execute.backends.native.emitter import Record, Ssa, Variable
from isadef.execute.backends.native.operations import (
    bytes_of,
    llvm_type,
    load_value,
    lower_operation,
)
from isadef.execute.backends.native.state import WORD, Exit
from isadef.execute.ir.block import Access
from isadef.execute.ir.graph import Value, reachable
from isadef.execute.ir.ops import Op

if TYPE_CHECKING:
    from isadef.execute.backends.native.lowering import BlockLowering


class EffectLowering:
    def __init__(self, block: BlockLowering) -> None:
        self._block = block
        self._frame = block.frame
        self._function = block.frame.function

    def lower(self, effects: Sequence[Value]) -> None:
        """Checks come first, since an instruction that bails out is run again from its start."""
        block, pointers = self._block, {}
        for effect in effects:
            if effect.op is Op.FAIL:
                self._bail_if(block.scalar(block.plan.masks[effect.key]).ne(0))
            elif effect.op is Op.ATOMIC and effect.varying:
                pointers[effect.key] = array = self._frame.scratch()
                size = self._function.constant("i64", effect.detail.size)
                is_done = self._function.call(resolve(), *self._wave_arguments(effect), size, array)
                self._bail_if(~is_done)
        for effect in effects:
            if effect.op is Op.STORE and not effect.detail.is_speculative:
                self._frame.context["has_changed"] = 1
            if effect.key in pointers:
                self._wave_atomic(effect, pointers[effect.key])
            elif effect.op is Op.HOOK:
                self._hook(effect)
            elif effect.varying:
                self._wave_transfer(effect)
            elif effect.op is not Op.FAIL:
                self._scalar_access(effect)

    def _bail_if(self, condition: Ssa) -> None:
        label = self._frame.exit_label(Exit.BAIL, self._block.pc, self._block.steps)
        self._function.leave_if(condition, label)

    def _swapped(self, value: Ssa) -> Ssa:
        """From the guest's byte order to the host's, or back."""
        if not self._frame.layout.is_big_endian or value.type == "i8":
            return value
        return self._function.intrinsic("bswap", value.type, value)

    def _window(self, effect: Value, space: str) -> Record:
        pc = None if self._block.pc is None else effect.detail.pc
        return self._frame.window(space, effect.op in (Op.STORE, Op.ATOMIC), pc)

    def _wave_arguments(self, effect: Value) -> list[Ssa]:
        block, f = self._block, self._function
        base, low, high, _ = block.plan.accesses[effect.key]
        space = effect.detail.hook.space if effect.op is Op.HOOK else effect.detail.space
        window = self._window(effect, space).pointer if space else f.constant("ptr", 0)
        mask = block.scalar(block.plan.masks[effect.key]).resized(64)
        address = block.scalar(base), block.array(low), block.array(high)
        return [self._frame.context.pointer, window, *address, mask]

    def _hook(self, effect: Value) -> None:
        block, frame, f, hook = self._block, self._frame, self._function, effect.detail.hook
        arguments, number = self._wave_arguments(effect), block.scalar(effect.args[2])
        with nullcontext() if hook.is_unconditional else f.when(arguments[-1].ne(0)):
            data = [block.array(each) for each in effect.args[3:]]
            table = f.allocate(f"[{len(data)} x ptr]") if data else f.constant("ptr", 0)
            for n, array in enumerate(data):
                (table + n * WORD).store(array)
            state = frame.wave.pointer + frame.layout.tool_state
            f.call(hook.function, *arguments, state, number, table)

    def _wave_transfer(self, effect: Value) -> None:
        block, frame, access, layout = self._block, self._frame, effect.detail, self._frame.layout
        is_store, is_private = effect.op is Op.STORE, layout.scopes[access.space] == "lane"
        size = access.element.bits // 8
        kind = Transfer(is_store, size, access.length, is_private, layout.lanes, frame.chunk)
        if is_store:
            arrays = [self._in_other_order(block.array(x), access) for x in effect.args[2:]]
        else:
            arrays = [frame.scratch() for _ in range(access.length)]
        helper = transfer(kind, frame.is_optimized)
        is_done = self._function.call(helper, *self._wave_arguments(effect), *arrays)
        if not access.is_speculative:
            self._bail_if(~is_done)
        if not is_store:
            block.loaded[effect.key] = [self._in_other_order(each, access) for each in arrays]

    def _in_other_order(self, array: Ssa, access: Access) -> Ssa:
        layout = self._frame.layout
        if not layout.is_big_endian or access.element.bits == 8:
            return array
        swapped = self._frame.scratch()
        swapped.store(self._swapped(array.load(llvm_type(access.element, layout.padded_lanes))))
        return swapped

    def _wave_atomic(self, effect: Value, pointers: Ssa) -> None:
        block, f, olds = self._block, self._function, self._frame.scratch()
        inputs = [(block.array(each), each.type) for each in effect.args[2:]]
        with f.each_bit(block.scalar(block.plan.masks[effect.key]).resized(64)) as lane:
            place, old = (pointers + lane * WORD).load("ptr"), olds + lane * effect.detail.size
            old.store(f.constant(llvm_type(effect.type), 0))
            with f.when(place.ne(0)):
                given = [load_value(x + lane * bytes_of(of), of) for x, of in inputs]
                old.store(self._update(effect.detail, place, given))
        block.loaded[effect.key] = [olds]

    def _update(self, access: Access, place: Ssa, inputs: list[Ssa]) -> Ssa:
        """Returns the old value."""
        assert access.update
        f, context, of = self._function, self._frame.context, llvm_type(access.element)
        is_shared = self._frame.layout.scopes[access.space] == "device"
        f.begin(again := f.new_label())
        held = f.emit(of, f"load atomic {of}, {place} monotonic, align {access.size}")
        old = self._swapped(held)
        values = dict(zip((x.key for x in access.update.parameters), [old, *inputs], strict=True))

        def lowered(value: Value) -> Ssa:
            return values[value.key] if value.graph else self._block.constant(value, 1)

        for value in reachable([access.update.result]):
            if value.op is not Op.PARAMETER:
                values[value.key] = lower_operation(value, list(map(lowered, value.args)))
        new = self._swapped(lowered(access.update.result))
        if is_shared:
            pair = f.emit(f"{{{of}, i1}}", f"cmpxchg {place}, {held}, {new} seq_cst seq_cst")
            f.leave_if(~f.emit("i1", f"extractvalue {pair}, 1"), again)
            context["has_synchronized"] = 1
        else:
            place.store(new)
        context["has_changed"] |= new.ne(held).resized(64)
        return old

    def _scalar_access(self, effect: Value) -> None:
        block, f, access = self._block, self._function, effect.detail
        of, size = llvm_type(access.element), access.element.bits // 8
        is_on, address, *data = (block.scalar(each) for each in effect.args)
        count = 0 if effect.op is Op.STORE else access.length
        results = [Variable(f.constant(of, 0)) for _ in range(count)]
        with f.when(is_on) if effect.args[0].graph or not effect.args[0].bits else nullcontext():
            place = self._host_address(effect, address.resized(64))
            if effect.op is Op.ATOMIC:
                self._bail_if((place.cast("ptrtoint", "i64") & size - 1).ne(0))
                results[0].set(self._update(access, place, data))
            elif effect.op is Op.STORE:
                for n, value in enumerate(data):
                    (place + n * size).store(self._swapped(value))
            else:
                for n, result in enumerate(results):
                    result.set(self._swapped((place + n * size).load(of)))
        block.loaded[effect.key] = [each.get() for each in results]

    def _host_address(self, effect: Value, address: Ssa) -> Ssa:
        f, frame, size = self._function, self._frame, effect.detail.size
        is_store = effect.op is not Op.LOAD
        window = self._window(effect, effect.detail.space)
        offset = address - window["start"]
        place = Variable(window.follow("host") + offset)
        with f.when(~is_within(window, offset, size), is_rare=True):
            details = (
                f.constant("i64", 0),
                address,
                f.constant("i64", size),
                f.constant("i1", is_store),
            )
            place.set(found := f.call(locate(), frame.context.pointer, window.pointer, *details))
            if effect.detail.is_speculative:
                place.set(f.select(found.ne(0), found, f.allocate(f"[{size} x i8]")))
            else:
                self._bail_if(found.eq(0))
        return place.get()
