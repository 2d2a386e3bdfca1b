"""The steps of linear algebra that solvers share. They work in place, and allocate nothing."""

import math

from convexcover.protocol import FloatArray
from convexcover.toolkit.compiling import jit_inline, jit_lean


@jit_lean
def dot(a: FloatArray, b: FloatArray) -> float:
    """Return a · b."""
    total = 0.0
    for axis in range(len(a)):
        total += a[axis] * b[axis]
    return total


@jit_inline
def assign(x: FloatArray, y: FloatArray) -> None:
    """Copy y into the start of x. It compiles far faster than ``x[:] = y`` does."""
    for axis in range(len(y)):
        x[axis] = y[axis]


@jit_inline
def subtract(x: FloatArray, multiple: float, y: FloatArray) -> None:
    """Replace x by x − multiple · y."""
    for axis in range(len(x)):
        x[axis] -= multiple * y[axis]


@jit_inline
def orthogonalise(basis: FloatArray, size: int, x: FloatArray, shares: FloatArray) -> float:
    """Move the part of x along the first `size` rows of `basis` into `shares` (Gram-Schmidt).

    Return the squared length that is left.
    """
    for row in range(size):
        share = dot(basis[row], x)
        shares[row] += share
        subtract(x, share, basis[row])
    return dot(x, x)


@jit_inline
def rotation(a: float, b: float) -> tuple[float, float]:
    """Return the cosine and sine with which `rotate` turns (a, b) into (length, 0) (Givens)."""
    length = math.sqrt(a * a + b * b)
    return a / length, b / length


@jit_inline
def rotate(first: FloatArray, second: FloatArray, cos: float, sin: float) -> None:
    """Turn each pair of entries in its plane."""
    for axis in range(len(first)):
        a, b = first[axis], second[axis]
        first[axis], second[axis] = cos * a + sin * b, cos * b - sin * a


@jit_inline
def project(direction: FloatArray, columns: FloatArray, first: int, heights: FloatArray) -> None:
    """Fill `heights` with direction · column, for the columns from `first` on.

    With one point a column, the pass vectorises however few the dimensions.
    """
    heights.fill(0.0)
    odd = len(direction) % 4
    for axis in range(odd):
        share, row = direction[axis], columns[axis, first:]
        for index in range(len(heights)):
            heights[index] += share * row[index]
    # Four axes a pass, since the loop is bound by its stores.
    for axis in range(odd, len(direction), 4):
        a, b, c, d = direction[axis], direction[axis + 1], direction[axis + 2], direction[axis + 3]
        p, q = columns[axis, first:], columns[axis + 1, first:]
        r, s = columns[axis + 2, first:], columns[axis + 3, first:]
        for index in range(len(heights)):
            heights[index] += a * p[index] + b * q[index] + c * r[index] + d * s[index]
