"""Growing an ellipsoid while every negative stays out of reach.

Each candidate starts from the weights that the last one left. The duality gap of any weights
places the true ellipsoid between two levels of theirs, so Newton steps are taken only while some
negative falls between the two.
"""

import math
from typing import Any

import numpy as np

from convexcover.protocol import BoolArray, FloatArray, IndexArray
from convexcover.toolkit import (
    as_points,
    assign,
    dot,
    jit,
    jit_step,
    promote,
    tolerance_with,
)
from convexcover_ellipsoid.clearance import Shape, level, set_ridge, shape_of
from convexcover_ellipsoid.fitting import Solver, least_ellipsoid
from convexcover_ellipsoid.newton import MOST_STEPS, SOLVED_GAP, duality_gap, improve, whiten
from convexcover_ellipsoid.region import EllipsoidRegion
from convexcover_ellipsoid.state import (
    BLOCK,
    SUSPECTS,
    State,
    admit,
    fill_blocks,
    first_within,
    lift,
    negative_at,
    turn,
)

#: Between these multiples of τ in thickness, only `enclose` can say whether a set counts as flat.
SURELY_FLAT, SURELY_THICK = 1 / 16, 8.0
#: The two levels are too far apart to be worth testing until the gap is this small.
USEFUL_GAP = 1.0

REFUSED, ACCEPTED, UNSURE = 0, 1, 2


