"""The one array layout that kernels are compiled for."""

import numpy as np
from numpy.typing import ArrayLike

from convexcover.protocol import FloatArray
from convexcover.toolkit.compiling import jit_lean


def as_floats(values: ArrayLike) -> FloatArray:
    """Return a copy in the layout of the kernels: the converter for a region's arrays."""
    return np.array(values, dtype=np.float64, order="C")


def as_points(X: ArrayLike, dimension: int | None = None) -> FloatArray:
    """Return `X` as a writable C-ordered float64 matrix, copying it only if it is not one.

    Kernels check no bounds, so a region passes its `dimension` to have the width checked.
    """
    points = np.asarray(X, dtype=np.float64, order="C")
    if points.ndim != 2 or dimension not in (None, points.shape[1]):
        raise ValueError(
            f"Expected one point a row, in shape (n, {dimension or 'd'}), not {points.shape}."
        )
    return points if points.flags.writeable else points.copy()


def as_finite_points(X: ArrayLike, name: str = "Z") -> FloatArray:
    """Return `X` as at least one finite point, or say what is wrong with it."""
    points = as_points(X)
    if points.size == 0:
        raise ValueError(f"{name} needs at least one row and one column, not {points.shape}.")
    if not _is_finite(points):
        row, column = np.argwhere(~np.isfinite(points))[0]
        raise ValueError(f"{name} holds {points[row, column]} in row {row}, column {column}.")
    return points


@jit_lean
def _is_finite(points: FloatArray) -> bool:
    """Compiled, because numpy's test takes longer than enclosing a few points does."""
    finite = True
    for row in range(len(points)):
        for axis in range(points.shape[1]):
            finite &= abs(points[row, axis]) < np.inf
    return finite
