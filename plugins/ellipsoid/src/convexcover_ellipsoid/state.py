"""A growing subclass: its members, and the search for a negative within reach of them."""

import math
from typing import NamedTuple

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover.toolkit import dot, jit, jit_inline, jit_lean, subtract, widen
from convexcover_ellipsoid.clearance import Shape, bound_block, clearance

#: How many of the negatives that lately refused are tried first, and how many others at a time.
SUSPECTS, BLOCK = 16, 64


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


@jit_lean
def first_within(
    state: State, shape: Shape, reach: float, outer: float, start: int
) -> tuple[int, float]:
    """Find the next negative whose clearance is at most `outer`: its position, and its clearance.

    Positions count the suspects, and then all the negatives. With none left, it is infinite.
    """
    n_suspects, bounds = len(state.suspects), state.scratch[-1]
    is_solid = len(shape.center) == state.points.shape[1]
    for position in range(start, n_suspects + state.n_negatives):
        negative = negative_at(state, position)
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
def negative_at(state: State, position: int) -> int:
    n_suspects = len(state.suspects)
    return state.suspects[position] if position < n_suspects else position - n_suspects


@jit_lean
def fill_blocks(state: State) -> None:
    for negative in range(state.n_negatives):
        for axis in range(state.points.shape[1]):
            state.blocks[negative // BLOCK, axis, negative % BLOCK] = state.points[negative, axis]


@jit
def lift(state: State, rank: int) -> FloatArray:
    """Return the members and the candidate after them as columns (1, y)."""
    lifted = np.empty((rank + 1, state.size[0] + 1))
    for member in range(lifted.shape[1]):
        lifted[0, member], row = 1.0, state.n_negatives + state.members[member]
        for axis in range(rank):
            lifted[axis + 1, member] = state.points[row, axis]
    return lifted


@jit
def turn(points: FloatArray, y: FloatArray, rank: int) -> None:
    """Reflect the coordinates from `rank` on, so that `y` needs only the first of them."""
    mirror = y[rank:].copy()
    mirror[0] += math.copysign(math.sqrt(dot(mirror, mirror)), mirror[0])
    scale = 2 / dot(mirror, mirror)
    for row in range(len(points)):
        subtract(points[row, rank:], scale * dot(points[row, rank:], mirror), mirror)


@jit_lean
def admit(state: State, candidate: int, point: FloatArray) -> None:
    count = state.size[0]
    state.members[count], state.weights[count] = candidate, 0.0
    state.size[0] += 1
    widen(state.lower, state.upper, point)
