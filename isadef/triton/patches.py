"""Makes a driver Triton's active one, and adapts the parts of Triton that no driver reaches."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import triton
from triton.backends.amd.driver import HIPDriver
from triton.compiler import CompiledKernel
from triton.runtime import Autotuner, JITFunction, driver
from triton.tools.tensor_descriptor import TensorDescriptor

from isadef.triton.driver import Driver
from isadef.triton.tensors import as_argument

Function = Callable[..., Any]

_tuned_for: WeakKeyDictionary[Autotuner, str] = WeakKeyDictionary()


@contextmanager
def activated(new: Driver) -> Iterator[None]:
    """All is as it was when the block ends."""
    with ExitStack() as stack:
        if not Driver.is_active():
            for owner, name, replacement in _replacements(stack):
                stack.enter_context(_replaced(owner, name, replacement))
        # `driver.active` would look for a GPU, and `set_active` cannot go back to having none.
        stack.enter_context(_replaced(driver, "_active", new))
        stack.enter_context(_replaced(driver, "_default", new))
        yield


def _replacements(stack: ExitStack) -> list[tuple[object, str, object]]:
    loaded: WeakSet[CompiledKernel] = WeakSet()
    stack.callback(_unload, loaded)
    return [
        # Triton's test helpers see no target unless one of its own drivers has a GPU.
        (HIPDriver, "is_active", staticmethod(lambda: True)),
        (JITFunction, "run", _taking_arrays(JITFunction.run)),
        (Autotuner, "run", _taking_arrays(_tuning_by_processor(Autotuner.run))),
        (TensorDescriptor, "__init__", _taking_arrays(TensorDescriptor.__init__)),
        (
            TensorDescriptor,
            "from_tensor",
            staticmethod(_taking_arrays(TensorDescriptor.from_tensor)),
        ),
        (triton, "reinterpret", _taking_arrays(triton.reinterpret)),
        (CompiledKernel, "_init_handles", _noting_loads(CompiledKernel._init_handles, loaded)),
    ]


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    original = vars(owner)[name]
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


def _taking_arrays(function: Function) -> Function:
    @wraps(function)
    def call(*args: Any, **named: Any) -> Any:
        return function(*map(as_argument, args), **{x: as_argument(y) for x, y in named.items()})

    return call


def _tuning_by_processor(run: Function) -> Function:
    """A choice may not fit another processor. On disk, a real GPU would take it for its own."""

    @wraps(run)
    def call(tuner: Autotuner, /, *args: Any, **named: Any) -> Any:
        processor = driver.active.get_current_device()
        if _tuned_for.get(tuner, processor) != processor:
            tuner.cache.clear()
        _tuned_for[tuner] = processor
        with _replaced(tuner, "cache_results", False):
            return run(tuner, *args, **named)

    return call


def _noting_loads(load: Function, loaded: WeakSet[CompiledKernel]) -> Function:
    @wraps(load)
    def call(kernel: CompiledKernel) -> None:
        if kernel.module is None:
            loaded.add(kernel)
        load(kernel)

    return call


def _unload(kernels: WeakSet[CompiledKernel]) -> None:
    """A kernel that dies later would hand its module to another driver, or look for one."""
    for kernel in kernels:
        kernel.module = kernel.function = kernel._run = None
