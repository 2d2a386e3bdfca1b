"""The work done on one fold. These functions run in joblib's workers."""

from typing import NamedTuple

import numpy as np

from convexcover.engine.editing import lead_of
from convexcover.engine.measuring import rough_distances
from convexcover.engine.nearest import least_by_group
from convexcover.engine.sample import Sample
from convexcover.estimators.tuning.rows import InnerFold
from convexcover.estimators.tuning.settings import (
    PENALTIES,
    SHARPNESSES,
    Geometry,
    Settings,
    Smoothing,
    Space,
    grow,
)
from convexcover.estimators.tuning.threads import one_blas_thread
from convexcover.protocol import FloatArray, IndexArray, Representation, traits_of

GAINS = (1.0, 2.0, 4.0, 8.0, 16.0)
#: Distances this loose are several times cheaper, and err by far less than they may.
LOOSENESS = 0.15


class Staging(NamedTuple):
    """A fold in one geometry, with each smooth vote's validation error and training leads."""

    sample: Sample
    validation: FloatArray
    errors: dict[Smoothing, float]
    leads: dict[Smoothing, FloatArray]


class FoldResult(NamedTuple):
    """One candidate on one fold. Distances are to each class, in typical clearances."""

    distances: FloatArray
    n_regions: int
    n_points: int


@one_blas_thread
def stage(fold: InnerFold, geometry: Geometry) -> Staging:
    space = Space.learn(fold.training, geometry, fold.seed)
    scored = fold.validation.balanced() if geometry.balance else fold.validation
    validation = space.embedding.points(scored.table)
    errors, leads = {}, {}
    for sharpness in SHARPNESSES:
        vote = space.vote(sharpness, PENALTIES)
        both = zip(PENALTIES, vote.at(validation), vote.at(space.sample.points), strict=True)
        for penalty, outside, inside in both:
            smoothing = Smoothing(sharpness, penalty)
            errors[smoothing] = brier(outside.clip(0, 1), scored.labels, scored.weights)
            leads[smoothing] = lead_of(inside, space.sample.labels)
    return Staging(space.sample, validation, errors, leads)


@one_blas_thread
def trial(
    staging: Staging,
    smoothing: Smoothing,
    representation: Representation,
    settings: Settings,
    seed: int,
    max_regions: int | None,
    n_classes: int,
) -> dict[float, FoldResult]:
    """Try `settings` with each least gain. Those only drop regions, so one cover serves."""
    covers, unit = grow(staging.sample, staging.leads[smoothing], representation, settings, seed)
    covers = covers.prune(GAINS[0], max_regions).enclose(settings.thin)
    distances = rough_distances(covers.regions, staging.validation, LOOSENESS) / unit
    # A region's size goes with the points that define it.
    support_size, d = traits_of(representation).support_size, staging.validation.shape[1]
    sizes = np.array(
        [support_size(d) if support_size else len(p.draft.members) for p in covers.pieces]
    )
    outcomes = {}
    for gain in GAINS:
        kept = np.array([piece.gain >= gain for piece in covers.pieces])
        least = least_by_group(distances[:, kept], covers.labels[kept], n_classes)
        outcomes[gain] = FoldResult(least, int(kept.sum()), int(sizes[kept].sum()))
    return outcomes


def brier(shares: FloatArray, labels: IndexArray, weights: FloatArray) -> float:
    """Return the mean squared error of class `shares`, (n, n_classes)."""
    errors = np.square(shares - (labels[:, None] == np.arange(shares.shape[1]))).sum(axis=1)
    return float(np.average(errors, weights=weights))
