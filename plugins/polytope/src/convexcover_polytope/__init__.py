"""The polytope: a few half-spaces, {x : normals @ x ≤ offsets}, that keep the negatives out."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import attrs
import numpy as np

import convexcover as cc
from convexcover.protocol import BoolArray, FloatArray, Grower, IndexArray, Locator
from convexcover.toolkit import as_finite_points, as_points
from convexcover_hull import Hull, HullRegion
from convexcover_polytope import cutting, refining
from convexcover_polytope.locator import PolytopeLocator
from convexcover_polytope.region import PolytopeRegion

__all__ = ["Polytope", "PolytopeRegion"]

#: The ridges among which the search climbs. Below the default, it also doubles the faces.
RIDGES, MOST_FACES = (0.0005, 0.003, 0.02, 0.1, 0.6, 3.0, 15.0), 32
#: The share of random labels that the search tries under a strong ridge.
LABEL_NOISE = 0.4


@attrs.frozen(eq=False)
class _Growing:
    """The hull of a subclass, which is the smallest polytope that holds it.

    It hides the hull's relative depth. A polytope has none, so under ξ a negative inside costs 1.
    """

    hull: HullRegion

    def directed_distance(self, X: FloatArray) -> FloatArray:
        return self.hull.directed_distance(X)

    def outside_distance(self, X: FloatArray, looseness: float = 0.0) -> FloatArray:
        return self.hull.outside_distance(X, looseness)

    def contains(self, X: FloatArray) -> BoolArray:
        return self.hull.contains(X)


@attrs.frozen(kw_only=True)
class Polytope:
    """A few half-spaces that cut off the negatives. Its region keeps no training row.

    Some polytope keeps the exclusion just when the hull does, so subclasses grow as hulls.

    Parameters
    ----------
    ridge : float
        In `refine`, the penalty on the squared normals, against the log loss of all the rows.
    sparse : bool
        In `refine`, put most of the ridge on the columns that are least used.
    max_faces : int
        The most faces that `refine` leaves a region. `separate` takes as many as it needs.
    single : bool
        In `refine`, leave each class one region. That finds a convex class of many faces, which
        several regions would share out badly.
    label_noise : float
        The share of the labels that `refine` takes to be drawn at random, so that a wrong one
        cannot pull a face far.
    """

    ridge: float = 0.1
    sparse: bool = False
    max_faces: int = 8
    single: bool = False
    label_noise: float = 0.0

    name: ClassVar[str] = "polytope"
    traits: ClassVar[cc.Traits] = cc.Traits(
        monotonic=True, stable=True, lipschitz=True, isotropic=True, refines_points=True
    )

    def __attrs_post_init__(self) -> None:
        if not (isinstance(self.ridge, Real) and 0 <= self.ridge < math.inf):
            raise ValueError(f"ridge must be a finite number of at least 0, not {self.ridge!r}.")
        if not (isinstance(self.max_faces, Integral) and self.max_faces >= 1):
            raise ValueError(f"max_faces must be a whole number from 1, not {self.max_faces!r}.")
        if not (isinstance(self.label_noise, Real) and 0 <= self.label_noise < 1):
            raise ValueError(f"label_noise must be from 0 to below 1, not {self.label_noise!r}.")

    def enclose(self, Z: FloatArray) -> _Growing:
        return _Growing(Hull().enclose(Z))

    def grower(
        self, positives: FloatArray, negatives: FloatArray, exclusion: cc.Exclusion
    ) -> Grower | None:
        return Hull().grower(positives, negatives, exclusion)

    def separate(
        self, Z: FloatArray, negatives: FloatArray, exclusion: cc.Exclusion
    ) -> PolytopeRegion:
        Z = as_finite_points(Z)
        return cutting.cut(Z, as_points(negatives, Z.shape[1]), exclusion)

    def refine(
        self,
        regions: Sequence[PolytopeRegion],
        labels: IndexArray,
        X: FloatArray,
        y: IndexArray,
        weights: FloatArray,
    ) -> list[PolytopeRegion]:
        rows = as_finite_points(X, "X"), np.asarray(y), np.asarray(weights, dtype=np.float64)
        return refining.refine(
            regions,
            np.asarray(labels),
            *rows,
            ridge=float(self.ridge),
            sparse=self.sparse,
            max_faces=self.max_faces,
            single=self.single,
            label_noise=float(self.label_noise),
        )

    def variants(self) -> list["Polytope"]:
        """Try the next ridge up and down, what suits clean data or noisy data, and sparsity."""
        stronger = [ridge for ridge in RIDGES if ridge > self.ridge]
        weaker = [ridge for ridge in RIDGES if ridge < self.ridge]
        changes: list[dict[str, Any]] = [{"ridge": ridge} for ridge in stronger[:1] + weaker[-1:]]
        # Only data that bear a weak ridge can bear more faces.
        if self.ridge < Polytope().ridge:
            changes.append({"max_faces": max(self.max_faces, min(2 * self.max_faces, MOST_FACES))})
            changes.append({"single": True, "max_faces": MOST_FACES})
        else:
            changes.append({"label_noise": LABEL_NOISE})
        changes.append({"sparse": True})
        return [step for each in changes if (step := attrs.evolve(self, **each)) != self]

    def locator(self, regions: Sequence[PolytopeRegion | _Growing]) -> Locator:
        if hulls := [region.hull for region in regions if isinstance(region, _Growing)]:
            return Hull().locator(hulls)
        return PolytopeLocator([each for each in regions if isinstance(each, PolytopeRegion)])

    def to_arrays(self, region: PolytopeRegion | _Growing) -> dict[str, FloatArray]:
        if isinstance(region, _Growing):
            return Hull().to_arrays(region.hull)
        return {"normals": region.normals, "offsets": region.offsets}

    def from_arrays(self, arrays: Mapping[str, FloatArray]) -> PolytopeRegion | _Growing:
        if "vertices" in arrays:
            return _Growing(Hull().from_arrays(arrays))
        return PolytopeRegion(arrays["normals"], arrays["offsets"])


@cc.hookimpl
def convexcover_representations() -> list[cc.Representation]:
    return [Polytope()]
