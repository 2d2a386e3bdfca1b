"""Writing to the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from convexcover.wording import printable


def say(message: str) -> None:
    """Tell the user something, apart from the results on standard output."""
    print(printable(message, keep_layout=True), file=sys.stderr)


def show(result: str, end: str = "\n") -> None:
    """Write a result on standard output."""
    print(printable(result, keep_layout=True), end=end, flush=True)


@contextmanager
def announcing_compilation() -> Iterator[None]:
    """Explain the wait, once, if a kernel is compiled and not just read from the cache."""
    from numba.core import event

    class Announcer(event.Listener):
        has_spoken = False

        def on_start(self, _: Any) -> None:
            if not self.has_spoken:
                self.has_spoken = True
                say("Compiling for this machine, which takes a while the first time.")

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
