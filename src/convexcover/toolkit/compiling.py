"""numba, set up so that kernels are cached, run under threads, and install read-only."""

import functools
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.dispatcher import Dispatcher

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

#: Index 0. A kernel that was passed the literal would be compiled a second time.
FIRST = cast(int, np.intp(0))

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    # Sums may be reordered, so that loops vectorise; NaN and infinity keep their meaning.
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}


def jit(function: Kernel) -> Kernel:
    """Compile a serial kernel on first use. Pass it arrays that went through `as_points`.

    Return no named tuple to Python: numba crashes if Ctrl-C is pending while it builds one.
    """
    kernel = _compile(function, _nrt=True, forceinline=False)
    return cast(Kernel, _Interruptible(kernel))


def jit_lean(function: Kernel) -> Kernel:
    """Compile a kernel that neither creates nor returns arrays.

    It skips reference counting, which dominates small functions that take a tuple of arrays.
    """
    return _compile(function, _nrt=False, forceinline=False)


def jit_inline(function: Kernel) -> Kernel:
    """Compile a lean kernel into its callers: for one whose call costs more than its work."""
    return _compile(function, _nrt=False, forceinline=True)


def jit_step(function: Kernel) -> Kernel:
    """Compile a step of a longer kernel as part of it, and with its options.

    numba optimises a kernel again in every caller up the chain, so long chains compile slowly.
    """
    return numba.njit(inline="always", **_OPTIONS)(function)


def _compile(function: Kernel, **options: bool) -> Kernel:
    # numba notices changes only in a kernel's own file, and an upgrade leaves its cache behind.
    # The cache's files are named after the kernel, so this name ties them to what it may call.
    function.__qualname__ += f"_{_digest(function.__module__):08x}"
    try:
        return numba.njit(cache=True, **_OPTIONS, **options)(function)
    except RuntimeError:  # numba found no folder that it can write its cache to
        return numba.njit(**_OPTIONS, **options)(function)


@functools.cache
def _digest(module_name: str) -> int:
    """Sum up what a module's kernels are compiled from: its source, and what it imports."""
    module = sys.modules.get(module_name)
    path = Path(getattr(module, "__file__", None) or "")
    source = path.read_bytes() if path.is_file() else b""
    imported = sorted(set(_ingredients(module, module_name, set()))) if module else []
    return zlib.crc32(source + Path(__file__).read_bytes() + repr(imported).encode())


def _ingredients(module: ModuleType, importer: str, seen: set[str]) -> Iterator[str]:
    """Yield the constants and kernels that `importer` can reach through `module`."""
    seen.add(module.__name__)
    for name, value in list(vars(module).items()):
        if isinstance(value, ModuleType):
            is_near = value.__name__.startswith((importer.partition(".")[0], "convexcover.toolkit"))
            if is_near and value.__name__ not in seen:
                yield from _ingredients(value, importer, seen)
        elif isinstance(value, Number | np.ndarray):
            yield f"{name}={zlib.crc32(pickle.dumps(value))}"
        elif isinstance(value, Dispatcher | _Interruptible):
            home = value.py_func.__module__
            yield name if home == importer else f"{name}={_digest(home)}"


class _Interruptible:
    """Lets Ctrl-C through. numba turns it into a SystemError while it hands back an array."""

    def __init__(self, kernel: Any) -> None:
        self._kernel, self.py_func = kernel, getattr(kernel, "py_func", kernel)
        # To other kernels, this object is the kernel itself.
        self._numba_type_ = numba.typeof(kernel) if hasattr(kernel, "py_func") else None

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self._kernel(*arguments)
        except SystemError as error:
            cause: BaseException = error
            while cause.__cause__ is not None:
                cause = cause.__cause__
            raise cause from None
