"""A search that settles one kind of setting at a time, starting from the usual ones."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed

from convexcover.estimators.tuning.codebooks import learn_codebooks
from convexcover.estimators.tuning.judging import Judge
from convexcover.estimators.tuning.rows import InnerFold
from convexcover.estimators.tuning.settings import Geometry, Settings, Smoothing
from convexcover.estimators.tuning.trials import GAINS, Staging, stage, trial
from convexcover.progress import Progress
from convexcover.protocol import FloatArray, Representation, traits_of

#: Geometries that keep the columns apart, and those that mix them, for isotropic shapes.
UPRIGHT = (Geometry("blended"), Geometry("blended", "weighted"), Geometry("range"))
MIXING = (
    Geometry("blended", "learned"),
    Geometry("standard", "learned"),
    Geometry("standard", "whitened"),
)
#: For a wide column that matters only together with another, which its class shares cannot show.
ONE_HOT = (Geometry("blended", one_hot=True), Geometry("blended", "weighted", one_hot=True))
#: With more features, neither the mixing geometries nor those are tried.
MOST_FEATURES = 300
#: How many geometries, those with the best smooth vote, are covered at all.
SHORTLIST = 3
EDITS, MARGINS, THINNINGS = (None, 0.3), (0.05, 0.4), (0.2, 0.4)
#: Each is tried only if the one before it is the best so far.
WIDE_MARGINS = (0.4, 0.6, 0.8, 1.0)
#: A model of half the size is worth this share of the Brier score.
SIZE_PRICE = 0.015


class Result(NamedTuple):
    """A candidate over all folds."""

    representation: Representation
    settings: Settings
    score: float
    brier: float
    accuracy: float
    n_regions: float
    n_points: float
    distances: FloatArray

    @property
    def merit(self) -> tuple[float, float]:
        """The score less the price of size; where that ties, the Brier score."""
        size = math.log2(self.n_regions * self.n_points)
        return self.score - SIZE_PRICE * size * (self.brier + 1e-3), -self.brier


class Search:
    """Tries candidates on the folds, and keeps every result."""

    def __init__(
        self,
        folds: Sequence[InnerFold],
        judge: Judge,
        max_regions: int | None,
        parallel: Parallel,
        progress: Progress,
    ) -> None:
        self.results: list[Result] = []
        self._folds, self._judge, self._max_regions = folds, judge, max_regions
        self._parallel, self._progress = parallel, progress
        self._stagings: dict[Geometry, list[Staging]] = {}

    def tune(self, shape: Representation) -> Result:
        """Return the best result for one representation."""
        self._progress.stage(f"{shape.name}: scaling and metric")
        shortlist = self._shortlist(shape)
        best = self._best(shape, [Settings(geometry) for geometry in shortlist])
        if self._judge.scorer is not None:
            # A user's score may care for rare classes in a way that plain votes would not.
            balanced = best.geometry._replace(balance=True)
            self._stage([balanced])
            best = self._best(shape, [Settings(balanced)])
        self._progress.stage(f"{shape.name}: editing")
        best = self._best(shape, [best._replace(edit=edit) for edit in EDITS])
        self._progress.stage(f"{shape.name}: margin")
        best = self._best(shape, [best._replace(margin=margin) for margin in MARGINS])
        for narrower, wider in itertools.pairwise(WIDE_MARGINS):
            if best.margin == narrower:
                best = self._best(shape, [best._replace(margin=wider)])
        if traits_of(shape).support_size is None:  # else a region's size is bounded anyway
            self._progress.stage(f"{shape.name}: thinning")
            self._best(shape, [best._replace(thin=share) for share in THINNINGS])
        return self._leader(shape)

    def smoothing(self, geometry: Geometry) -> Smoothing:
        """Return the smooth vote that validates best in `geometry`."""
        return min(self._stagings[geometry][0].errors, key=lambda s: self._error(geometry, s))

    def _error(self, geometry: Geometry, smoothing: Smoothing) -> float:
        return sum(staging.errors[smoothing] for staging in self._stagings[geometry])

    def _shortlist(self, shape: Representation) -> list[Geometry]:
        rows = self._folds[0].training
        n_numeric, books = len(rows.schema.numeric), learn_codebooks(rows)
        n_features = n_numeric + sum(book.shape[1] for book in books)
        n_hot = n_numeric + sum(map(len, rows.schema.categories))
        may_mix = traits_of(shape).isotropic and 1 < n_features <= MOST_FEATURES
        may_widen = n_features < n_hot <= MOST_FEATURES
        geometries = [*UPRIGHT, *(MIXING if may_mix else ()), *(ONE_HOT if may_widen else ())]
        self._stage(geometries)
        geometries.sort(key=lambda geometry: self._error(geometry, self.smoothing(geometry)))
        return geometries[:SHORTLIST]

    def _stage(self, geometries: Iterable[Geometry]) -> None:
        new = [geometry for geometry in geometries if geometry not in self._stagings]
        tasks = (delayed(stage)(fold, geometry) for geometry in new for fold in self._folds)
        self._stagings |= zip(new, self._by_candidate(tasks), strict=True)

    def _best(self, shape: Representation, candidates: Sequence[Settings]) -> Settings:
        """Try `candidates`, and return the best settings for `shape` so far."""
        limits = self._max_regions, len(self._judge.classes)
        tasks = (
            delayed(trial)(staging, self.smoothing(each.geometry), shape, each, fold.seed, *limits)
            for each in candidates
            for staging, fold in zip(self._stagings[each.geometry], self._folds, strict=True)
        )
        for settings, trials in zip(candidates, self._by_candidate(tasks), strict=True):
            previous = None
            for gain in GAINS:
                each, n_regions, n_points = zip(*(t[gain] for t in trials), strict=True)
                if n_regions == previous:  # this gain pruned nothing more
                    continue
                previous, distances = n_regions, np.concatenate(each)
                sizes = float(np.mean(n_regions)), float(np.mean(n_points))
                scores = self._judge.scores(distances)
                pruned = settings._replace(min_gain=gain)
                self.results.append(Result(shape, pruned, *scores, *sizes, distances))
        return self._leader(shape).settings

    def _leader(self, shape: Representation) -> Result:
        return max((r for r in self.results if r.representation is shape), key=lambda r: r.merit)

    def _by_candidate(self, tasks: Iterable[Any]) -> list[list[Any]]:
        done, step = self._parallel(tasks), len(self._folds)
        return [done[start : start + step] for start in range(0, len(done), step)]
