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
from convexcover.toolkit import dot, jit, jit_lean, squared_distance, subtract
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
    center, scatter, offset = np.empty(rank), np.empty((rank, rank)), np.empty(rank)
    scatter.fill(0.0)
    for axis in range(rank):
        center[axis] = dot(lifted[axis + 1], weights) / (rank + 1)
    for point in range(len(weights)):
        if weights[point] > 0:
            for axis in range(rank):
                offset[axis] = lifted[axis + 1, point] - center[axis]
                subtract(scatter[axis, : axis + 1], -weights[point] * offset[axis], offset)
    shape = Shape(center, scatter, _norm(scatter), np.empty((rank, rank)), np.empty(1), offset)
    set_ridge(shape, reach * math.sqrt(shape.widest) / (rank + 1))
    return shape


@jit_lean
def _norm(matrix: FloatArray) -> float:
    """Return the Frobenius norm of a symmetric matrix, from its lower half."""
    total = 0.0
    for row in range(len(matrix)):
        total += 2 * dot(matrix[row, :row], matrix[row, :row]) + matrix[row, row] ** 2
    return math.sqrt(total)


@jit_lean
def set_ridge(shape: Shape, ridge: float) -> None:
    shape.ridge[0] = max(ridge, ROUNDING * shape.widest)
    factorise(shape.scatter, shape.ridge[0], shape.factor)


@jit_lean
def level(shape: Shape, y: FloatArray, enough: float) -> float:
    """Return vᵀ (A + t I)⁻¹ v, or stop at `enough`. If it does not stop, `work` holds L⁻¹ v."""
    center, factor, work = shape.center, shape.factor, shape.work
    total = 0.0
    for axis in range(len(center)):
        known = dot(factor[axis, :axis], work[:axis])
        work[axis] = (y[axis] - center[axis] - known) / factor[axis, axis]
        total += work[axis] ** 2
        if total > enough:
            break
    return total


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
        best = max(best, level(shape, x, enough + price) - price)
        if best > enough:
            break
        better = max(_better_ridge(shape, squared_reach), ROUNDING * shape.widest)
        if abs(better - ridge) <= 1e-5 * ridge:
            break
        set_ridge(shape, better)
    return best


@jit_lean
def _better_ridge(shape: Shape, squared_reach: float) -> float:
    """Take a Newton step in 1 / t toward 1 / ‖t (A + t I)⁻¹ v‖ = 1 / ρ, given L⁻¹ v in `work`."""
    ridge, work = shape.ridge[0], shape.work
    backward(shape.factor, work)
    normal = dot(work, work)
    forward(shape.factor, work)
    slope = max(1 - ridge * dot(work, work) / normal, ROUNDING)
    overshoot = ridge * math.sqrt(normal / squared_reach) - 1
    return ridge / max(1 + overshoot / slope, 1 / 16)
