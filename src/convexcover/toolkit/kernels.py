"""Small compiled pieces that Python code and other kernels can both call."""

import math

import numpy as np

from convexcover.protocol import EXTENT_SHARE, ROUNDING_SHARE, FloatArray, IndexArray
from convexcover.toolkit.arrays import as_points
from convexcover.toolkit.compiling import jit, jit_lean


@jit_lean
def squared_distance(a: FloatArray, b: FloatArray) -> float:
    """Return ‖a − b‖²."""
    total = 0.0
    for axis in range(len(a)):
        total += (a[axis] - b[axis]) ** 2
    return total


@jit_lean
def squared_gap(lower: FloatArray, upper: FloatArray, x: FloatArray) -> float:
    """Return the squared distance from `x` to the box with these bounds, which is 0 inside."""
    total = 0.0
    for axis in range(len(x)):
        total += max(lower[axis] - x[axis], x[axis] - upper[axis], 0.0) ** 2
    return total


@jit_lean
def widen(lower: FloatArray, upper: FloatArray, point: FloatArray) -> None:
    """Stretch the bounds, in place, to hold `point`."""
    for axis in range(len(point)):
        lower[axis] = min(lower[axis], point[axis])
        upper[axis] = max(upper[axis], point[axis])


@jit_lean
def tolerance_with(lower: FloatArray, upper: FloatArray, point: FloatArray) -> float:
    """Return τ of a set with these bounds once `point` joins it: what a grower needs."""
    extent = magnitude = 0.0
    for axis in range(len(point)):
        low, high = min(lower[axis], point[axis]), max(upper[axis], point[axis])
        extent += (high - low) ** 2
        magnitude += max(low * low, high * high)
    return EXTENT_SHARE * math.sqrt(extent) + ROUNDING_SHARE * math.sqrt(magnitude)


def tolerance(Z: FloatArray) -> float:
    """Return τ(Z), the distance within which a point counts as inside R(Z)."""
    return _tolerance(as_points(Z))


@jit
def _tolerance(Z: FloatArray) -> float:
    lower, upper = np.full(Z.shape[1], np.inf), np.full(Z.shape[1], -np.inf)
    for row in range(len(Z)):
        widen(lower, upper, Z[row])
    return tolerance_with(lower, upper, lower)


@jit_lean
def promote(order: IndexArray, position: int, entry: int) -> None:
    """Put `entry` first, in place of that at `position`: a refuser is likely to refuse again."""
    for slot in range(position, 0, -1):
        order[slot] = order[slot - 1]
    order[0] = entry


@jit_lean
def runaway_group(lower: FloatArray, upper: FloatArray, groups: IndexArray, slack: float) -> int:
    """Return the group that is surely nearest by more than `slack`, or -1: a locator's answer.

    `lower` and `upper` bound the distance to each region; exact distances serve as both.
    """
    best = 0
    for region in range(len(groups)):
        if upper[region] < upper[best]:
            best = region
    for region in range(len(groups)):
        if groups[region] != groups[best] and not lower[region] > upper[best] + slack:
            return -1
    return groups[best]
