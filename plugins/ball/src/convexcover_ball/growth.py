"""Growing a ball under any exclusion."""

import math
from typing import NamedTuple

import numpy as np

from convexcover.protocol import BoolArray, Exclusion, FloatArray, IndexArray
from convexcover.toolkit import as_points, jit_lean, tolerance_with, widen
from convexcover_ball.guard import Guard, Probe, excludes, move_origin, suspects_refuse
from convexcover_ball.kernels import store_offset
from convexcover_ball.solver import PIVOTS_PER_SLOT, admit, farthest, is_held
from convexcover_ball.support import Support, copy_support, squared_radius


class Members(NamedTuple):
    """The first `count` columns of `offsets`, measured from the seed, and the bounds that τ needs.

    A candidate waits in the next column.
    """

    count: IndexArray
    offsets: FloatArray
    distances: FloatArray
    lower: FloatArray
    upper: FloatArray


class BallGrower:
    """The compiled twin of the generic loop."""

    def __init__(self, positives: FloatArray, negatives: FloatArray, exclusion: Exclusion) -> None:
        n, d = positives.shape
        self._positives = as_points(positives)
        self._members = Members(
            np.zeros(1, np.intp), np.empty((d, n + 1)), np.empty(n + 1), np.empty(d), np.empty(d)
        )
        self._guard = Guard.of(negatives, exclusion)
        self._ball, self._trial = Support.empty(n + 1, d), Support.empty(n + 1, d)

    def start(self, seed: int) -> bool:
        return _start(self._members, self._guard, self._ball, self._positives[seed])

    def offer(self, candidates: IndexArray, patience: int) -> BoolArray:
        verdicts = np.zeros(len(candidates), dtype=bool)
        state = self._members, self._guard, self._ball, self._trial
        _offer(*state, self._positives, candidates, patience, verdicts)
        return verdicts


@jit_lean
def _start(members: Members, guard: Guard, ball: Support, seed: FloatArray) -> bool:
    move_origin(guard, seed)
    for axis in range(len(seed)):
        members.lower[axis] = members.upper[axis] = seed[axis]
        members.offsets[axis, 0] = ball.center[axis] = 0.0
    members.count[0] = ball.size[0] = 1
    ball.columns[0], ball.weights[0] = 0, 1.0
    return excludes(guard, Probe(ball.center, 0.0, 0.0, tolerance_with(seed, seed, seed)))


@jit_lean
def _offer(
    members: Members,
    guard: Guard,
    ball: Support,
    trial: Support,
    positives: FloatArray,
    candidates: IndexArray,
    patience: int,
    verdicts: BoolArray,
) -> None:
    refusals = 0
    for position in range(len(candidates)):
        point, column = positives[candidates[position]], members.count[0]
        store_offset(members.offsets, column, point, guard.origin)
        distance = 0.0
        for axis in range(len(point)):
            distance += (members.offsets[axis, column] - ball.center[axis]) ** 2
        if distance <= squared_radius(ball) or _stretch(members, guard, ball, trial, point):
            widen(members.lower, members.upper, point)
            members.count[0] += 1
            verdicts[position], refusals = True, 0
        else:
            refusals += 1
            if refusals == patience:
                return


@jit_lean
def _stretch(
    members: Members, guard: Guard, ball: Support, trial: Support, point: FloatArray
) -> bool:
    """Make `ball` hold the waiting candidate too, unless that breaks the rule."""
    tolerance = tolerance_with(members.lower, members.upper, point)
    outlier = members.count[0]
    distances = members.distances[: outlier + 1]
    copy_support(ball, trial)
    for _ in range(PIVOTS_PER_SLOT * len(trial.columns)):
        admit(trial, members.offsets, outlier)
        outlier = farthest(trial, members.offsets, distances)
        if is_held(trial, distances, outlier):
            break
        # If the centre has yet to move by s, the final radius r has r² ≥ inner + s² and
        # r² ≤ outer − s². That bounds s, and most refusals are certain long before the end.
        inner, outer = squared_radius(trial), distances[outlier]
        radius, blur = math.sqrt((outer + inner) / 2), math.sqrt(abs(outer - inner) / 2)
        if suspects_refuse(guard, Probe(trial.center, radius, blur, tolerance)):
            return False
    probe = Probe(trial.center, math.sqrt(distances[outlier]), 0.0, tolerance)
    if suspects_refuse(guard, probe) or not excludes(guard, probe):
        return False
    copy_support(trial, ball)
    return True
