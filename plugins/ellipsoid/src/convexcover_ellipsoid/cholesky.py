"""Lower-triangular factors L of matrices L Lᵀ, shared by the solver and the grower."""

import math

from convexcover.protocol import FloatArray
from convexcover.toolkit import (
    dot,
    jit_lean,
    rotate,
    rotation,
    subtract,
)


@jit_lean
def factorise(matrix: FloatArray, ridge: float, factor: FloatArray) -> None:
    """Factorise a semidefinite `matrix` + ridge · I from its lower half, in place if wished."""
    for row in range(len(matrix)):
        for column in range(row):
            known = dot(factor[row, :column], factor[column, :column])
            factor[row, column] = (matrix[row, column] - known) / factor[column, column]
        # Only rounding can make this negative.
        pivot = matrix[row, row] - dot(factor[row, :row], factor[row, :row])
        factor[row, row] = math.sqrt(max(pivot, 0.0) + ridge)


@jit_lean
def forward(factor: FloatArray, x: FloatArray) -> None:
    """Replace x by L⁻¹ x."""
    for row in range(len(x)):
        x[row] = (x[row] - dot(factor[row, :row], x[:row])) / factor[row, row]


@jit_lean
def backward(factor: FloatArray, x: FloatArray) -> None:
    """Replace x by L⁻ᵀ x."""
    for row in range(len(x) - 1, -1, -1):
        x[row] /= factor[row, row]
        subtract(x[:row], x[row], factor[row, :row])


@jit_lean
def strike(factor: FloatArray, unknown: int) -> None:
    """Remove an unknown from the system, so that solving gives 0 for it."""
    for column in range(unknown + 1, len(factor)):
        if factor[column, column] == math.inf:  # struck before
            continue
        # A plane rotation folds the unknown's column into this one.
        cos, sin = rotation(factor[column, column], factor[column, unknown])
        rotate(factor[column:, column], factor[column:, unknown], cos, sin)
    factor[unknown, unknown] = math.inf
