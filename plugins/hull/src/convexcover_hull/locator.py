"""The nearest of many hulls. Bounds on the distances tighten only until one group must win."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover.toolkit import (
    as_points,
    jit,
    jit_lean,
    jit_step,
    runaway_group,
    squared_distance,
    squared_gap,
)
from convexcover_hull.columns import aligned_zeros, as_columns
from convexcover_hull.region import HullRegion
from convexcover_hull.wolfe import EXACT, Goal, Work, distance_bounds, make_work

#: For each round: how loosely it measures the hulls that are still in the running, and the share of
#: the distance to the nearest centre within which it hopes that no rival comes.
ROUNDS = ((0.6, 0.5), (0.3, 0.15), (0.05, 0.0), (EXACT, 0.0))


class Hulls(NamedTuple):
    """Many hulls: their (d, m) arrays of vertices end to end, and what bounds them cheaply."""

    columns: FloatArray
    starts: IndexArray
    counts: IndexArray
    centers: FloatArray
    lowers: FloatArray
    uppers: FloatArray


class HullLocator:
    def __init__(self, regions: Sequence[HullRegion]) -> None:
        each = [region.vertices for region in regions]
        columns = [as_columns(vertices).ravel() for vertices in each]
        self._most_vertices = max(map(len, each))
        self._hulls = Hulls(
            columns=np.concatenate(columns, out=aligned_zeros(sum(map(len, columns)))),
            starts=np.cumsum([0, *map(len, columns)]),
            counts=np.array([len(vertices) for vertices in each]),
            centers=np.array([vertices.mean(axis=0) for vertices in each]),
            lowers=np.array([vertices.min(axis=0) for vertices in each]),
            uppers=np.array([vertices.max(axis=0) for vertices in each]),
        )

    def nearest_group(self, X: FloatArray, groups: IndexArray, slack: float) -> IndexArray:
        X = as_points(X, self._hulls.centers.shape[1])
        work = make_work(X.shape[1], self._most_vertices)
        return _nearest_groups(self._hulls, work, X, groups, slack)


@jit
def _nearest_groups(
    hulls: Hulls, work: Work, X: FloatArray, groups: IndexArray, slack: float
) -> IndexArray:
    winners = np.full(len(X), -1)
    lower, upper = np.empty(len(groups)), np.empty(len(groups))
    for row in range(len(X)):
        x = X[row]
        best = _bound_cheaply(hulls, x, lower, upper)
        to_center = upper[best]
        for looseness, hope in ROUNDS:
            enough = max(_nearest_rival(lower, groups, best) - 2 * slack, hope * to_center)
            best = _tighten(hulls, work, x, groups, lower, upper, best, enough, slack, looseness)
            # Depths are not measured, so two groups that both hold x leave it undecided.
            winners[row] = runaway_group(lower, upper, groups, slack)
            if winners[row] >= 0:
                break
    return winners


@jit_step
def _tighten(
    hulls: Hulls,
    work: Work,
    x: FloatArray,
    groups: IndexArray,
    lower: FloatArray,
    upper: FloatArray,
    best: int,
    enough: float,
    slack: float,
    looseness: float,
) -> int:
    """Narrow the bounds that can still matter, and return the hull with the least upper one.

    Once a hull is within `enough`, its group leads, and only rivals are measured. So a point deep
    inside a hull is not followed all the way to distance 0.
    """
    first = best
    for step in range(len(groups)):
        hull, is_led = (first + step) % len(groups), upper[best] <= enough
        if lower[hull] > upper[best] + slack or (is_led and groups[hull] == groups[best]):
            continue
        cells = hulls.columns[hulls.starts[hull] : hulls.starts[hull + 1]]
        columns = cells.reshape(len(x), len(cells) // len(x))
        goal = Goal(0.0 if is_led else enough, upper[best] + slack, looseness)
        low, high = distance_bounds(work, columns, hulls.counts[hull], x, hulls.centers[hull], goal)
        lower[hull], upper[hull] = max(lower[hull], low), min(upper[hull], high)
        if upper[hull] < upper[best]:
            best = hull
    return best


@jit_lean
def _nearest_rival(lower: FloatArray, groups: IndexArray, best: int) -> float:
    least = np.inf
    for hull in range(len(groups)):
        if groups[hull] != groups[best]:
            least = min(least, lower[hull])
    return least


@jit_lean
def _bound_cheaply(hulls: Hulls, x: FloatArray, lower: FloatArray, upper: FloatArray) -> int:
    """Bound each distance by the hull's box and its centre, and return the likeliest hull."""
    best = 0
    for hull in range(len(lower)):
        lower[hull] = math.sqrt(squared_gap(hulls.lowers[hull], hulls.uppers[hull], x))
        upper[hull] = math.sqrt(squared_distance(hulls.centers[hull], x))
        if upper[hull] < upper[best]:
            best = hull
    return best
