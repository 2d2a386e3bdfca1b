"""Testing the exclusion on many balls that hold one point, the origin."""

import math
from typing import NamedTuple, Self

import numpy as np

from convexcover.protocol import Exclusion, FloatArray, IndexArray
from convexcover.toolkit import (
    FIRST,
    as_points,
    assign,
    dot,
    jit_inline,
    jit_lean,
    jit_step,
    squared_distance,
)
from convexcover_ball.kernels import measure_columns, store_offset

#: How many of the negatives that lately lay inside a ball are tried first.
SUSPECTS = 16
#: How many negatives are measured between two looks at the verdict.
BLOCK = 128
#: The factor by which the horizon widens.
WIDENING = 1.25


class Guard(NamedTuple):
    """The negatives, and the rule that they impose.

    A ball can touch only negatives as near the origin as its own far side. So `near` holds just
    those within `horizon`, as offsets, one a column, with the suspects in front. `counts` says
    how many it holds, and how many have become suspects.
    """

    negatives: FloatArray
    margin: float
    most_inside: int
    depth_budget: float
    origin: FloatArray
    from_origin: FloatArray
    horizon: FloatArray
    near: FloatArray
    counts: IndexArray
    distances: FloatArray

    @classmethod
    def of(cls, negatives: FloatArray, exclusion: Exclusion) -> Self:
        n, d = negatives.shape
        return cls(
            negatives=as_points(negatives),
            margin=exclusion.margin,
            most_inside=exclusion.most_inside(n),
            depth_budget=exclusion.depth_budget,
            origin=np.empty(d),
            from_origin=np.empty(n),
            horizon=np.empty(1),
            near=np.empty((d, n)),
            counts=np.empty(2, np.intp),
            distances=np.empty(BLOCK),
        )


class Probe(NamedTuple):
    """A ball under test, whose true centre may lie up to `blur` from `center`."""

    center: FloatArray
    radius: float
    blur: float
    tolerance: float


@jit_lean
def move_origin(guard: Guard, origin: FloatArray) -> None:
    """Forget every ball so far, and prepare for those that hold `origin`."""
    assign(guard.origin, origin)
    nearest = np.inf
    for row in range(len(guard.negatives)):
        guard.from_origin[row] = math.sqrt(squared_distance(guard.negatives[row], origin))
        nearest = min(nearest, guard.from_origin[row])
    guard.counts[0] = guard.counts[1] = 0
    guard.horizon[0] = -1.0
    _widen_horizon(guard, WIDENING * nearest)


@jit_inline
def suspects_refuse(guard: Guard, probe: Probe) -> bool:
    """Say if the suspects alone break the rule."""
    distances = guard.distances[: min(SUSPECTS, guard.counts[0])]
    count = _count_inside(guard, probe, FIRST, distances)
    if count == 0 or count > guard.most_inside:
        return count > 0
    return _total_depth(probe, distances) > guard.depth_budget


@jit_inline
def excludes(guard: Guard, probe: Probe) -> bool:
    """Say if the ball keeps the rule."""
    far_side = math.sqrt(dot(probe.center, probe.center)) + _reach(guard, probe)
    first, count, depth = FIRST, 0, 0.0
    while True:
        if first == guard.counts[0]:
            if not guard.horizon[0] < far_side:
                return True
            # In steps, because a ball that is far too large is refused by the nearest negatives.
            _widen_horizon(guard, max(WIDENING * guard.horizon[0], far_side / 16))
            continue
        distances = guard.distances[: min(BLOCK, guard.counts[0] - first)]
        inside = _count_inside(guard, probe, first, distances)
        if inside > 0:
            _suspect_deepest(guard, first, distances)
            count, depth = count + inside, depth + _total_depth(probe, distances)
            if count > guard.most_inside or depth > guard.depth_budget:
                return False
        first += len(distances)


@jit_step
def _reach(guard: Guard, probe: Probe) -> float:
    """Return the distance from the centre within which a negative surely counts as inside."""
    return probe.radius - probe.blur + guard.margin + probe.tolerance


@jit_step
def _count_inside(guard: Guard, probe: Probe, first: int, distances: FloatArray) -> int:
    """Fill `distances`, squared, for the columns from `first` on, and count those inside."""
    measure_columns(guard.near, first, probe.center, distances)
    limit, count = _reach(guard, probe) ** 2, 0
    for column in range(len(distances)):
        count += distances[column] <= limit
    return count


@jit_step
def _total_depth(probe: Probe, distances: FloatArray) -> float:
    total = 0.0
    for column in range(len(distances)):
        total += max(probe.radius - probe.blur - math.sqrt(distances[column]), 0.0)
    return total / probe.radius if total else 0.0


@jit_lean
def _widen_horizon(guard: Guard, horizon: float) -> None:
    count, before = guard.counts[0], guard.horizon[0]
    for row in range(len(guard.negatives)):
        if (before < guard.from_origin[row]) & (guard.from_origin[row] <= horizon):
            store_offset(guard.near, count, guard.negatives[row], guard.origin)
            count += 1
    guard.counts[0], guard.horizon[0] = count, horizon


@jit_step
def _suspect_deepest(guard: Guard, first: int, distances: FloatArray) -> None:
    """Swap the deepest of the columns from `first` on with the suspect of longest standing."""
    deepest = 0
    for column in range(len(distances)):
        if distances[column] < distances[deepest]:
            deepest = column
    near, column, slot = guard.near, first + deepest, SUSPECTS - 1 - guard.counts[1] % SUSPECTS
    if column >= SUSPECTS:
        for axis in range(len(near)):
            near[axis, slot], near[axis, column] = near[axis, column], near[axis, slot]
        guard.counts[1] += 1
