"""Looking for the smallest input that breaks a law."""

import contextlib
import itertools
import math
import pickle
import random
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs
import hypothesis
import numpy as np
from hypothesis.errors import Flaky, NoSuchExample

from convexcover.protocol import FloatArray, Representation
from convexcover.verify.law import Input, Law, Undecided, Violation
from convexcover.verify.watching import Watch

#: The most inputs that are tried while a counterexample is made readable.
SIMPLIFICATIONS = 300


@attrs.define(eq=False)
class CounterexampleSearch:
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
    watch: Watch
    excuses: Sequence[Law] = ()
    decided: int = 0
    doubt: str = ""
    fault: str = ""
    counterexample: Input | None = None
    _kind: type[Exception] | None = None
    #: What was wrong with each input that shrinking has tried, if anything.
    _faults: dict[bytes, str | None] = attrs.Factory(dict)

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
        # A shape that fails only now and then is flaky to Hypothesis, and broken to us.
        with contextlib.suppress(NoSuchExample, Flaky):
            hypothesis.find(self.law.inputs, self._breaks, settings=settings, random=rng)
        self._simplify()

    def _breaks(self, given: Input) -> bool:
        if self.counterexample is None:
            fault = self._fault_on(given)
        # Many recipes give the same points, and shrinking goes through them all.
        elif (key := pickle.dumps(given)) in self._faults:
            fault = self._faults[key]
        else:
            fault = self._faults[key] = self._fault_on(given)
        if fault is not None:
            self.fault, self.counterexample = fault, given
        return fault is not None

    def _fault_on(self, given: Input) -> str | None:
        for excuse in self.excuses:
            if CounterexampleSearch(excuse, self.shape, self.watch)._breaks(given):
                self.doubt = f"mend {excuse.name} first"
                return None
        try:
            with self.watch.trying(given):
                self.law.check(self.shape, **given)
        except Undecided as doubt:
            self.doubt = str(doubt)
            return None
        except Exception as error:
            # A law may enclose other sets than its input, and meet the known fault there.
            if self.excuses and not isinstance(error, Violation):
                self.doubt = f"mend {self.excuses[0].name} first"
                return None
            # Shrinking keeps to the first fault, and does not slip into another kind.
            if self._kind not in (None, type(error)):
                return None
            self._kind = type(error)
            return _in_a_sentence(error)
        self.decided += 1
        return None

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
    what = f"{type(error).__name__}: {' '.join(str(error).split()):.200}".rstrip(".: ")
    place = place_in_plugin(traceback.extract_tb(error.__traceback__))
    return f"{place[0]} raised {what} ({place[1]})." if place else f"Using the shape raised {what}."


def place_in_plugin(frames: Sequence[traceback.FrameSummary]) -> tuple[str, str] | None:
    """Name the plugin's method that a law called, and the last line reached in that file."""
    package = Path(__file__).parents[1]
    calls = [at for at, frame in enumerate(frames) if frame.name == "_fault_on"]
    below = frames[calls[-1] :] if calls else []
    theirs = [frame for frame in below if not Path(frame.filename).is_relative_to(package)]
    if not theirs:
        return None
    last = [frame for frame in theirs if frame.filename == theirs[0].filename][-1]
    return theirs[0].name, f"{Path(last.filename).name}, line {last.lineno}"