class EllipsoidGrower:
    """The compiled twin of the generic loop, for the hard rule and the margin."""

    _shape: Shape | None  # None once the subclass is left to `enclose`
    _region: EllipsoidRegion | None

    def __init__(
        self, positives: FloatArray, negatives: FloatArray, margin: float, solver: Solver
    ) -> None:
        self._positives, self._negatives = as_points(positives), as_points(negatives)
        self._margin, self._solver = margin, solver
        self._blocks = np.zeros((-(-len(negatives) // BLOCK), positives.shape[1], BLOCK))
        # Kernels cannot be interrupted, so each call takes fewer candidates the more they cost.
        self._stride = 1 + 100_000 // self._positives.shape[1] ** 2

    def start(self, seed: int) -> bool:
        n, d = self._negatives.shape
        origin, capacity = self._positives[seed], len(self._positives)
        points = np.concatenate([self._negatives, self._positives])
        points -= origin
        self._state = State(
            points=points,
            n_negatives=n,
            blocks=self._blocks,
            scratch=np.empty((d + 2, BLOCK)),
            suspects=np.arange(min(SUSPECTS, n)),
            members=np.full(capacity, seed, dtype=np.intp),
            weights=np.ones(capacity),
            size=np.ones(1, dtype=np.intp),
            lower=origin.copy(),
            upper=origin.copy(),
        )
        self._shape = Shape(*_point_shape())
        self._region = None
        reach = self._margin + tolerance_with(origin, origin, origin)
        return first_within(self._state, self._shape, reach, 0.0, 0)[1] > 0

    def offer(self, candidates: IndexArray, patience: int) -> BoolArray:
        verdicts = np.zeros(len(candidates), dtype=bool)
        position = refusals = 0
        while position < len(candidates) and refusals < patience:
            unsure = self._shape is None
            if self._shape is not None:
                problem = (self._state, self._shape, self._positives, self._margin)
                batch = candidates[: position + self._stride]
                fields, position, refusals, unsure = _offer(
                    *problem, batch, position, refusals, patience, verdicts
                )
                self._shape = Shape(*fields)
            if unsure:
                verdicts[position] = self._accepts_by_solving(candidates[position])
                position, refusals = position + 1, 0 if verdicts[position] else refusals + 1
        return verdicts

    def _accepts_by_solving(self, candidate: int) -> bool:
        state, point = self._state, self._positives[candidate]
        if self._region is None or self._region.directed_distance(point[None])[0] > 0:
            members = np.sort(np.append(state.members[: state.size[0]], candidate))
            region = least_ellipsoid(self._positives[members], self._solver)
            if (region.directed_distance(self._negatives) <= self._margin + region.tolerance).any():
                return False
            self._shape, self._region = None, region
        admit(state, candidate, point)
        return True


@jit
def _point_shape() -> tuple[Any, ...]:
    lifted = np.empty((1, 1))
    lifted[0, 0] = 1.0
    return shape_of(lifted, lifted[0], 0.0)[:]


@jit
def _offer(
    state: State,
    shape: Shape,
    positives: FloatArray,
    margin: float,
    candidates: IndexArray,
    position: int,
    refusals: int,
    patience: int,
    verdicts: BoolArray,
) -> tuple[tuple[Any, ...], int, int, bool]:
    """Go on from `position`. Return the shape's fields, both counts, and if it is unsure."""
    while position < len(candidates) and refusals < patience:
        candidate = candidates[position]
        verdict, shape = _try(state, shape, margin, candidate, positives[candidate])
        if verdict == UNSURE:
            return shape[:], position, refusals, True
        verdicts[position] = verdict == ACCEPTED
        position, refusals = position + 1, 0 if verdicts[position] else refusals + 1
    return shape[:], position, refusals, False


@jit_step
def _try(
    state: State, shape: Shape, margin: float, candidate: int, point: FloatArray
) -> tuple[int, Shape]:
    """Admit the candidate if it keeps the exclusion. Return the verdict, and the shape after it."""
    count, rank = state.size[0], len(shape.center)
    y = state.points[state.n_negatives + candidate]
    tolerance = tolerance_with(state.lower, state.upper, point)
    if math.sqrt(dot(y[rank:], y[rank:])) > SURELY_FLAT * tolerance:
        turn(state.points, y, rank)
        if rank + 1 == len(y):
            fill_blocks(state)
        # A point that adds a dimension weighs 1, and the others keep their weights.
        rank, share, weight = rank + 1, 1.0, 1.0
    else:
        n = rank + 1
        leverage = 1 / n + level(shape, y)
        if leverage <= 1:
            admit(state, candidate, point)
            return ACCEPTED, shape
        step = (leverage - 1) / (n * leverage - 1)  # Khachiyan's, which is the best toward y
        share, weight = 1 - step, n * step
    state.members[count], weights = candidate, np.empty(count + 1)
    for member in range(count):
        weights[member] = share * state.weights[member]
    weights[count] = weight
    verdict, grown = _judge(state, lift(state, rank), weights, margin, tolerance)
    if verdict != ACCEPTED:
        return verdict, shape
    admit(state, candidate, point)
    assign(state.weights, weights)
    set_ridge(grown, 0.0)
    return ACCEPTED, grown


@jit_step
def _judge(
    state: State, lifted: FloatArray, weights: FloatArray, margin: float, tolerance: float
) -> tuple[int, Shape]:
    """Improve `weights` until each negative is surely out of reach, or one is surely within it."""
    n, reach = len(lifted), margin + tolerance
    whitened, lengths = lifted.copy(), np.empty(n)
    whiten(whitened, weights, lengths)
    shape = shape_of(lifted, weights, reach)
    for axis in range(1, n):
        if not lengths[axis] > SURELY_THICK * tolerance * math.sqrt(n):
            return UNSURE, shape
    position = 0
    for _ in range(MOST_STEPS):
        gap = duality_gap(whitened)
        if gap <= USEFUL_GAP:
            # The true leverage of any point is within this factor of its present one.
            doubt = 1 + gap / 2 + math.sqrt(gap + gap**2 / 4) if gap > SOLVED_GAP else 1.0
            position, nearest = first_within(state, shape, reach, doubt - 1 / n, position)
            if nearest == math.inf:
                return ACCEPTED, shape
            if nearest <= 1 / doubt - 1 / n:
                slot = min(position, len(state.suspects) - 1)
                promote(state.suspects, slot, negative_at(state, position))
                return REFUSED, shape
        improve(whitened, weights)
        shape = shape_of(lifted, weights, reach)
    return UNSURE, shape
