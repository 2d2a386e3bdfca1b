"""One ellipsoid, and the search among many."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from convexcover.protocol import BoolArray, FloatArray, IndexArray, Vocabulary
from convexcover.toolkit import as_floats, as_points, round_volume
from convexcover_ellipsoid import kernels


@attrs.frozen(eq=False)
class EllipsoidRegion:
    """The closed ellipsoid {center + (u · semi_axes) @ axes : ‖u‖ ≤ 1}.

    Attributes
    ----------
    center : ndarray of shape (d,)
    semi_axes : ndarray of shape (rank,)
        Positive and ascending. A flat ellipsoid has fewer than d, and a single point none.
    axes : ndarray of shape (rank, d)
        The orthonormal direction of each semi-axis.
    tolerance : float
        τ of the points that it encloses.
    """

    center: FloatArray = attrs.field(converter=as_floats)
    semi_axes: FloatArray = attrs.field(converter=as_floats)
    axes: FloatArray = attrs.field(converter=as_floats)
    tolerance: float = attrs.field(converter=float)

    def __attrs_post_init__(self) -> None:
        d, rank = self.center.size, self.semi_axes.size
        shapes = [self.center.shape, self.semi_axes.shape, self.axes.shape]
        if shapes != [(d,), (rank,), (rank, d)] or rank > d:
            raise ValueError(
                "An ellipsoid needs center (d,), semi_axes (r,) and axes (r, d), "
                f"with r ≤ d, not {shapes}."
            )
        if (self.semi_axes[:1] <= 0).any() or (np.diff(self.semi_axes) < 0).any():
            raise ValueError("An ellipsoid needs positive semi_axes in ascending order.")

    def directed_distance(self, X: FloatArray) -> FloatArray:
        X = as_points(X, len(self.center))
        return kernels.signed_distances(self.center, self.semi_axes, self.axes, self.tolerance, X)

    def contains(self, X: FloatArray) -> BoolArray:
        return self.directed_distance(X) <= self.tolerance

    def relative_depth(self, X: FloatArray) -> FloatArray:
        X = as_points(X, len(self.center))
        if len(self.semi_axes) == 0:
            return np.zeros(len(X))
        gauges = np.linalg.norm((X - self.center) @ self.axes.T / self.semi_axes, axis=1)
        return np.where(self.contains(X), (1 - gauges).clip(0, 1), 0.0)

    def project(self, X: FloatArray) -> FloatArray:
        X = as_points(X, len(self.center))
        Y, squares = as_points((X - self.center) @ self.axes.T), self.semi_axes**2
        t = kernels.multipliers(self.semi_axes, Y)[:, None]
        nearest = self.center + (Y * squares / (squares + t)) @ self.axes
        return np.where((t == 0) & (len(self.axes) == len(self.center)), X, nearest)

    def support(self, directions: FloatArray) -> FloatArray:
        directions = as_points(directions, len(self.center))
        reaches = np.linalg.norm(directions @ self.axes.T * self.semi_axes, axis=1)
        return directions @ self.center + reaches

    def constraints(self, x: Any) -> list[Any]:
        import cvxpy as cp

        if len(self.semi_axes) == 0:
            return [x == self.center]
        u = cp.Variable(len(self.semi_axes))
        return [x == self.center + (self.axes.T * self.semi_axes) @ u, cp.norm(u) <= 1]

    @property
    def volume(self) -> float:
        return round_volume(self.semi_axes) if len(self.semi_axes) == len(self.center) else 0.0

    @property
    def diameter(self) -> float:
        return 2 * float(self.semi_axes.max(initial=0))

    def describe(self, words: Vocabulary) -> list[str]:
        rank = len(self.semi_axes)
        if rank == 0:
            return [f"at {words.point(self.center)}"]
        names = [f"u{number}" for number in range(1, rank + 1)]
        scaled = (self.axes / self.semi_axes[:, None])[::-1]
        normals = np.linalg.svd(self.axes)[2][rank:]
        return [
            f"centred on {words.point(self.center)}",
            " + ".join(f"{name}²" for name in names) + " ≤ 1",
            *(
                f"{name} = {words.linear(row, -row @ self.center)}"
                for name, row in zip(names, scaled, strict=True)
            ),
            *(f"{words.linear(normal, -normal @ self.center)} = 0" for normal in normals),
        ]


class EllipsoidLocator:
    """Skips regions by their bounding balls, and abandons a distance once it is too great."""

    def __init__(self, regions: Sequence[EllipsoidRegion]) -> None:
        self._dimension = len(regions[0].center)
        self._arrays = (
            np.array([region.center for region in regions]),
            np.concatenate([region.semi_axes for region in regions]),
            np.concatenate([region.axes for region in regions]),
            np.array([region.tolerance for region in regions]),
            np.cumsum([0, *(len(region.semi_axes) for region in regions)]),
        )

    def nearest_group(self, X: FloatArray, groups: IndexArray, slack: float) -> IndexArray:
        return kernels.nearest_groups(*self._arrays, as_points(X, self._dimension), groups, slack)
