"""Lower-triangular factors L of matrices L Lᵀ, shared by the solver and the grower."""

import math

from convexcover.protocol import FloatArray
from convexcover.toolkit import dot, jit_lean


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
def subtract(x: FloatArray, multiple: float, y: FloatArray) -> None:
    """Replace x by x − multiple · y."""
    for axis in range(len(x)):
        x[axis] -= multiple * y[axis]


@jit_lean
def strike(factor: FloatArray, unknown: int) -> None:
    """Remove an unknown from the system, so that solving gives 0 for it."""
    for column in range(unknown + 1, len(factor)):
        if factor[column, column] == math.inf:  # struck before
            continue
        # A plane rotation folds the unknown's column into this one.
        length = math.hypot(factor[column, column], factor[column, unknown])
        cosine, sine = factor[column, column] / length, factor[column, unknown] / length
        for row in range(column, len(factor)):
            kept, folded = factor[row, column], factor[row, unknown]
            factor[row, column] = cosine * kept + sine * folded
            factor[row, unknown] = cosine * folded - sine * kept
    factor[unknown, unknown] = math.inf
