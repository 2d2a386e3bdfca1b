"""The least ellipsoid around points that span their space, by Newton's method on its dual.

Lift each point y of r coordinates to q = (1, y), with n = r + 1. The dual seeks weights w ≥ 0
that sum to n and maximise det M, where M = Σ w q qᵀ. Call qᵀ M⁻¹ q a point's *leverage*. The
weights are optimal when no leverage exceeds 1, and the ellipsoid is then {leverage ≤ 1}.

The problem is the same in any linear coordinates. So the kernels keep `lifted`, which holds one
point a column, in those where M = I, and very unequal axes cost no precision.
"""

import math

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover.toolkit import assign, dot, jit, jit_lean, jit_step, project, subtract
from convexcover_ellipsoid.cholesky import backward, factorise, forward, strike

#: The duality gap at which weights count as optimal. Lengths are then right to about its root.
SOLVED_GAP = 1e-12
MOST_STEPS = 200
#: Repeated and cospherical points make the Hessian singular.
RIDGE = 1e-12
LOG_ROUNDING = 1e-12


@jit_lean
def whiten(lifted: FloatArray, weights: FloatArray, lengths: FloatArray) -> None:
    """Make M = I by Gram-Schmidt, and note in `lengths` what each row was divided by."""
    for row in range(len(lifted)):
        for earlier in range(row):
            overlap = _weighted_dot(lifted[row], lifted[earlier], weights)
            subtract(lifted[row], overlap, lifted[earlier])
        lengths[row] = length = math.sqrt(_weighted_dot(lifted[row], lifted[row], weights))
        for point in range(len(weights)):
            lifted[row, point] /= length


@jit_lean
def _weighted_dot(a: FloatArray, b: FloatArray, weights: FloatArray) -> float:
    total = 0.0
    for point in range(len(weights)):
        total += weights[point] * a[point] * b[point]
    return total


@jit
def duality_gap(lifted: FloatArray) -> float:
    """Bound Σ (μ − 1)² / μ over the eigenvalues μ of the optimal M.

    That sum is at most Σ w (leverage − 1) under the optimal w, which sum to n and are at most 1.
    """
    worst = total = 0.0
    for excess in _excesses(lifted):
        worst = max(worst, excess)
        total += max(excess, 0.0)
    return min(len(lifted) * worst, total)


@jit_step
def _excesses(lifted: FloatArray) -> FloatArray:
    """Return each point's leverage less 1, which is the gradient of log det M − Σ w."""
    excesses = np.empty(lifted.shape[1])
    excesses.fill(-1.0)
    for row in range(len(lifted)):
        for point in range(len(excesses)):
            excesses[point] += lifted[row, point] ** 2
    return excesses


@jit
def improve(lifted: FloatArray, weights: FloatArray) -> None:
    """Take one Newton step in place, halved until det M does not fall."""
    n, count = lifted.shape
    target = _newton_target(lifted, weights)
    trial, lengths = np.empty((n, count)), np.empty(n)
    for _ in range(40):
        total = 0.0
        for weight in target:
            total += weight
        for point in range(count):
            target[point] *= n / total
        assign(trial.reshape(-1), lifted.reshape(-1))
        whiten(trial, target, lengths)
        gain = 0.0
        for length in lengths:
            gain += math.log(length)
        if gain >= -LOG_ROUNDING:
            assign(lifted.reshape(-1), trial.reshape(-1))
            assign(weights, target)
            return
        for point in range(count):
            target[point] = (target[point] + weights[point]) / 2


@jit_step
def _newton_target(lifted: FloatArray, weights: FloatArray) -> FloatArray:
    """Climb the quadratic model, leaving out each point whose weight reaches 0 on the way."""
    excesses = _excesses(lifted)
    free = _free_points(weights, excesses, len(lifted))
    factor = np.empty((len(free), len(free)))
    factorise(_hessian(lifted, free), RIDGE, factor)
    target, step = weights.copy(), np.empty(len(free))
    remaining = 1.0  # the share of the gradient that is left
    while remaining > 0:
        for slot in range(len(free)):
            step[slot] = excesses[free[slot]]
        forward(factor, step)
        backward(factor, step)
        length, blocker = remaining, -1
        for slot in range(len(free)):
            if target[free[slot]] + length * step[slot] < 0:
                length, blocker = -target[free[slot]] / step[slot], slot
        for slot in range(len(free)):
            target[free[slot]] = max(target[free[slot]] + length * step[slot], 0.0)
        remaining -= length
        if blocker >= 0:
            target[free[blocker]] = 0.0
            strike(factor, blocker)
    return target


@jit_step
def _free_points(weights: FloatArray, excesses: FloatArray, n: int) -> IndexArray:
    """Return the points that have weight, then a few of those that lie farthest outside."""
    free, count = np.empty(len(weights), dtype=np.intp), 0
    waiting = np.empty(len(weights))
    for point in range(len(weights)):
        waiting[point] = excesses[point]
        if weights[point] > 0:
            free[count], waiting[point] = point, 0.0
            count += 1
    for _ in range(n + count // 4):
        farthest = 0
        for point in range(len(waiting)):
            if waiting[point] > waiting[farthest]:
                farthest = point
        if not waiting[farthest] > 0:
            break
        free[count], waiting[farthest] = farthest, 0.0
        count += 1
    return free[:count]


@jit_step
def _hessian(lifted: FloatArray, free: IndexArray) -> FloatArray:
    """Return the upper half of (qᵢ · qⱼ)², the Hessian of −log det M."""
    points, hessian = np.empty((len(lifted), len(free))), np.empty((len(free), len(free)))
    for axis in range(len(lifted)):
        for slot in range(len(free)):
            points[axis, slot] = lifted[axis, free[slot]]
    for slot in range(len(free)):
        products = hessian[slot, slot:]
        project(points[:, slot], points, slot, products)
        for other in range(len(products)):
            products[other] **= 2
    return hessian


@jit
def first_simplex(lifted: FloatArray) -> FloatArray:
    """Return weights of 1 on n points, each the farthest from the span of those before."""
    n, count = lifted.shape
    residuals, weights = np.empty((count, n)), np.empty(count)
    weights.fill(0.0)
    for point in range(count):
        for axis in range(n):
            residuals[point, axis] = lifted[axis, point]
    for _ in range(n):
        farthest, greatest = 0, 0.0
        for point in range(count):
            height = dot(residuals[point], residuals[point])
            if weights[point] == 0 and height > greatest:
                farthest, greatest = point, height
        weights[farthest] = 1.0
        for point in range(count):
            if weights[point] == 0:
                overlap = dot(residuals[point], residuals[farthest]) / greatest
                subtract(residuals[point], overlap, residuals[farthest])
    return weights


def optimal_weights(Y: FloatArray) -> tuple[FloatArray, bool]:
    """Return weights for the rows of `Y`, and whether the duality gap proves them optimal."""
    lifted = np.ones((Y.shape[1] + 1, len(Y)))
    lifted[1:] = Y.T
    weights = first_simplex(lifted)
    whiten(lifted, weights, np.empty(len(lifted)))
    for _ in range(MOST_STEPS):
        if duality_gap(lifted) <= SOLVED_GAP:
            return weights, True
        improve(lifted, weights)
    return weights, False
