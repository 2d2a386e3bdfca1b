"""Upper-triangular factors U of matrices Uᵀ U, shared by the solver and the grower."""

import math

from convexcover.protocol import FloatArray
from convexcover.toolkit import dot, jit_lean, project, rotate, rotation, subtract


@jit_lean
def factorise(matrix: FloatArray, ridge: float, factor: FloatArray) -> None:
    """Factorise a semidefinite `matrix` + ridge · I, from its upper half."""
    for row in range(len(matrix)):
        given, own = matrix[row, row:], factor[row, row:]
        project(factor[:row, row], factor, row, own)
        # Only rounding can make the difference negative.
        pivot = math.sqrt(max(given[0] - own[0], 0.0) + ridge)
        shrink = 1 / pivot
        for column in range(len(own)):
            own[column] = (given[column] - own[column]) * shrink
        own[0] = pivot


@jit_lean
def forward(factor: FloatArray, x: FloatArray) -> None:
    """Replace x by U⁻ᵀ x."""
    for row in range(len(x)):
        x[row] /= factor[row, row]
        subtract(x[row + 1 :], x[row], factor[row, row + 1 :])


@jit_lean
def backward(factor: FloatArray, x: FloatArray) -> None:
    """Replace x by U⁻¹ x."""
    for row in range(len(x) - 1, -1, -1):
        x[row] = (x[row] - dot(factor[row, row + 1 :], x[row + 1 :])) / factor[row, row]


@jit_lean
def strike(factor: FloatArray, unknown: int) -> None:
    """Remove an unknown from the system, so that solving gives 0 for it."""
    for row in range(unknown + 1, len(factor)):
        if factor[row, row] != math.inf:  # not struck before
            # A plane rotation folds the unknown's row into this one.
            cos, sin = rotation(factor[row, row], factor[unknown, row])
            rotate(factor[row, row:], factor[unknown, row:], cos, sin)
    factor[unknown, unknown] = math.inf
