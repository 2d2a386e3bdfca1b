"""The search for a shape that refines: a climb through its own variants.

Refining does the work of editing, margins, thinning and metrics, so none of those is searched.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import attrs
import numpy as np
from joblib import delayed

from convexcover.engine.sizes import stored_numbers
from convexcover.fitting.class_covers import ClassCovers
from convexcover.fitting.cover import Space, unrefined_cover
from convexcover.fitting.dataset import Dataset
from convexcover.fitting.refining import class_distances, refine_cover
from convexcover.fitting.sampling import InnerFold
from convexcover.fitting.scoreboard import Result, Scoreboard
from convexcover.fitting.search import may_widen
from convexcover.fitting.settings import Geometry, Settings
from convexcover.fitting.threads import one_blas_thread
from convexcover.protocol import FloatArray, Tunable

#: The most candidates that one climb tries.
MOST_TRIED = 12
#: A step must gain this share of the Brier score, or the climb would follow noise.
LEAST_GAIN = 0.003
#: Refined covers are small in any case, so their size is priced at this power.
SIZE_POWER = 0.2
#: With fewer rows in a fold, validation cannot tell the scalings apart.
ROWS_FOR_SCALING = 1500


class StartedFold(NamedTuple):
    """A fold in one geometry, with the cover from which all its candidates start."""

    start: ClassCovers
    training: Dataset
    validation: FloatArray


class RefinedSearch:
    """Chooses a geometry, then moves to the first variant that does better, until none does."""

    def __init__(self, board: Scoreboard) -> None:
        self._board = board
        self._started: dict[Geometry, list[StartedFold]] = {}

    def tune(self, usual: Settings) -> Result:
        """Return the best result for the representation of `usual`."""
        self._board.progress.stage(f"{usual.representation.name}: refining")
        best = self._try(usual)
        for change in self._other_geometries(usual):
            best = _better(best, self._try(best.settings.but(**change)))
        tried = [best.settings]
        while len(tried) < MOST_TRIED:
            shape = best.settings.representation
            variants = shape.variants() if isinstance(shape, Tunable) else []
            steps = (best.settings.but(representation=variant) for variant in variants)
            if (step := next((each for each in steps if each not in tried), None)) is None:
                break
            tried.append(step)
            best = _better(best, self._try(step))
        return best

    def _other_geometries(self, usual: Settings) -> Iterator[dict[str, Any]]:
        rows = self._board.folds[0].training
        if len(rows) >= ROWS_FOR_SCALING and usual.scale != "standard":
            yield {"scale": "standard"}
        if may_widen(rows):
            yield {"one_hot": True}
        if self._board.validation.scorer is not None:
            # A user's score may care for rare classes in a way that plain votes would not.
            yield {"balance": True}

    def _try(self, settings: Settings) -> Result:
        board, geometry = self._board, settings.geometry
        if geometry not in self._started:
            tasks = (delayed(start_fold)(fold, settings) for fold in board.folds)
            (self._started[geometry],) = board.by_candidate(tasks)
        tasks = (delayed(refined_trial)(fold, settings) for fold in self._started[geometry])
        distances, n_regions, sizes = zip(*board.by_candidate(tasks)[0], strict=True)
        count, size = float(np.mean(n_regions)), float(np.mean(sizes))
        return board.record(settings, np.concatenate(distances), count, size**SIZE_POWER)


def _better(first: Result, second: Result) -> Result:
    margin = LEAST_GAIN * first.scores.brier
    return second if second.rank > (first.merit + margin, first.rank[1]) else first


@one_blas_thread
def start_fold(fold: InnerFold, settings: Settings) -> StartedFold:
    rng = np.random.default_rng(fold.seed)
    space = Space.learn(fold.training, settings.geometry, rng)
    validation = space.embedding.points(fold.validation.table)
    return StartedFold(unrefined_cover(space, settings, rng), space.rows, validation)


@one_blas_thread
def refined_trial(fold: StartedFold, settings: Settings) -> tuple[FloatArray, int, float]:
    """Return the validation distances, the number of regions, and their size in points."""
    covers = refine_cover(attrs.evolve(fold.start, settings=settings), fold.training)
    numbers = sum(stored_numbers(settings.representation, region) for region in covers.regions)
    size = max(numbers, 1) / fold.validation.shape[1]
    return class_distances(covers, fold.validation), len(covers.regions), size
