"""Distances to balls and to their centres."""

import math

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover.toolkit import FIRST, jit, jit_inline, runaway_group, squared_distance


@jit_inline
def store_offset(offsets: FloatArray, column: int, point: FloatArray, origin: FloatArray) -> None:
    for axis in range(len(point)):
        offsets[axis, column] = point[axis] - origin[axis]


@jit_inline
def measure_columns(points: FloatArray, first: int, x: FloatArray, distances: FloatArray) -> None:
    """Fill `distances` with the squared distances from `x` to the columns from `first` on."""
    for column in range(len(distances)):
        distances[column] = 0.0
    # Four axes a pass, because the passes are short and each must load and store `distances`.
    spare = len(x) % 4
    for axis in range(spare, len(x), 4):
        a, b = points[axis, first:], points[axis + 1, first:]
        c, d = points[axis + 2, first:], points[axis + 3, first:]
        xa, xb, xc, xd = x[axis], x[axis + 1], x[axis + 2], x[axis + 3]
        for column in range(len(distances)):
            pair = (a[column] - xa) ** 2 + (b[column] - xb) ** 2
            distances[column] += pair + (c[column] - xc) ** 2 + (d[column] - xd) ** 2
    for axis in range(spare):
        values, target = points[axis, first:], x[axis]
        for column in range(len(distances)):
            distances[column] += (values[column] - target) ** 2


@jit
def signed_distances(center: FloatArray, radius: float, X: FloatArray) -> FloatArray:
    distances = np.empty(len(X))
    for row in range(len(X)):
        distances[row] = math.sqrt(squared_distance(X[row], center)) - radius
    return distances


@jit
def nearest_groups(
    centers: FloatArray, radii: FloatArray, X: FloatArray, groups: IndexArray, slack: float
) -> IndexArray:
    """Find each row's nearest group, given one centre a column."""
    winners, distances = np.full(len(X), -1), np.empty(len(radii))
    for row in range(len(X)):
        measure_columns(centers, FIRST, X[row], distances)
        for ball in range(len(radii)):
            distances[ball] = math.sqrt(distances[ball]) - radii[ball]
        winners[row] = runaway_group(distances, distances, groups, slack)
    return winners
