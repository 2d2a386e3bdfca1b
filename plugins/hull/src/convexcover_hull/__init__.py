"""The convex hull: every weighted mean of the points."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import attrs
import numpy as np

import convexcover as cc
from convexcover.protocol import FloatArray
from convexcover.toolkit import as_finite_points
from convexcover_hull.growth import HullGrower
from convexcover_hull.kernels import keep_vertices
from convexcover_hull.locator import HullLocator
from convexcover_hull.region import HullRegion
from convexcover_hull.wolfe import make_work

__all__ = ["Hull", "HullRegion"]


@attrs.frozen
class Hull:
    """The smallest convex set. Its region keeps the rows that are vertices."""

    name: ClassVar[str] = "hull"
    traits: ClassVar[cc.Traits] = cc.Traits(
        monotonic=True, stable=True, euclidean=True, isotropic=True
    )

    def enclose(self, Z: FloatArray) -> HullRegion:
        Z = as_finite_points(Z)
        offsets = Z - Z[0]
        order = np.argsort(-np.square(offsets - offsets.mean(axis=0)).sum(axis=1), kind="stable")
        count = keep_vertices(make_work(Z.shape[1], len(Z)), Z, order, np.empty(Z.shape[::-1]))
        return HullRegion(Z[np.sort(order[:count])])

    def grower(
        self, positives: FloatArray, negatives: FloatArray, exclusion: cc.Exclusion
    ) -> HullGrower | None:
        return HullGrower(positives, negatives, exclusion.margin) if exclusion.is_hard else None

    def locator(self, regions: Sequence[HullRegion]) -> HullLocator:
        return HullLocator(regions)

    def to_arrays(self, region: HullRegion) -> dict[str, FloatArray]:
        return {"vertices": region.vertices}

    def from_arrays(self, arrays: Mapping[str, FloatArray]) -> HullRegion:
        return HullRegion(as_finite_points(arrays["vertices"], "vertices"))


@cc.hookimpl
def convexcover_representations() -> list[cc.Representation]:
    return [Hull()]
