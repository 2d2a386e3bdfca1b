"""Growing a ball under any exclusion."""

import math
from typing import Any, NamedTuple

import numpy as np

from convexcover.protocol import BoolArray, Exclusion, FloatArray, IndexArray
from convexcover.toolkit import (
    as_points,
    jit_lean,
    jit_step,
    squared_distance,
    tolerance_with,
    widen,
)
from convexcover_ball.guard import Guard, Probe, excludes, move_origin, suspects_refuse
from convexcover_ball.kernels import store_offset
from convexcover_ball.solver import PIVOTS_PER_SLOT, admit, farthest, is_held
from convexcover_ball.support import Support, copy_support, empty_support, squared_radius

#: A candidate this many squared radii from the centre is first tried with one member alone.
FAR = 6.0
#: The fields of Members, a Guard and two Supports. numba reads plain tuples faster than named ones.
State = tuple[tuple[Any, ...], ...]


class Members(NamedTuple):
    """The first `size` columns of `offsets`, measured from the seed, and the bounds that τ needs.

    `candidate` is measured from the seed too.
    """

    size: IndexArray
    offsets: FloatArray
    distances: FloatArray
    lower: FloatArray
    upper: FloatArray
    candidate: FloatArray


class BallGrower:
    """The compiled twin of the generic loop."""

    def __init__(self, positives: FloatArray, negatives: FloatArray, exclusion: Exclusion) -> None:
        n, d = len(positives) + 1, positives.shape[1]  # a candidate takes a column too
        members = Members(np.zeros(1, np.intp), np.empty((d, n)), np.empty(n), *np.empty((3, d)))
        parts = members, Guard.of(negatives, exclusion), empty_support(n, d), empty_support(n, d)
        self._state: State = tuple(map(tuple, parts))
        self._positives = as_points(positives)

    def start(self, seed: int) -> bool:
        return _start(self._state[:3], self._positives[seed])

    def offer(self, candidates: IndexArray, patience: int) -> BoolArray:
        verdicts = np.zeros(len(candidates), dtype=bool)
        _offer(self._state, self._positives, candidates, patience, verdicts)
        return verdicts


@jit_lean
def _start(state: State, seed: FloatArray) -> bool:
    members, guard, ball = Members(*state[0]), Guard(*state[1]), Support(*state[2])
    move_origin(guard, seed)
    for axis in range(len(seed)):
        members.lower[axis] = members.upper[axis] = seed[axis]
        members.offsets[axis, 0] = ball.center[axis] = 0.0
    members.size[0] = ball.size[0] = 1
    ball.columns[0], ball.weights[0] = 0, 1.0
    return excludes(guard, Probe(ball.center, 0.0, 0.0, tolerance_with(seed, seed, seed)))


@jit_lean
def _offer(
    state: State, positives: FloatArray, candidates: IndexArray, patience: int, verdicts: BoolArray
) -> None:
    members, guard = Members(*state[0]), Guard(*state[1])
    ball, trial = Support(*state[2]), Support(*state[3])
    copy_support(ball, trial)
    refusals = 0
    for position in range(len(candidates)):
        point = positives[candidates[position]]
        if _accepts(members, guard, ball, trial, point):
            widen(members.lower, members.upper, point)
            members.size[0] += 1
            verdicts[position], refusals = True, 0
        else:
            refusals += 1
            if refusals == patience:
                return


@jit_step
def _accepts(
    members: Members, guard: Guard, ball: Support, trial: Support, point: FloatArray
) -> bool:
    """Put `point` in the next column and make `ball` hold it, unless that breaks the rule.

    `trial` equals `ball` before and after.
    """
    for axis in range(len(point)):
        members.candidate[axis] = point[axis] - guard.origin[axis]
    distance, radius = squared_distance(members.candidate, ball.center), squared_radius(ball)
    if distance > FAR * radius and _midpoint_refuses(members, guard):
        return False
    store_offset(members.offsets, members.size[0], point, guard.origin)
    if distance <= radius:
        return True
    if _stretch(members, guard, trial, tolerance_with(members.lower, members.upper, point)):
        copy_support(trial, ball)
        return True
    copy_support(ball, trial)
    return False


@jit_step
def _midpoint_refuses(members: Members, guard: Guard) -> bool:
    """Try to refuse without a solve, from the ball of the candidate and the farthest member."""
    center, distances = members.candidate, members.distances[: members.size[0]]
    partner = farthest(members.offsets, center, distances)
    inner = distances[partner] / 4
    for axis in range(len(center)):
        center[axis] = (center[axis] + members.offsets[axis, partner]) / 2
    outer = distances[farthest(members.offsets, center, distances)]
    return suspects_refuse(guard, _estimate(center, inner, outer))


@jit_step
def _stretch(members: Members, guard: Guard, trial: Support, tolerance: float) -> bool:
    """Solve for the members and the next column, and say if their ball keeps the rule."""
    outlier = members.size[0]
    distances = members.distances[: outlier + 1]
    for _ in range(PIVOTS_PER_SLOT * len(trial.columns)):
        admit(trial, members.offsets, outlier)
        outlier = farthest(members.offsets, trial.center, distances)
        probe = _estimate(trial.center, squared_radius(trial), distances[outlier])
        if suspects_refuse(guard, probe):
            return False
        if is_held(trial, distances, outlier):
            break
    return excludes(guard, Probe(trial.center, math.sqrt(distances[outlier]), 0.0, tolerance))


@jit_step
def _estimate(center: FloatArray, inner: float, outer: float) -> Probe:
    """Bound the ball of all the points, given the ball of some, whose squared radius is `inner`.

    Let `outer` be the greatest squared distance from `center`. If the true centre lies s away,
    the true radius r has inner + s² ≤ r² ≤ outer − s². The worst case is the greatest such s.
    """
    gap = max(outer - inner, 0.0) / 2
    return Probe(center, math.sqrt(inner + gap), math.sqrt(gap), 0.0)
