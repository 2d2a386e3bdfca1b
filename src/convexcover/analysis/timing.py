"""Timing a step without what only its first run pays: compilation and imports."""

import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import event

from convexcover.protocol import FloatArray

#: A step that imported something is timed again, unless it took so many seconds that the import
#: hardly counts.
LONG_STEP = 5.0


def timed(step: Callable[[], Any]) -> tuple[Any, float]:
    """Return what `step` gives, and the seconds that it takes."""
    result, seconds, imports = _measured(step)
    if imports > 0 and seconds < LONG_STEP:
        seconds = _measured(step)[1]
    return result, seconds


def _measured(step: Callable[[], Any]) -> tuple[Any, float, float]:
    with event.install_listener("numba:compiler_lock", _Compiler()) as compiler:
        start = _meters()
        result = step()
        seconds, imports = _meters() - start - compiler.spent
    return result, seconds, imports


def _meters() -> FloatArray:
    return np.array([time.perf_counter(), len(sys.modules)])


class _Compiler(event.Listener):
    """Meters what this thread spends on compiling kernels, loading them, or waiting to."""

    def __init__(self) -> None:
        self.spent, self._depth, self._thread = np.zeros(2), 0, threading.get_ident()

    def on_start(self, event: Any) -> None:
        if threading.get_ident() == self._thread:
            self.spent -= _meters() * (self._depth == 0)
            self._depth += 1

    def on_end(self, event: Any) -> None:
        if threading.get_ident() == self._thread:
            self._depth -= 1
            self.spent += _meters() * (self._depth == 0)
