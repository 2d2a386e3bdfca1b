"""Looking for the smallest input that breaks a law."""

import contextlib
import itertools
import math
import random
import tempfile
import traceback
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs
import hypothesis
import numpy as np
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import Flaky, NoSuchExample

from convexcover.protocol import FloatArray, Representation
from convexcover.verify.law import Input, Law, Undecided, Violation

#: The most inputs that are tried while a counterexample is made readable.
SIMPLIFICATIONS = 300


@attrs.define(eq=False)
class Hunt:
    """One law tried on one shape.

    Attributes
    ----------
    excuses
        Laws that have failed already. An input that breaks one of them says nothing new.
    decided
        How many inputs kept the law.
    doubt
        Why the last undecided input was so.
    fault, counterexample
        What was wrong on the simplest input that broke the law, and that input.
    """

    law: Law
    shape: Representation
    excuses: Sequence[Law] = ()
    decided: int = 0
    doubt: str = ""
    fault: str = ""
    counterexample: Input | None = None
    _kind: type[Exception] | None = None

    def run(self, seed: int, examples: int) -> None:
        settings = hypothesis.settings(
            max_examples=math.ceil(examples * self.law.effort),
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            verbosity=hypothesis.Verbosity.quiet,
            database=None,
            deadline=None,
            derandomize=False,
        )
        rng = random.Random(f"{seed} {self.law.name}")
        with _leaving_no_trace():
            # A shape that fails only now and then is flaky to Hypothesis, and broken to us.
            with contextlib.suppress(NoSuchExample, Flaky):
                hypothesis.find(self.law.inputs, self._breaks, settings=settings, random=rng)
            self._simplify()

    def _breaks(self, given: Input) -> bool:
        for excuse in self.excuses:
            if Hunt(excuse, self.shape)._breaks(given):
                self.doubt = f"mend {excuse.name} first"
                return False
        try:
            self.law.check(self.shape, **given)
        except Undecided as doubt:
            self.doubt = str(doubt)
            return False
        except Exception as error:
            # Shrinking keeps to the first fault, and does not slip into another kind.
            if self._kind not in (None, type(error)):
                return False
            self._kind = type(error)
            self.fault, self.counterexample = _in_a_sentence(error), given
            return True
        self.decided += 1
        return False

    def _simplify(self) -> None:
        """Hypothesis has shrunk the recipe. Now shrink the coordinates that it gave."""
        budget = iter(range(SIMPLIFICATIONS))
        while self.counterexample is not None:
            attempts = zip(_simpler(self.counterexample), budget, strict=False)
            if not any(self._breaks(attempt) for attempt, _ in attempts):
                return


def _simpler(given: Input) -> Iterator[Input]:
    """Yield the input with fewer columns, fewer rows, fewer digits or smaller integers."""
    arrays = {name: value for name, value in given.items() if isinstance(value, np.ndarray)}
    stacked = np.vstack(list(arrays.values()))
    for column in range(d if (d := stacked.shape[1]) > 1 else 0):
        yield given | {name: np.delete(array, column, axis=1) for name, array in arrays.items()}
    for name, array in arrays.items():
        for row in range(len(array) if len(array) > 1 or name == "negatives" else 0):
            yield given | {name: np.delete(array, row, axis=0)}
    starts = list(itertools.accumulate(map(len, arrays.values())))[:-1]
    for plainer in _plainer(stacked):
        if _written_length(plainer) < _written_length(stacked):
            yield given | dict(zip(arrays, np.split(plainer + 0.0, starts), strict=True))


def _plainer(points: FloatArray) -> Iterator[FloatArray]:
    yield points - points.min(axis=0)
    leading = math.floor(math.log10(np.ptp(points, axis=0).max() or abs(points).max() or 1))
    for digits in (0, 1, 2, 4):
        yield np.round(points * 10.0 ** (digits - leading))
        yield np.round(points, digits - leading)
    for index in np.ndindex(points.shape):
        for value in (0.0, 1.0):
            changed = points.copy()
            changed[index] = value
            yield changed


def _written_length(points: FloatArray) -> tuple[int, float]:
    return len(repr((points + 0.0).tolist())), abs(points).sum()


def _in_a_sentence(error: Exception) -> str:
    if isinstance(error, Violation):
        return str(error)
    # The first frame outside this package is the plugin's, and its own file has the line to mend.
    package = Path(__file__).parents[1]
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not Path(frame.filename).is_relative_to(package)]
    what = f"{type(error).__name__}: {' '.join(str(error).split()):.200}".rstrip(".: ")
    if not theirs:
        return f"Using the shape raised {what}."
    last = [frame for frame in theirs if frame.filename == theirs[0].filename][-1]
    return f"{theirs[0].name} raised {what} ({Path(last.filename).name}, line {last.lineno})."


@contextlib.contextmanager
def _leaving_no_trace() -> Iterator[None]:
    """Keep Hypothesis's caches out of the working directory, and warnings out of the report."""
    home = storage_directory(intent_to_write=False).path
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(home)
