"""The points that carry a ball, and a factor of their affine hull that follows each change.

Points arrive as `offsets`: one a *column*, so that scans vectorise however few the dimensions,
and measured from one of their number, so that a far origin costs no precision.
"""

import math
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from convexcover.protocol import FloatArray, IndexArray
from convexcover.toolkit import (
    assign,
    dot,
    jit_inline,
    jit_step,
    orthogonalise,
    rotate,
    rotation,
    subtract,
)

#: A point lies in the affine hull if no more than this share of its squared length is outside.
FLAT = 1e-28
#: Gram-Schmidt runs again if less than this share of the squared length is left.
CANCELLED = 1e-2


class Support(NamedTuple):
    """Affinely independent points, and the smallest sphere through them.

    Point i is point 0 plus ``factor[i, :i] @ basis[:i]``, and the rows of `basis` are orthonormal.
    `middle` is the sphere's centre in that basis; `center` is the same among the offsets.
    """

    size: IndexArray
    columns: IndexArray
    basis: FloatArray
    factor: FloatArray
    middle: FloatArray
    weights: FloatArray
    scratch: FloatArray
    center: FloatArray


@register_jitable  # type: ignore[untyped-decorator]
def empty_support(n_points: int, dimension: int) -> Support:
    """Plain numpy when Python calls it, since a kernel is slow to hand over eight arrays."""
    most = min(n_points, dimension + 1)
    size, columns = np.empty(1, np.intp), np.empty(most, np.intp)
    size[0] = 0
    basis, factor = np.empty((most, dimension)), np.empty((most + 1, most))
    middle, weights, scratch = np.empty(most), np.empty(most), np.empty(most)
    return Support(size, columns, basis, factor, middle, weights, scratch, np.empty(dimension))


@jit_inline
def extend(support: Support, offsets: FloatArray, column: int) -> bool:
    """Append a point, unless it lies in the affine hull: ``factor[size]`` then says where."""
    size, dimension = support.size[0], len(offsets)
    if size > 0:
        direction, coordinates = support.basis[size - 1], support.factor[size]
        for axis in range(dimension):
            direction[axis] = offsets[axis, column] - offsets[axis, support.columns[0]]
        coordinates[:size].fill(0.0)
        length = dot(direction, direction)
        height = orthogonalise(support.basis, size - 1, direction, coordinates)
        if height < CANCELLED * length:
            height = orthogonalise(support.basis, size - 1, direction, coordinates)
        if size > dimension or not height > FLAT * length:
            return False
        coordinates[size - 1] = math.sqrt(height)
        shrink = 1 / coordinates[size - 1]
        for axis in range(dimension):
            direction[axis] *= shrink
        _equalise(support.factor, support.middle, size)
    support.columns[size] = column
    support.size[0] = size + 1
    return True


@jit_step
def _equalise(factor: FloatArray, middle: FloatArray, slot: int) -> None:
    """Move the centre along the axis that point `slot` added, until it is as far as point 0."""
    height, excess = factor[slot, slot - 1], 0.0
    for axis in range(slot - 1):
        excess += factor[slot, axis] * (factor[slot, axis] - 2 * middle[axis])
    middle[slot - 1] = (excess / height + height) / 2


@jit_inline
def remove(support: Support, leaving: int) -> None:
    """Take a point out, and make the factor triangular again by plane rotations."""
    size, factor = support.size[0] - 1, support.factor
    if leaving == 0:  # point 1 becomes the one from which the others are measured
        for slot in range(2, size + 1):
            factor[slot, 0] -= factor[1, 0]
    for slot in range(leaving, size):
        support.columns[slot] = support.columns[slot + 1]
        support.weights[slot] = support.weights[slot + 1]
        assign(factor[slot], factor[slot + 1, : slot + 1])
    for slot in range(max(leaving, 1), size):
        cos, sin = rotation(factor[slot, slot - 1], factor[slot, slot])
        rotate(factor[slot:size, slot - 1], factor[slot:size, slot], cos, sin)
        rotate(support.basis[slot - 1], support.basis[slot], cos, sin)
        _equalise(factor, support.middle, slot)
    support.size[0] = size


@jit_inline
def express(support: Support, coordinates: FloatArray) -> None:
    """Write into `scratch` the affine weights of the point that has these `coordinates`."""
    size, weights = support.size[0], support.scratch
    weights[0] = 1.0
    for slot in range(size - 1):
        weights[slot + 1] = coordinates[slot]
    for slot in range(size - 1, 0, -1):
        weight = weights[slot] / support.factor[slot, slot - 1]
        weights[slot] = weight
        weights[0] -= weight
        for axis in range(slot - 1):
            weights[axis + 1] -= weight * support.factor[slot, axis]


@jit_inline
def squared_radius(support: Support) -> float:
    middle = support.middle[: support.size[0] - 1]
    return dot(middle, middle)


@jit_inline
def place_center(support: Support, offsets: FloatArray) -> None:
    """Bring `center` up to date."""
    center = support.center
    for axis in range(len(center)):
        center[axis] = offsets[axis, support.columns[0]]
    for slot in range(support.size[0] - 1):
        subtract(center, -support.middle[slot], support.basis[slot])


@jit_inline
def copy_support(source: Support, target: Support) -> None:
    target.size[0] = source.size[0]
    for slot in range(source.size[0]):
        target.columns[slot], target.weights[slot] = source.columns[slot], source.weights[slot]
        target.middle[slot] = source.middle[slot]
        assign(target.factor[slot], source.factor[slot, :slot])
    for slot in range(source.size[0] - 1):
        assign(target.basis[slot], source.basis[slot])
    assign(target.center, source.center)
