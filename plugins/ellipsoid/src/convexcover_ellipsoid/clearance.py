"""How far an ellipsoid can swell before it comes within reach of a point, without its axes.

Weights w on points y give a centre c and a scatter A = Σ w (y − c)(y − c)ᵀ. The ellipsoid at
*level* γ is {c + v : vᵀ A⁻¹ v ≤ γ}. A point c + v is within ρ of it exactly when, for every t > 0,

    vᵀ (A + t I)⁻¹ v − ρ² / t ≤ γ.

The greatest left side is the point's *clearance*. Any one t bounds it from below, so a single
Cholesky factor clears most points, and t is tuned only for those that it does not.
"""

import math
from typing import NamedTuple

import numpy as np

from convexcover.protocol import FloatArray
from convexcover.toolkit import FIRST, dot, jit, jit_lean, jit_step, project, squared_distance
from convexcover_ellipsoid.cholesky import backward, factorise, forward

#: The share of A that is lost to rounding, and so the least useful t.
ROUNDING = 1e-15


class Shape(NamedTuple):
    """An ellipsoid in the first r coordinates, with `factor` that of A + ridge[0] · I.

    `widest` is at least the greatest eigenvalue of A.
    """

    center: FloatArray
    scatter: FloatArray
    widest: float
    factor: FloatArray
    ridge: FloatArray
    work: FloatArray


@jit
def shape_of(lifted: FloatArray, weights: FloatArray, reach: float) -> Shape:
    """Return the shape of weighted points (1, y), one a column, with t tuned roughly to `reach`."""
    rank = len(lifted) - 1
    center, scatter, work = np.empty(rank), np.empty((rank, rank)), np.empty(rank)
    offsets, pulls = np.empty((rank, len(weights))), np.empty(len(weights))
    for axis in range(rank):
        center[axis] = middle = dot(lifted[axis + 1], weights) / (rank + 1)
        for point in range(len(weights)):
            offsets[axis, point] = lifted[axis + 1, point] - middle
            pulls[point] = weights[point] * offsets[axis, point]
        for other in range(axis + 1):
            scatter[axis, other] = scatter[other, axis] = dot(pulls, offsets[other])
    widest = math.sqrt(dot(scatter.reshape(-1), scatter.reshape(-1)))
    shape = Shape(center, scatter, widest, np.empty((rank, rank)), np.empty(1), work)
    set_ridge(shape, reach * math.sqrt(shape.widest) / (rank + 1))
    return shape


@jit_lean
def set_ridge(shape: Shape, ridge: float) -> None:
    shape.ridge[0] = max(ridge, ROUNDING * shape.widest)
    factorise(shape.scatter, shape.ridge[0], shape.factor)


@jit_lean
def level(shape: Shape, y: FloatArray) -> float:
    """Return vᵀ (A + t I)⁻¹ v, and leave U⁻ᵀ v in `work`."""
    center, factor, work = shape.center, shape.factor, shape.work
    for axis in range(len(center)):
        work[axis] = y[axis] - center[axis]
    forward(factor, work)
    return dot(work, work)


@jit_lean
def bound_block(shape: Shape, columns: FloatArray, reach: float, block: FloatArray) -> None:
    """Bound from below the clearances of many points in the shape's flat, one a column.

    `block` has two more rows than `columns`, and its last gets the bounds.
    """
    rank = len(shape.center)
    known, bounds = block[rank], block[rank + 1]
    bounds.fill(-(reach**2) / shape.ridge[0])
    for axis in range(rank):
        project(shape.factor[:axis, axis], block, FIRST, known)
        values, solved = columns[axis], block[axis]
        center, shrink = shape.center[axis], 1 / shape.factor[axis, axis]
        for point in range(len(bounds)):
            solved[point] = (values[point] - center - known[point]) * shrink
            bounds[point] += solved[point] ** 2


@jit_lean
def clearance(shape: Shape, x: FloatArray, reach: float, enough: float) -> float:
    """Return the clearance of `x`, or a lower bound on it that exceeds `enough`.

    It is infinite for a point out of reach of the flat, and −∞ for one in reach of the centre.
    """
    rank = len(shape.center)
    squared_reach = reach**2 - dot(x[rank:], x[rank:])  # what is left within the flat
    if squared_reach < 0:
        return math.inf
    beyond = math.sqrt(squared_distance(shape.center, x)) - math.sqrt(squared_reach)
    if beyond <= 0:
        return -math.inf
    best = beyond**2 / shape.widest
    if best > enough:
        return best
    for _ in range(30):
        ridge = shape.ridge[0]
        price = squared_reach / ridge
        best = max(best, level(shape, x) - price)
        if best > enough:
            break
        better = max(_better_ridge(shape, squared_reach), ROUNDING * shape.widest)
        if abs(better - ridge) <= 1e-5 * ridge:
            break
        set_ridge(shape, better)
    return best


@jit_step
def _better_ridge(shape: Shape, squared_reach: float) -> float:
    """Take a Newton step in 1 / t toward 1 / ‖t (A + t I)⁻¹ v‖ = 1 / ρ, given U⁻ᵀ v in `work`."""
    ridge, work = shape.ridge[0], shape.work
    backward(shape.factor, work)
    normal = dot(work, work)
    forward(shape.factor, work)
    slope = max(1 - ridge * dot(work, work) / normal, ROUNDING)
    overshoot = ridge * math.sqrt(normal / squared_reach) - 1
    return ridge / max(1 + overshoot / slope, 1 / 16)
