"""Wolfe's algorithm for the point of a hull nearest to x, which needs no facets.

The *corral* is an affinely independent set of vertices whose own nearest point has positive
weights. Each vertex v is lifted to (s, v − x), so that the nearest point of the corral's flat is
a least-squares fit to (s, 0). A QR factorisation of the lifted vertices follows the corral as it
changes: unlike the normal equations, it resolves distances far below the square root of rounding.
"""

import math
from typing import NamedTuple

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover.toolkit import (
    FIRST,
    assign,
    dot,
    jit_lean,
    jit_step,
    orthogonalise,
    rotate,
    rotation,
    squared_distance,
    subtract,
)
from convexcover_hull.columns import STRIP, aligned_zeros, summit

EPSILON = 2.0**-52
#: The relative gap between the bounds at which a distance is exact.
EXACT = 1e-12
NO_VERTEX = -1


class Work(NamedTuple):
    """Scratch space for one thread."""

    corral: IndexArray  # its vertices, and then NO_VERTEX
    basis: FloatArray  # Q, one orthonormal vector a row
    factor: FloatArray  # R, one row for each vertex of the corral
    fit: FloatArray  # Q · (s, 0)
    residual: FloatArray
    weights: FloatArray
    target: FloatArray  # the weights of the nearest point of the corral's flat
    normal: FloatArray  # the unit vector from the hull towards x
    heights: FloatArray


def make_work(dimension: int, n_vertices: int) -> Work:
    size = min(dimension + 1, n_vertices) + 1
    return Work(
        corral=np.empty(size, np.intp),
        basis=np.empty((size, dimension + 1)),
        factor=np.empty((size, size)),
        fit=np.empty(size),
        residual=np.empty(dimension + 1),
        weights=np.empty(size),
        target=np.empty(size),
        normal=np.zeros(dimension),
        heights=aligned_zeros(8 * STRIP),
    )


class Goal(NamedTuple):
    """When to stop.

    That is once the distance is surely at most `within`, or surely above `beyond`, or above
    `within` and known to the share `looseness`.
    """

    within: float
    beyond: float
    looseness: float


@jit_step
def distance_bounds(
    work: Work, columns: FloatArray, count: int, x: FloatArray, hint: FloatArray, goal: Goal
) -> tuple[float, float]:
    """Bound the distance from `x` to the hull of the first `count` columns, which is 0 inside.

    The direction from `hint` to x often settles the matter alone, and else gives a good start.
    """
    length = math.sqrt(squared_distance(x, hint))
    for axis in range(len(x)):
        work.normal[axis] = (x[axis] - hint[axis]) / length if length else 0.0
    level = dot(work.normal, x)
    vertex, top = summit(work.normal, columns, count, work.heights, level, count - 1)
    if level - top > goal.beyond:
        return level - top, np.inf
    return descend(work, columns, count, x, vertex, work.corral[:0], goal)


@jit_lean
def descend(
    work: Work,
    columns: FloatArray,
    count: int,
    x: FloatArray,
    vertex: int,
    likely: IndexArray,
    goal: Goal,
) -> tuple[float, float]:
    """Bound the distance by Wolfe's steps, starting from one vertex.

    The `likely` vertices, such as an earlier corral, are tried before any pass over them all. At
    the end, the hull lies at least the lower bound behind x along `work.normal`.
    """
    lift, work.corral[0] = math.sqrt(squared_distance(columns[:, vertex], x)), NO_VERTEX
    rounding = EPSILON * (64 * lift + 4 * math.sqrt(dot(x, x)))
    if lift <= rounding:
        return 0.0, 0.0
    work.residual.fill(0.0)
    work.residual[0] = lift
    size, upper = FIRST, np.inf
    # In theory the upper bound falls at every step. Rounding alone stops it, at the solution.
    while _admit(work, size, columns, vertex, x, lift):
        size = _settle(work, size + 1)
        work.corral[size] = NO_VERTEX
        previous, upper = upper, _aim(work, size, lift)
        if upper <= max(rounding, goal.within):
            return 0.0, upper if upper > rounding else 0.0
        if upper >= previous:
            break
        # Only a clear gain will do, or rounding might pass for the solution.
        tried = _first_nearer(work.normal, columns, x, likely, 0.9 * upper - 1e-6 * lift)
        if tried < len(likely):
            vertex, likely = likely[tried], likely[tried + 1 :]
            continue
        likely = likely[:0]
        # The pass can end at a vertex that rules out stopping and makes a good step.
        level = dot(work.normal, x)
        enough = level - min(goal.within, 0.8 * upper)
        vertex, top = summit(work.normal, columns, count, work.heights, enough, vertex)
        lower = min(level - top, upper)
        if lower > goal.beyond or (lower > goal.within and upper - lower <= goal.looseness * upper):
            return lower, upper
    top = summit(work.normal, columns, count, work.heights, np.inf, vertex)[1]
    return min(dot(work.normal, x) - top, upper), upper


