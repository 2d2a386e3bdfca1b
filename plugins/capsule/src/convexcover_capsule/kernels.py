"""Distances to segments."""

import math

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover.toolkit import jit, jit_lean, runaway_group, squared_distance


@jit_lean
def segment_distance(start: FloatArray, end: FloatArray, x: FloatArray) -> float:
    along = 0.0
    for axis in range(len(x)):
        along += (x[axis] - start[axis]) * (end[axis] - start[axis])
    share = min(along / squared_distance(start, end), 1.0) if along > 0 else 0.0
    total = 0.0
    for axis in range(len(x)):
        total += (x[axis] - start[axis] - share * (end[axis] - start[axis])) ** 2
    return math.sqrt(total)


@jit
def segment_distances(start: FloatArray, end: FloatArray, X: FloatArray) -> FloatArray:
    distances = np.empty(len(X))
    for row in range(len(X)):
        distances[row] = segment_distance(start, end, X[row])
    return distances


@jit
def nearest_groups(
    starts: FloatArray,
    ends: FloatArray,
    radii: FloatArray,
    X: FloatArray,
    groups: IndexArray,
    slack: float,
) -> IndexArray:
    winners, distances = np.full(len(X), -1), np.empty(len(groups))
    for row in range(len(X)):
        for each in range(len(groups)):
            distances[each] = segment_distance(starts[each], ends[each], X[row]) - radii[each]
        winners[row] = runaway_group(distances, distances, groups, slack)
    return winners
