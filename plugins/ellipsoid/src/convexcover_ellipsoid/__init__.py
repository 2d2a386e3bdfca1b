"""The ellipsoid of least volume: {center + (u · semi_axes) @ axes : ‖u‖ ≤ 1}."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, get_args

import attrs
import numpy as np

import convexcover as cc
from convexcover.protocol import FloatArray
from convexcover.toolkit import as_finite_points
from convexcover_ellipsoid.fitting import Solver, least_ellipsoid
from convexcover_ellipsoid.growth import EllipsoidGrower
from convexcover_ellipsoid.region import EllipsoidLocator, EllipsoidRegion

__all__ = ["Ellipsoid", "EllipsoidRegion"]


def _support_size(dimension: int) -> int:
    return dimension * (dimension + 3) // 2


@attrs.frozen(kw_only=True)
class Ellipsoid:
    """The ellipsoid of least volume within the affine hull of the points.

    Parameters
    ----------
    solver : {"auto", "cvxpy", "iterative"}
        How `enclose` solves what has no closed form, which segments and simplices have.
        "iterative" is a compiled Newton iteration, and "cvxpy" a conic program for Clarabel.
        "auto" iterates, since cvxpy is slower at every size, and turns to cvxpy only if the
        iteration ends without proof of optimality, in at most 20 dimensions. Growth always
        iterates, and every solver's result is rescaled to hold all the points.
    """

    name: ClassVar[str] = "ellipsoid"
    solver: Solver = "auto"

    def __attrs_post_init__(self) -> None:
        if self.solver not in get_args(Solver):
            known = ", ".join(get_args(Solver))
            raise ValueError(f"solver must be one of {known}, not {self.solver!r}.")

    @property
    def traits(self) -> cc.Traits:
        return cc.Traits(
            stable=True,
            euclidean=True,
            lipschitz=True,
            isotropic=True,
            support_size=_support_size,
            accuracy=1e-4 if self.solver == "cvxpy" else 1e-5,
        )

    def enclose(self, Z: FloatArray) -> EllipsoidRegion:
        return least_ellipsoid(as_finite_points(Z), self.solver)

    def grower(
        self, positives: FloatArray, negatives: FloatArray, exclusion: cc.Exclusion
    ) -> EllipsoidGrower | None:
        if not exclusion.is_hard:
            return None
        return EllipsoidGrower(positives, negatives, exclusion.margin, self.solver)

    def locator(self, regions: Sequence[EllipsoidRegion]) -> EllipsoidLocator:
        return EllipsoidLocator(regions)

    def to_arrays(self, region: EllipsoidRegion) -> dict[str, FloatArray]:
        return {name: np.asarray(value) for name, value in attrs.asdict(region).items()}

    def from_arrays(self, arrays: Mapping[str, FloatArray]) -> EllipsoidRegion:
        *parts, tolerance = (arrays[name] for name in attrs.fields_dict(EllipsoidRegion))
        if np.ndim(tolerance) or not 0 <= tolerance < np.inf:
            raise ValueError("An ellipsoid needs a tolerance that is one number, of at least 0.")
        if not all(np.isfinite(part).all() for part in parts):
            raise ValueError("An ellipsoid needs finite numbers.")
        center, semi_axes, axes = parts
        return EllipsoidRegion(center, semi_axes, axes, float(tolerance))


@cc.hookimpl
def convexcover_representations() -> list[cc.Representation]:
    return [Ellipsoid()]