@jit_step
def _first_nearer(
    normal: FloatArray, columns: FloatArray, x: FloatArray, vertices: IndexArray, limit: float
) -> int:
    """Return the position of the first vertex less than `limit` behind x, or else their number."""
    for position in range(len(vertices)):
        if vertices[position] == NO_VERTEX:
            break
        behind = 0.0
        for axis in range(len(x)):
            behind += normal[axis] * (x[axis] - columns[axis, vertices[position]])
        if behind < limit:
            return position
    return len(vertices)


@jit_step
def _admit(
    work: Work, size: int, columns: FloatArray, vertex: int, x: FloatArray, lift: float
) -> bool:
    """Append a vertex to the corral with weight 0, unless it lies in the corral's flat."""
    if size + 1 == len(work.basis):
        return False
    lifted, shares = work.basis[size], work.factor[size]
    lifted[0] = lift
    for axis in range(len(x)):
        lifted[axis + 1] = columns[axis, vertex] - x[axis]
    length = math.sqrt(dot(lifted, lifted))
    shares.fill(0.0)
    remainder = math.sqrt(orthogonalise(work.basis, size, lifted, shares))
    if remainder < 0.01 * length:  # cancellation has cost it its orthogonality
        remainder = math.sqrt(orthogonalise(work.basis, size, lifted, shares))
    if remainder <= 16 * EPSILON * length:
        return False
    shares[size], inverse = remainder, 1 / remainder
    for axis in range(len(lifted)):
        lifted[axis] *= inverse
    work.fit[size], work.weights[size] = dot(lifted, work.residual), 0.0
    work.corral[size] = vertex
    subtract(work.residual, work.fit[size], lifted)
    return True


@jit_step
def _settle(work: Work, size: int) -> int:
    """Walk towards the nearest point of the flat, dropping vertices whose weight reaches 0."""
    weights, target = work.weights, work.target
    while True:
        assign(target, work.fit[:size])
        for row in range(size - 1, -1, -1):
            target[row] /= work.factor[row, row]
            subtract(target[:row], target[row], work.factor[row])
        step, leaving = 1.0, -1
        for row in range(size):
            if target[row] < 0 and weights[row] <= step * (weights[row] - target[row]):
                step, leaving = weights[row] / (weights[row] - target[row]), row
        for row in range(size):
            weights[row] += step * (target[row] - weights[row])
        if leaving < 0:
            return size
        size -= 1
        _expel(work, size, leaving)


@jit_step
def _expel(work: Work, size: int, leaving: int) -> None:
    """Shrink the corral to `size`, and make R triangular again by Givens rotations."""
    basis, factor, fit = work.basis, work.factor, work.fit
    for row in range(leaving, size):
        work.weights[row], work.corral[row] = work.weights[row + 1], work.corral[row + 1]
        assign(factor[row], factor[row + 1, : row + 2])
    for row in range(leaving, size):
        cos, sin = rotation(factor[row, row], factor[row, row + 1])
        rotate(factor[row:size, row], factor[row:size, row + 1], cos, sin)
        rotate(basis[row], basis[row + 1], cos, sin)
        rotate(fit[row : row + 1], fit[row + 1 : row + 2], cos, sin)
    subtract(work.residual, -fit[size], basis[size])


@jit_step
def _aim(work: Work, size: int, lift: float) -> float:
    """Set the normal from the residual, and return the distance to the corral."""
    residual = work.residual
    if dot(residual, residual) < 1e-6 * lift * lift:  # what is left may be mostly rounding
        orthogonalise(work.basis, size, residual, work.fit)
    length = math.sqrt(dot(residual[1:], residual[1:]))
    inverse = 1 / length
    for axis in range(len(work.normal)):
        work.normal[axis] = residual[axis + 1] * inverse
    return length / (1 - residual[0] / lift)
