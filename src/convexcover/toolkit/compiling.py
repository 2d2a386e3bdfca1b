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
    return _compile(function, _nrt=True, forceinline=False)


def jit_lean(function: Kernel) -> Kernel:
    """Compile a kernel that neither creates nor returns arrays.

    It skips reference counting, which dominates small functions that take a tuple of arrays.
    """
    return _compile(function, _nrt=False, forceinline=False)


def jit_inline(function: Kernel) -> Kernel:
    """Compile a lean kernel into its callers: for one whose call costs more than its work."""
    return _compile(function, _nrt=False, forceinline=True)


def _compile(function: Kernel, **options: bool) -> Kernel:
    try:
        return numba.njit(cache=True, **_OPTIONS, **options)(function)
    except RuntimeError:  # numba found no folder that it can write its cache to
        return numba.njit(**_OPTIONS, **options)(function)
