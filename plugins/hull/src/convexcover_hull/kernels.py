"""What one hull answers through Wolfe's algorithm: distance, depth along a ray, and vertices."""

import math

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover.toolkit import dot, jit_lean
from convexcover_hull.wolfe import EXACT, Work, distance_bounds


@jit_lean
def measure_gaps(work: Work, columns: FloatArray, X: FloatArray, gaps: FloatArray) -> None:
    """Write each row's distance to the hull, which is 0 inside."""
    for row in range(len(X)):
        gaps[row] = distance_bounds(work, columns, columns.shape[1], X[row], 0.0, np.inf, EXACT)[1]


@jit_lean
def measure_gauges(
    work: Work, columns: FloatArray, X: FloatArray, probe: FloatArray, gauges: FloatArray
) -> None:
    """Write the least g such that g times the hull, which lies in the unit ball, holds the row.

    A probe starts outside on the ray through x, and steps back to each plane that separates it
    from the hull. It meets each face at most once.
    """
    for row in range(len(X)):
        x = X[row]
        stretch = 1 / math.sqrt(dot(x, x))
        while stretch < np.inf:
            for axis in range(len(x)):
                probe[axis] = stretch * x[axis]
            lower, _ = distance_bounds(work, columns, columns.shape[1], probe, 0.0, np.inf, EXACT)
            if lower <= EXACT:
                break
            stretch -= lower / dot(work.normal, x)
        gauges[row] = 1 / stretch


@jit_lean
def keep_vertices(work: Work, Z: FloatArray, order: IndexArray, columns: FloatArray) -> int:
    """Move the rows that are vertices to the front of `order`, and return their number.

    With the outermost rows first in `order`, few that are not vertices outlast the first pass.
    """
    count = np.intp(0)
    for row in order:
        if count == 0 or _is_outside(work, columns, count, Z[row]):
            order[count] = row
            set_column(columns, count, Z[row])
            count += 1
    # The first row is the farthest from the centre, so it is a vertex.
    for slot in range(count - 1, 0, -1):
        row, count = order[slot], count - 1
        order[slot] = order[count]
        set_column(columns, slot, Z[order[slot]])
        if _is_outside(work, columns, count, Z[row]):
            order[count] = row
            set_column(columns, count, Z[row])
            count += 1
    return count


@jit_lean
def _is_outside(work: Work, columns: FloatArray, count: int, x: FloatArray) -> bool:
    clearly = 1e-12 * math.sqrt(dot(x, x))
    return distance_bounds(work, columns, count, x, 0.0, clearly, EXACT)[1] > 0


@jit_lean
def set_column(columns: FloatArray, index: int, point: FloatArray) -> None:
    for axis in range(len(point)):
        columns[axis, index] = point[axis]
