"""What one hull answers through Wolfe's algorithm: distance, depth along a ray, and vertices."""

import math

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover.toolkit import FIRST, dot, jit_lean
from convexcover_hull.columns import set_column
from convexcover_hull.wolfe import EXACT, Goal, Work, distance_bounds

#: In whitened coordinates, a point this near the hull of the others is no vertex.
FLUSH = 1e-11
#: One row in this many is tested while the first pass finds none inside.
SAMPLING = 4


@jit_lean
def measure_gaps(
    work: Work,
    columns: FloatArray,
    count: int,
    center: FloatArray,
    goal: Goal,
    X: FloatArray,
    gaps: FloatArray,
) -> None:
    """Write each row's distance to the hull, which is 0 inside."""
    for row in range(len(X)):
        gaps[row] = distance_bounds(work, columns, count, X[row], center, goal)[1]


@jit_lean
def measure_gauges(
    work: Work,
    columns: FloatArray,
    count: int,
    X: FloatArray,
    probe: FloatArray,
    gauges: FloatArray,
) -> None:
    """Write the least g such that g times the hull, which lies in the unit ball, holds the row.

    A probe starts outside on the ray through x, and steps back to each plane that separates it
    from the hull. It meets each face at most once.
    """
    goal = Goal(0.0, np.inf, EXACT)
    for row in range(len(X)):
        x = X[row]
        stretch = 1 / math.sqrt(dot(x, x))
        while stretch < np.inf:
            for axis in range(len(x)):
                probe[axis] = stretch * x[axis]
            lower, _ = distance_bounds(work, columns, count, probe, x, goal)
            if lower <= EXACT:
                break
            stretch -= lower / dot(work.normal, x)
        gauges[row] = 1 / stretch


@jit_lean
def keep_vertices(
    work: Work, Z: FloatArray, center: FloatArray, order: IndexArray, columns: FloatArray
) -> int:
    """Move the rows that are vertices to the front of `order`, and return their number.

    With the outermost rows first in `order`, few that are not vertices outlast the first pass.
    """
    count, goal, streak = FIRST, Goal(FLUSH, FLUSH, EXACT), 0
    for row in order:
        # This pass only spares the next one work, so while it drops nothing it just samples.
        is_tested = count > 0 and (streak < SAMPLING or streak % SAMPLING == 0)
        if is_tested and distance_bounds(work, columns, count, Z[row], center, goal)[1] <= FLUSH:
            streak = 0
            continue
        order[count] = row
        set_column(columns, count, Z[row])
        count, streak = count + 1, streak + 1
    for slot in range(count - 1, -1, -1):
        row, count = order[slot], count - 1
        order[slot] = order[count]
        set_column(columns, slot, Z[order[slot]])
        if count == 0 or distance_bounds(work, columns, count, Z[row], center, goal)[1] > FLUSH:
            order[count] = row
            set_column(columns, count, Z[row])
            count += 1
    return count
