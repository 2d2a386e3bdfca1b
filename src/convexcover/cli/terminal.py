"""Writing to the terminal."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

#: What a terminal would obey: control codes but tab and newline, and overrides of direction.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Spell out the control characters in `text`."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(message: str) -> None:
    """Tell the user something, apart from the results on standard output."""
    print(harmless(message), file=sys.stderr)


def show(result: str, end: str = "\n") -> None:
    """Write a result on standard output."""
    print(harmless(result), end=end, flush=True)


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
