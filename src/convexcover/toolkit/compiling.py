"""numba, set up so that kernels are cached, run under threads, and install read-only."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    # Sums may be reordered, so that loops vectorise; NaN and infinity keep their meaning.
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}


def jit(function: Kernel) -> Kernel:
    """Compile a serial kernel on first use. Pass it arrays that went through `as_points`."""
    return _compile(function, allocates=True)


def jit_lean(function: Kernel) -> Kernel:
    """Compile a kernel that neither creates nor returns arrays.

    It skips reference counting, which dominates small functions that take a tuple of arrays.
    """
    return _compile(function, allocates=False)


def _compile(function: Kernel, *, allocates: bool) -> Kernel:
    try:
        return numba.njit(cache=True, _nrt=allocates, **_OPTIONS)(function)
    except RuntimeError:  # numba found no folder that it can write its cache to
        return numba.njit(_nrt=allocates, **_OPTIONS)(function)
