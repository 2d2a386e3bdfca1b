"""From points to their least ellipsoid: flatten, whiten, solve, and rescale to hold them all."""

from typing import Literal

import numpy as np

from convexcover.protocol import FloatArray
from convexcover.toolkit import AffineHull, tolerance
from convexcover_ellipsoid import conic, newton
from convexcover_ellipsoid.region import EllipsoidRegion

Solver = Literal["auto", "cvxpy", "iterative"]

#: Clarabel already takes seconds in this many dimensions.
MOST_CONIC_DIMENSIONS = 20


def least_ellipsoid(Z: FloatArray, solver: Solver) -> EllipsoidRegion:
    """Return the ellipsoid of least volume, within the affine hull of `Z`, that holds `Z`."""
    flat = AffineHull.of(Z)
    if flat.dimension == 0:
        return EllipsoidRegion(flat.origin, np.empty(0), flat.axes, tolerance(Z))
    Y = flat.coordinates(Z)
    spreads = Y.std(axis=0)
    center, stretch = _solve(Y / spreads, solver)
    center = center * spreads
    _, semi_axes, axes = np.linalg.svd(stretch * spreads, full_matrices=False)
    semi_axes *= np.linalg.norm((Y - center) @ axes.T / semi_axes, axis=1).max()
    return EllipsoidRegion(
        flat.origin + center @ flat.axes,
        semi_axes[::-1].copy(),
        axes[::-1] @ flat.axes,
        tolerance(Z),
    )


def _solve(Y: FloatArray, solver: Solver) -> tuple[FloatArray, FloatArray]:
    """Return c and B such that the least ellipsoid is {c + u B : ‖u‖ ≤ some radius}."""
    count, rank = Y.shape
    if rank == 1:
        return (Y.min(axis=0) + Y.max(axis=0)) / 2, np.ones((1, 1))
    if count == rank + 1:  # a simplex, whose corners weigh the same
        return _moments(Y, np.ones(count))
    if solver == "cvxpy":
        return conic.solve(Y)
    weights, proven = newton.optimal_weights(Y)
    if not proven and solver == "auto" and rank <= MOST_CONIC_DIMENSIONS:
        return conic.solve(Y)
    return _moments(Y[weights > 0], weights[weights > 0])


def _moments(Y: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
    center = weights @ Y / weights.sum()
    return center, np.sqrt(weights)[:, None] * (Y - center)
