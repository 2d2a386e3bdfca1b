"""Running the laws on a thread of their own, so that even compiled code that hangs can be left."""

import contextlib
import contextvars
import ctypes
import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from typing import ClassVar

from convexcover.verify.law import Input

#: The seconds for which a thread waits for more work.
LINGER = 1.0


class _Worker(threading.Thread):
    """Serves one run after another, since Hypothesis collects all garbage on each new thread."""

    idle: ClassVar[list["_Worker"]] = []

    def __init__(self) -> None:
        super().__init__(daemon=True)  # or Python would wait for it at exit
        #: None ends the thread.
        self.jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self.start()

    @classmethod
    def hire(cls) -> "_Worker":
        with contextlib.suppress(IndexError):
            if (worker := cls.idle.pop()).is_alive():  # it is not, after a fork
                return worker
        return cls()

    def run(self) -> None:
        while True:
            try:
                if (job := self.jobs.get(timeout=LINGER)) is None:
                    return
                job()
            except queue.Empty:
                with contextlib.suppress(ValueError):  # it has just been hired
                    self.idle.remove(self)
                    return


class Watch:
    """Knows the input that is being tried, and stops the work if that takes too long.

    Attributes
    ----------
    given
        The latest input.
    stack
        Where the work was when it was stopped.
    """

    def __init__(self, time_limit: float | None) -> None:
        if time_limit is not None and not time_limit > 0:
            raise ValueError(f"time_limit must be above 0 seconds, or None, not {time_limit}.")
        self.time_limit = float("inf") if time_limit is None else time_limit
        self.given: Input | None = None
        self.stack = traceback.StackSummary()
        self._deadline = float("inf")

    @contextlib.contextmanager
    def trying(self, given: Input | None) -> Iterator[None]:
        self.given, self._deadline = given, time.monotonic() + self.time_limit
        try:
            yield
        finally:
            self._deadline = float("inf")

    def run(self, work: Callable[[], None]) -> bool:
        """Do the work, and say whether it ended in time. Ctrl-C stops it too, and is passed on."""
        result: Future[None] = Future()

        def target() -> None:
            try:
                work()
                result.set_result(None)
            except BaseException as error:
                result.set_exception(error)

        worker, context = _Worker.hire(), contextvars.copy_context()
        worker.jobs.put(lambda: context.run(target))
        try:
            while not wait([result], timeout=0.05).done:
                if time.monotonic() > self._deadline:
                    return False
        finally:
            if result.done():
                _Worker.idle.append(worker)
            else:
                worker.jobs.put(None)
                self._stop(worker)
        result.result()
        return True

    def _stop(self, thread: threading.Thread) -> None:
        """Raise Ctrl-C in the thread. It arrives once that runs Python code, which may be never."""
        if thread.ident is not None and (frame := sys._current_frames().get(thread.ident)):
            self.stack = traceback.extract_stack(frame)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident), ctypes.py_object(KeyboardInterrupt)
            )
            thread.join(0.2)
