"""Showing how far a long job has come, and ending its threads with it."""

import sys
from concurrent.futures import CancelledError
from typing import Self

from convexcover.wording import clipped

WIDTH = 79


class Progress:
    """Reports on standard error if `verbose`: in one line that changes, or line by line to a log.

    Ctrl-C reaches only the main thread. Once that has left the ``with`` block, any other thread
    ends at its next report.
    """

    def __init__(self, verbose: bool = False) -> None:
        self._verbose, self._is_over, self._shown = verbose, False, ""
        self._is_live = verbose and (sys.stderr.isatty() or "ipykernel" in sys.modules)

    def stage(self, text: str) -> None:
        """Report a step that is worth a line in a log."""
        self.step(text)
        if self._verbose and not self._is_live:
            print(clipped(text, WIDTH), file=sys.stderr)

    def step(self, text: str) -> None:
        """Report one of many small steps."""
        if self._is_over:
            raise CancelledError
        if self._is_live and text != self._shown:
            self._shown = text
            print(f"\r{clipped(text, WIDTH):{WIDTH}}\r", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.step("")
        self._is_over = True


SILENT = Progress()
