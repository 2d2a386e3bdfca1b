"""Finding the rows that are vertices, by measuring each against the hull of the others."""

from typing import NamedTuple

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover.toolkit import jit_lean, jit_step
from convexcover_hull.columns import make_columns, set_column
from convexcover_hull.measuring import BLOCK_ROWS
from convexcover_hull.wolfe import EXACT, Goal, Work, distance_bounds, make_work

#: In whitened coordinates, a point this near the hull of the others is no vertex.
FLUSH = 1e-11
#: One row in this many is tested while the first pass finds none inside.
SAMPLING = 4


class Sieve(NamedTuple):
    """Whitened points. The leading rows of `order` are those kept so far, and fill `columns`."""

    Z: FloatArray
    origin: FloatArray
    order: IndexArray
    columns: FloatArray
    work: Work


def find_vertices(Z: FloatArray) -> IndexArray:
    """Return the rows that are vertices, of whitened points around the origin."""
    # With the outermost rows first, few that are not vertices outlast the first pass.
    order = np.argsort(-np.square(Z).sum(axis=1), kind="stable")
    m, d = Z.shape
    sieve, count = Sieve(Z, np.zeros(d), order, make_columns(d, m), make_work(d, m)), 0
    for start in range(0, m, BLOCK_ROWS):
        count = _gather(sieve, count, start, min(start + BLOCK_ROWS, m))
    for stop in range(count, 0, -BLOCK_ROWS):
        count = _weed(sieve, count, max(stop - BLOCK_ROWS, 0), stop)
    return np.sort(order[:count])


@jit_lean
def _gather(sieve: Sieve, count: int, start: int, stop: int) -> int:
    """Keep each row, unless it lies in the hull of those before."""
    streak = 0
    for row in sieve.order[start:stop]:
        # This pass only spares the next one work, so while it drops nothing it just samples.
        is_tested = streak < SAMPLING or streak % SAMPLING == 0
        if is_tested and not _is_outside(sieve, count, row):
            streak = 0
        else:
            _place(sieve, count, row)
            count, streak = count + 1, streak + 1
    return count


@jit_lean
def _weed(sieve: Sieve, count: int, start: int, stop: int) -> int:
    """Take out the row in each slot, and put it back only if it lies outside the others' hull."""
    for slot in range(stop - 1, start - 1, -1):
        row, count = sieve.order[slot], count - 1
        _place(sieve, slot, sieve.order[count])
        if _is_outside(sieve, count, row):
            _place(sieve, count, row)
            count += 1
    return count


@jit_step
def _is_outside(sieve: Sieve, count: int, row: int) -> bool:
    if count == 0:
        return True
    x, goal = sieve.Z[row], Goal(FLUSH, FLUSH, EXACT)
    return distance_bounds(sieve.work, sieve.columns, count, x, sieve.origin, goal)[1] > FLUSH


@jit_step
def _place(sieve: Sieve, slot: int, row: int) -> None:
    sieve.order[slot] = row
    set_column(sieve.columns, slot, sieve.Z[row])
