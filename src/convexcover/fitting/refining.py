"""Refining, in which the regions of a cover move together to fit all the rows."""

import math
from typing import Any

import numpy as np

from convexcover.engine.nearest import RegionSet, least_by_group
from convexcover.engine.neighbours import squared_distances
from convexcover.engine.problem import Problem, Subclass
from convexcover.fitting.class_covers import ClassCovers
from convexcover.fitting.dataset import Dataset
from convexcover.fitting.merging import merge_copies
from convexcover.fitting.sampling import rank_in_class
from convexcover.fitting.settings import Settings
from convexcover.protocol import Exclusion, FloatArray, IndexArray, Region

#: The classes share this many centres, but each may have so many. Trusted rows get as many again.
CENTRES, CENTRES_A_CLASS = 12, 3
#: A centre stands for this many rows, or for d / 4, and is found among at most so many.
FEWEST_ROWS, MOST_ROWS = 12, 200
#: How many negatives shape the region around a centre.
NEGATIVES = 8


def cover_centres(rows: Dataset, settings: Settings, rng: np.random.Generator) -> ClassCovers:
    """Give each class the regions of a few cluster centres: a start that needs no growth."""
    count = max(CENTRES_A_CLASS, math.ceil(CENTRES / len(rows.classes)))
    centres: list[FloatArray] = []
    labels: list[int] = []
    for label in np.unique(rows.labels).tolist():
        for part in (~rows.is_trusted, rows.is_trusted):
            own = rng.permutation(np.flatnonzero(part & (rows.labels == label)))
            if len(own):
                found = _centres(rows.points[own[: count * MOST_ROWS]], count)
                centres += list(found)
                labels += [label] * len(found)
    subclasses, ranks = [], rank_in_class(np.array(labels))
    for at in np.sort(ranks.argsort(kind="stable")[: settings.max_regions]):
        others = np.flatnonzero(rows.labels != labels[at])
        negatives = rows.points[rng.choice(others, min(NEGATIVES, len(others)), replace=False)]
        problem = Problem(centres[at][None], negatives, settings.representation, Exclusion())
        region = problem.finish(Subclass(np.arange(1))).region
        subclasses.append(Subclass(np.arange(0), region, label=labels[at]))
    return ClassCovers(rows, settings, 1.0, subclasses)


def _centres(points: FloatArray, count: int) -> FloatArray:
    """Take one step of k-means from the first few points."""
    n, d = points.shape
    seeds = points[: min(count, math.ceil(n / max(FEWEST_ROWS, d / 4)))]
    nearest = np.concatenate([each.argmin(axis=1) for _, each in squared_distances(points, seeds)])
    return np.array([points[nearest == at].mean(axis=0) for at in np.unique(nearest)])


def refine_cover(start: ClassCovers, rows: Dataset) -> ClassCovers:
    """Refine the regions on `rows`, drop those that decide nothing, and count members anew.

    Refined distances have no scale but that of their differences. So the `unit` becomes the median
    lead of a row's nearest class over the next.
    """
    shape: Any = start.settings.representation
    labels, merged = start.labels, merge_copies(rows)
    regions = shape.refine(start.regions, labels, merged.points, merged.labels, _as_counts(merged))
    if len(regions) != len(labels):
        raise ValueError(f"`refine` of {shape.name!r} must return one region for each it is given.")
    # A region that was dropped comes back as another.
    kept = list({(id(regions[at]), labels[at]): at for at in range(len(labels))}.values())
    regions, labels = [regions[at] for at in kept], labels[kept]
    distances = _distances(shape, regions, rows.points)
    subclasses = []
    for label in np.unique(labels).tolist():
        own = np.flatnonzero(labels == label)
        for at in own[np.unique(distances[:, own].argmin(axis=1))]:
            members = np.flatnonzero((distances[:, at] <= 0) & (rows.labels == label))
            subclasses.append(Subclass(members, regions[at], label=label))
    unit = _typical_lead(distances[np.isin(rows.ids, merged.ids)], labels)
    return ClassCovers(rows, start.settings, unit, subclasses)


def class_distances(covers: ClassCovers, points: FloatArray) -> FloatArray:
    """Return the distance from each point to each class, in the cover's unit."""
    distances = _distances(covers.settings.representation, covers.regions, points)
    return least_by_group(distances, covers.labels, len(covers.rows.classes)) / covers.unit


def _as_counts(rows: Dataset) -> FloatArray:
    """Scale the votes so that a typical row of the lightest class counts once."""
    labels = np.unique(rows.labels)
    return rows.votes / min(np.median(rows.votes[rows.labels == label]) for label in labels)


def _distances(shape: Any, regions: list[Region], points: FloatArray) -> FloatArray:
    return RegionSet(shape, regions, np.zeros(len(regions)), 0.0).distances(points)


def _typical_lead(distances: FloatArray, labels: IndexArray) -> float:
    least = least_by_group(distances[:: 1 + len(distances) // 2000], labels, labels.max() + 1)
    leads = np.diff(np.sort(least, axis=1)[:, :2], axis=1)
    leads = leads[(leads > 0) & np.isfinite(leads)]
    return float(np.median(leads)) if len(leads) else 1.0
