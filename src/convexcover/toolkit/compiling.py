"""numba, set up so that kernels are cached, run under threads, and install read-only."""

import functools
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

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


def _compile(function: Kernel, **options: bool) -> Kernel:
    # numba notices changes only in a kernel's own file, and an upgrade leaves its cache behind.
    # The cache's files are named after the kernel, so this name ties them to what it may call.
    package = sys.modules.get(function.__module__.rpartition(".")[0] or function.__module__)
    function.__qualname__ += f"_{_digest(*getattr(package, '__path__', ()))}"
    try:
        return numba.njit(cache=True, **_OPTIONS, **options)(function)
    except RuntimeError:  # numba found no folder that it can write its cache to
        return numba.njit(**_OPTIONS, **options)(function)


@functools.cache
def _digest(*folders: str) -> str:
    """Sum up the sources in `folders`, in the toolkit, and beside the protocol."""
    toolkit = Path(__file__).parent
    places = [*map(Path, folders), toolkit, toolkit.parent]
    sources = (path for place in places for path in sorted(place.glob("*.py")))
    return f"{zlib.crc32(b''.join(map(Path.read_bytes, sources))):08x}"


class _Interruptible:
    """Lets Ctrl-C through. numba turns it into a SystemError while it hands back an array."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel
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
