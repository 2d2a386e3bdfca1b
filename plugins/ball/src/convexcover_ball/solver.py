"""The minimum enclosing ball, by an active-set method on the dual problem.

The invariant: the centre is a convex combination of the support, whose points all lie on the
sphere. So the ball is the smallest that holds the support, and the smallest that holds every
point as soon as none lies outside. Admitting an outlier makes it larger, so no support recurs.
"""

import math

import numpy as np

from convexcover.protocol import FloatArray
from convexcover.toolkit import FIRST, jit, jit_inline, jit_step, squared_distance
from convexcover_ball.kernels import measure_columns, store_offset
from convexcover_ball.support import Support, empty_support, express, extend, place_center, remove

#: A squared distance that exceeds the support's by this share or less is rounding.
ROUNDING = 2.0**-47
#: A few pivots for each point of the support suffice. The cap is for cycles that rounding makes.
PIVOTS_PER_SLOT = 200


def smallest_ball(Z: FloatArray) -> tuple[FloatArray, float]:
    """Return the centre, and the distance from it to the farthest row."""
    center = np.empty(Z.shape[1])
    return center, _solve(Z, center)


@jit
def _solve(Z: FloatArray, center: FloatArray) -> float:
    support = empty_support(len(Z), Z.shape[1])
    offsets, distances = np.empty((Z.shape[1], len(Z))), np.empty(len(Z))
    for row in range(len(Z)):
        store_offset(offsets, row, Z[row], Z[0])
    outlier = FIRST
    for _ in range(PIVOTS_PER_SLOT * len(support.columns)):
        admit(support, offsets, outlier)
        outlier = farthest(offsets, support.center, distances)
        if is_held(support, distances, outlier):
            break
    for axis in range(Z.shape[1]):
        center[axis] = support.center[axis] + Z[0, axis]
    # Measured from the centre as it was rounded, the radius leaves no point outside.
    largest = 0.0
    for row in range(len(Z)):
        largest = max(largest, squared_distance(Z[row], center))
    return math.sqrt(largest)


@jit_inline
def farthest(offsets: FloatArray, x: FloatArray, distances: FloatArray) -> int:
    """Fill `distances` from `x`, squared, for the leading columns, and return the farthest."""
    measure_columns(offsets, FIRST, x, distances)
    found, largest = 0, distances[0]
    for column in range(len(distances)):
        if distances[column] > largest:
            found, largest = column, distances[column]
    return found


@jit_inline
def is_held(support: Support, distances: FloatArray, column: int) -> bool:
    """Say if a point is no farther than the support, whose own distances show the rounding."""
    rim = 0.0
    for slot in range(support.size[0]):
        rim = max(rim, distances[support.columns[slot]])
    return not distances[column] > rim * (1 + ROUNDING)


@jit_inline
def admit(support: Support, offsets: FloatArray, column: int) -> None:
    """Bring in a point that lies outside the ball, and restore the invariant."""
    weight = 0.0 if support.size[0] else 1.0
    for _ in range(support.size[0] + 1):
        if extend(support, offsets, column):
            support.weights[support.size[0] - 1] = weight
            break
        # It lies in the affine hull, so it can take over weight without moving the centre.
        express(support, support.factor[support.size[0]])
        weight += _shed_weight(support, np.inf)
    # Head for the sphere's centre. A point whose weight runs out on the way leaves.
    size = 0
    while size != support.size[0]:
        size = support.size[0]
        express(support, support.middle)
        for slot in range(size):
            support.scratch[slot] = support.weights[slot] - support.scratch[slot]
        _shed_weight(support, 1.0)
    place_center(support, offsets)


@jit_step
def _shed_weight(support: Support, step: float) -> float:
    """Subtract up to `step` times `scratch`, removing a point that runs out; return the step."""
    weights, rates, leaving = support.weights, support.scratch, -1
    for slot in range(support.size[0]):
        if rates[slot] > 0 and weights[slot] < step * rates[slot]:
            step, leaving = weights[slot] / rates[slot], slot
    for slot in range(support.size[0]):
        weights[slot] = max(weights[slot] - step * rates[slot], 0.0)
    if leaving >= 0:
        remove(support, leaving)
    return step
