"""Boxes as regions."""

from typing import Any, Self

import attrs
import numpy as np

from convexcover.protocol import BoolArray, FloatArray, IndexArray, Vocabulary
from convexcover.toolkit import as_floats, as_points, tolerance
from convexcover_box import kernels


@attrs.frozen(eq=False)
class OpenBoxRegion:
    """The set {x : lower ≤ x ≤ upper}, where a bound may be infinite.

    Without any finite bound, the directed distance is 0 everywhere.
    """

    lower: FloatArray = attrs.field(converter=as_floats)
    upper: FloatArray = attrs.field(converter=as_floats)

    def __attrs_post_init__(self) -> None:
        # The kernels check no bounds.
        if self.lower.ndim != 1 or self.lower.shape != self.upper.shape:
            raise ValueError(
                "A box needs lower and upper bounds of shape (d,), "
                f"not {self.lower.shape} and {self.upper.shape}."
            )

    @classmethod
    def with_limits(cls, dimension: int, sides: IndexArray, limits: FloatArray) -> Self:
        """Make the box whose only finite `limits` are on these `sides`."""
        every = np.full(2 * dimension, np.inf)
        every[sides] = limits
        return cls(-every[dimension:], every[:dimension])

    @property
    def limits(self) -> FloatArray:
        """The bounds as (x, −x) ≤ limits, so that all 2d sides are alike."""
        return np.concatenate([self.upper, -self.lower])

    def directed_distance(self, X: FloatArray) -> FloatArray:
        return kernels.signed_distances(self.lower, self.upper, as_points(X, len(self.lower)))

    def contains(self, X: FloatArray) -> BoolArray:
        return self.directed_distance(X) <= self._tolerance

    def formula(self, x: Any) -> Any:
        axes = np.flatnonzero(np.isfinite(self.lower) | np.isfinite(self.upper))
        if len(axes) == 0:
            return 0.0
        excess = np.maximum(self.lower[axes] - x[axes], x[axes] - self.upper[axes])
        return np.sqrt(np.square(np.maximum(excess, 0)).sum()) + np.minimum(excess.max(), 0)

    def project(self, X: FloatArray) -> FloatArray:
        return as_points(X, len(self.lower)).clip(self.lower, self.upper)

    def support(self, directions: FloatArray) -> FloatArray:
        directions = as_points(directions, len(self.lower))
        # An infinite bound must not meet a zero.
        corners = np.select([directions > 0, directions < 0], [self.upper, self.lower])
        return (directions * corners).sum(axis=1)

    def constraints(self, x: Any) -> list[Any]:
        below, above = (np.flatnonzero(np.isfinite(each)) for each in (self.lower, self.upper))
        floors = [x[below] >= self.lower[below]] if len(below) else []
        return floors + ([x[above] <= self.upper[above]] if len(above) else [])

    @property
    def box_bounds(self) -> tuple[FloatArray, FloatArray]:
        return self.lower, self.upper

    def describe(self, words: Vocabulary) -> list[str]:
        return words.bounds(self.lower, self.upper)

    @property
    def _tolerance(self) -> float:
        ends = np.array([self.lower, self.upper])
        return tolerance(ends) if np.isfinite(ends).all() else 0.0


@attrs.frozen(eq=False)
class BoxRegion(OpenBoxRegion):
    """The closed box {x : lower ≤ x ≤ upper}, whose bounds are all finite."""

    def relative_depth(self, X: FloatArray) -> FloatArray:
        X = as_points(X, len(self.lower))
        wide = self.upper - self.lower > self._tolerance
        if not wide.any():
            return np.zeros(len(X))
        room = np.minimum(X - self.lower, self.upper - X)[:, wide]
        depths = (2 * room / (self.upper - self.lower)[wide]).min(axis=1)
        return np.where(self.contains(X), depths.clip(0, 1), 0.0)

    def depth_formula(self, x: Any, distance: Any) -> Any:
        wide = np.flatnonzero(self.upper - self.lower > self._tolerance)
        if len(wide) == 0:
            return 0.0
        lower, upper, x = self.lower[wide], self.upper[wide], x[wide]
        depth = (np.minimum(x - lower, upper - x) / ((upper - lower) / 2)).min()
        return np.where(distance <= self._tolerance, np.maximum(depth, 0), 0)

    @property
    def volume(self) -> float:
        with np.errstate(over="ignore"):
            return float(np.prod(np.sort(self.upper - self.lower)))

    @property
    def diameter(self) -> float:
        return float(np.linalg.norm(self.upper - self.lower))


@attrs.frozen(eq=False)
class BoxLocator:
    """Measures each point against all the boxes in one pass."""

    lowers: FloatArray
    uppers: FloatArray

    def nearest_group(self, X: FloatArray, groups: IndexArray, slack: float) -> IndexArray:
        X = as_points(X, self.lowers.shape[1])
        return kernels.nearest_groups(self.lowers, self.uppers, X, groups, slack)
