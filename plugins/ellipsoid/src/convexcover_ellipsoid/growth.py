"""Growing an ellipsoid while every negative stays out of reach.

Each candidate starts from the weights that the last one left. The duality gap of any weights
places the true ellipsoid between two levels of theirs, so Newton steps are taken only while some
negative falls between the two.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from convexcover.protocol import BoolArray, FloatArray, IndexArray
from convexcover.toolkit import (
    as_points,
    assign,
    dot,
    jit,
    jit_inline,
    jit_lean,
    promote,
    subtract,
    tolerance_with,
    widen,
)
from convexcover_ellipsoid.clearance import (
    Shape,
    bound_block,
    clearance,
    level,
    set_ridge,
    shape_of,
)
from convexcover_ellipsoid.fitting import Solver, least_ellipsoid
from convexcover_ellipsoid.newton import MOST_STEPS, SOLVED_GAP, duality_gap, improve, whiten
from convexcover_ellipsoid.region import EllipsoidRegion

#: Between these multiples of τ in thickness, only `enclose` can say whether a set counts as flat.
SURELY_FLAT, SURELY_THICK = 1 / 16, 8.0
#: The two levels are too far apart to be worth testing until the gap is this small.
USEFUL_GAP = 1.0

#: How many of the negatives that lately refused are tried first, and how many others at a time.
SUSPECTS, BLOCK = 16, 64

REFUSED, ACCEPTED, UNSURE = 0, 1, 2


class State(NamedTuple):
    """A growing subclass.

    `points` holds the negatives and then the positives, measured from the seed, and turned so that
    the members span the first coordinates. Once they span all, `blocks` holds the negatives again,
    one a column. `suspects` are those that lately refused a candidate, the latest first.
    """

    points: FloatArray
    n_negatives: int
    blocks: FloatArray
    scratch: FloatArray
    suspects: IndexArray
    members: IndexArray
    weights: FloatArray
    size: IndexArray
    lower: FloatArray
    upper: FloatArray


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
        return _first_within(self._state, self._shape, reach, 0.0, 0)[1] > 0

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
        _admit(state, candidate, point)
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


@jit
def _try(
    state: State, shape: Shape, margin: float, candidate: int, point: FloatArray
) -> tuple[int, Shape]:
    """Admit the candidate if it keeps the exclusion. Return the verdict, and the shape after it."""
    count, rank = state.size[0], len(shape.center)
    y = state.points[state.n_negatives + candidate]
    tolerance = tolerance_with(state.lower, state.upper, point)
    if math.sqrt(dot(y[rank:], y[rank:])) > SURELY_FLAT * tolerance:
        _turn(state.points, y, rank)
        if rank + 1 == len(y):
            _fill_blocks(state)
        # A point that adds a dimension weighs 1, and the others keep their weights.
        rank, share, weight = rank + 1, 1.0, 1.0
    else:
        n = rank + 1
        leverage = 1 / n + level(shape, y)
        if leverage <= 1:
            _admit(state, candidate, point)
            return ACCEPTED, shape
        step = (leverage - 1) / (n * leverage - 1)  # Khachiyan's, which is the best toward y
        share, weight = 1 - step, n * step
    state.members[count], weights = candidate, np.empty(count + 1)
    for member in range(count):
        weights[member] = share * state.weights[member]
    weights[count] = weight
    verdict, grown = _judge(state, _lift(state, rank), weights, margin, tolerance)
    if verdict != ACCEPTED:
        return verdict, shape
    _admit(state, candidate, point)
    assign(state.weights, weights)
    set_ridge(grown, 0.0)
    return ACCEPTED, grown


@jit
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
            position, nearest = _first_within(state, shape, reach, doubt - 1 / n, position)
            if nearest == math.inf:
                return ACCEPTED, shape
            if nearest <= 1 / doubt - 1 / n:
                slot = min(position, len(state.suspects) - 1)
                promote(state.suspects, slot, _negative_at(state, position))
                return REFUSED, shape
        improve(whitened, weights)
        shape = shape_of(lifted, weights, reach)
    return UNSURE, shape


@jit_lean
def _first_within(
    state: State, shape: Shape, reach: float, outer: float, start: int
) -> tuple[int, float]:
    """Find the next negative whose clearance is at most `outer`: its position, and its clearance.

    Positions count the suspects, and then all the negatives. With none left, it is infinite.
    """
    n_suspects, bounds = len(state.suspects), state.scratch[-1]
    is_solid = len(shape.center) == state.points.shape[1]
    for position in range(start, n_suspects + state.n_negatives):
        negative = _negative_at(state, position)
        if is_solid and position >= n_suspects:
            if position == start or negative % BLOCK == 0:
                bound_block(shape, state.blocks[negative // BLOCK], reach, state.scratch)
            if bounds[negative % BLOCK] > outer:
                continue
        room = clearance(shape, state.points[negative], reach, outer)
        if room <= outer:
            return position, room
    return start, math.inf


@jit_inline
def _negative_at(state: State, position: int) -> int:
    n_suspects = len(state.suspects)
    return state.suspects[position] if position < n_suspects else position - n_suspects


@jit_lean
def _fill_blocks(state: State) -> None:
    for negative in range(state.n_negatives):
        for axis in range(state.points.shape[1]):
            state.blocks[negative // BLOCK, axis, negative % BLOCK] = state.points[negative, axis]


@jit
def _lift(state: State, rank: int) -> FloatArray:
    """Return the members and the candidate after them as columns (1, y)."""
    lifted = np.empty((rank + 1, state.size[0] + 1))
    for member in range(lifted.shape[1]):
        lifted[0, member], row = 1.0, state.n_negatives + state.members[member]
        for axis in range(rank):
            lifted[axis + 1, member] = state.points[row, axis]
    return lifted


@jit
def _turn(points: FloatArray, y: FloatArray, rank: int) -> None:
    """Reflect the coordinates from `rank` on, so that `y` needs only the first of them."""
    mirror = y[rank:].copy()
    mirror[0] += math.copysign(math.sqrt(dot(mirror, mirror)), mirror[0])
    scale = 2 / dot(mirror, mirror)
    for row in range(len(points)):
        subtract(points[row, rank:], scale * dot(points[row, rank:], mirror), mirror)


@jit_lean
def _admit(state: State, candidate: int, point: FloatArray) -> None:
    count = state.size[0]
    state.members[count], state.weights[count] = candidate, 0.0
    state.size[0] += 1
    widen(state.lower, state.upper, point)
