"""Points as the columns of a (d, m) array, so that a pass over them vectorises for any d."""

import numpy as np

from convexcover.protocol import FloatArray
from convexcover.toolkit import jit_lean, jit_step, project

#: Loops run over whole strips of columns, since a ragged end costs as much as several strips.
STRIP = 32
_LOWEST, _MAGNITUDE = -(2**63), 2**63 - 1


def make_columns(dimension: int, count: int) -> FloatArray:
    """Make room for `count` columns, in whole strips."""
    width = -(-count // STRIP) * STRIP
    return aligned_zeros(dimension * width).reshape(dimension, width)


def aligned_zeros(size: int) -> FloatArray:
    """Return zeros that start on a cache line, so that no vector load straddles two."""
    spare = np.zeros(size + 7)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + size]


def as_columns(points: FloatArray) -> FloatArray:
    columns = make_columns(points.shape[1], len(points))
    columns[:, : len(points)] = points.T
    return columns


@jit_lean
def set_column(columns: FloatArray, index: int, point: FloatArray) -> None:
    for axis in range(len(point)):
        columns[axis, index] = point[axis]


@jit_lean
def summit(
    direction: FloatArray,
    columns: FloatArray,
    count: int,
    heights: FloatArray,
    enough: float,
    near: int,
) -> tuple[int, float]:
    """Find the highest of the first `count` columns, or else one that is higher than `enough`.

    It works through blocks the size of `heights`, beginning with that of column `near`.
    """
    best, top, size = near, -np.inf, len(heights)
    n_blocks, block = (count + size - 1) // size, near // size
    for _ in range(n_blocks):
        first = block * size
        used = min(size, count - first)
        strips = heights[: (used + STRIP - 1) // STRIP * STRIP]
        project(direction, columns, first, strips)
        strips[used:].fill(-np.inf)
        index = _highest(strips, top)
        if index >= 0:
            best, top = first + index, strips[index]
            if top > enough:
                break
        block = block - 1 if block else n_blocks - 1
    return best, top


@jit_step
def _highest(heights: FloatArray, floor: float) -> int:
    """Return the index of the greatest height, or -1 if none is above `floor`."""
    # Read as integers, with the negative ones turned around, floats keep their order. That
    # maximum vectorises, whereas one of floats has to care about NaN.
    bits, top = heights.view(np.int64), _LOWEST
    for index in range(len(bits)):
        top = max(top, bits[index] ^ (bits[index] >> 63 & _MAGNITUDE))
    wanted, best = top ^ (top >> 63 & _MAGNITUDE), 0
    for index in range(len(bits)):
        best = max(best, index * (bits[index] == wanted))
    return best if heights[best] > floor else -1
