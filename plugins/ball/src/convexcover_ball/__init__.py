"""The minimum enclosing ball: {x : ‖x − center‖ ≤ radius}."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import attrs
import numpy as np

import convexcover as cc
from convexcover.protocol import EXTENT_SHARE, BoolArray, FloatArray, IndexArray, Vocabulary
from convexcover.toolkit import as_finite_points, as_floats, as_points, round_volume, tolerance
from convexcover_ball import kernels
from convexcover_ball.enumeration import maximal_sets
from convexcover_ball.growth import BallGrower
from convexcover_ball.solver import smallest_ball

__all__ = ["Ball", "BallRegion"]


@attrs.frozen(eq=False)
class BallRegion:
    """The closed ball {x : ‖x − center‖ ≤ radius}."""

    center: FloatArray = attrs.field(converter=as_floats)
    radius: float = attrs.field(converter=float)

    def directed_distance(self, X: FloatArray) -> FloatArray:
        return kernels.signed_distances(self.center, self.radius, as_points(X, len(self.center)))

    def contains(self, X: FloatArray) -> BoolArray:
        # The least τ that the ball's points can have had, so no excluded negative is inside.
        within = EXTENT_SHARE * self.diameter + tolerance(self.center[np.newaxis])
        return self.directed_distance(X) <= within

    def relative_depth(self, X: FloatArray) -> FloatArray:
        depths = np.maximum(-self.directed_distance(X), 0.0)
        return depths / self.radius if self.radius else depths

    def formula(self, x: Any) -> Any:
        return np.sqrt(np.square(x - self.center).sum()) - self.radius

    def depth_formula(self, x: Any, distance: Any) -> Any:
        return np.maximum(-distance, 0) / (self.radius or 1)

    def project(self, X: FloatArray) -> FloatArray:
        nearest = as_points(X, len(self.center)).copy()
        lengths = np.linalg.norm(offsets := nearest - self.center, axis=1)
        outside = lengths > self.radius
        nearest[outside] = self.center + offsets[outside] * (self.radius / lengths[outside, None])
        return nearest

    def support(self, directions: FloatArray) -> FloatArray:
        directions = as_points(directions, len(self.center))
        return directions @ self.center + self.radius * np.linalg.norm(directions, axis=1)

    def constraints(self, x: Any) -> list[Any]:
        import cvxpy as cp

        if self.radius == 0:  # a cone with no interior is hard on solvers
            return [x == self.center]
        return [cp.norm((x - self.center) / self.radius) <= 1]

    @property
    def volume(self) -> float:
        return round_volume(np.full(len(self.center), self.radius))

    @property
    def diameter(self) -> float:
        return 2 * self.radius

    def describe(self, words: Vocabulary) -> list[str]:
        return [f"within {self.radius:.4g} of {words.point(self.center)}"]


@attrs.frozen(eq=False)
class BallLocator:
    """Measures each point against all the balls in one pass. `centers` holds one a column."""

    centers: FloatArray
    radii: FloatArray

    def nearest_group(self, X: FloatArray, groups: IndexArray, slack: float) -> IndexArray:
        X = as_points(X, len(self.centers))
        return kernels.nearest_groups(self.centers, self.radii, X, groups, slack)


def _support_size(dimension: int) -> int:
    return dimension + 1


@attrs.frozen
class Ball:
    """The smallest enclosing ball."""

    name: ClassVar[str] = "ball"
    traits: ClassVar[cc.Traits] = cc.Traits(
        stable=True, euclidean=True, lipschitz=True, isotropic=True, support_size=_support_size
    )

    def enclose(self, Z: FloatArray) -> BallRegion:
        center, radius = smallest_ball(as_finite_points(Z))
        if not math.isfinite(radius):
            raise ValueError("The points lie too far apart to square their distances: scale them.")
        return BallRegion(center, radius)

    def grower(
        self, positives: FloatArray, negatives: FloatArray, exclusion: cc.Exclusion
    ) -> BallGrower:
        return BallGrower(positives, negatives, exclusion)

    def feasible_sets(
        self, positives: FloatArray, negatives: FloatArray, exclusion: cc.Exclusion
    ) -> BoolArray | None:
        return maximal_sets(positives, negatives, exclusion)

    def locator(self, regions: Sequence[BallRegion]) -> BallLocator:
        centers = as_points(np.transpose([r.center for r in regions]))
        return BallLocator(centers, np.array([r.radius for r in regions]))

    def to_arrays(self, region: BallRegion) -> dict[str, FloatArray]:
        return {"center": region.center, "radius": np.array(region.radius)}

    def from_arrays(self, arrays: Mapping[str, FloatArray]) -> BallRegion:
        center, radius = np.asarray(arrays["center"]), np.asarray(arrays["radius"])
        if center.ndim != 1 or radius.ndim != 0 or not 0 <= radius < math.inf:
            raise ValueError(
                "A ball needs a center of shape (d,) and one finite radius of at least 0, "
                f"not shape {center.shape} and {radius}."
            )
        return BallRegion(as_finite_points([center], "center")[0], float(radius))


@cc.hookimpl
def convexcover_representations() -> list[cc.Representation]:
    return [Ball()]
