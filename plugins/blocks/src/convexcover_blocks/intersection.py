"""The points that several regions share."""

from functools import cached_property
from typing import Any, Self

import attrs
import numpy as np

from convexcover.protocol import BoolArray, FloatArray
from convexcover.toolkit import as_finite_points, as_points, tolerance
from convexcover_blocks.block import Block, frame_of
from convexcover_blocks.conic import ConicRegion
from convexcover_blocks.program import ConicProgram
from convexcover_polytope import PolytopeRegion


@attrs.frozen(eq=False)
class Intersection:
    """The points that lie in every one of `parts`.

    The distance is the greatest of the parts'. That is quick, but falls short of the Euclidean one
    beyond a corner. `project` and `support` cost a solve a row, about `origin` and at `scale`.
    """

    parts: tuple[Block, ...]
    origin: FloatArray
    scale: float

    @classmethod
    def of(cls, Z: FloatArray, *parts: Block) -> Self:
        """Intersect regions that each hold Z."""
        if not parts:
            raise ValueError("An intersection needs at least one region after Z.")
        origin, extent = frame_of(as_finite_points(Z))
        return cls(parts, origin, extent or float(np.linalg.norm(origin)) or 1.0)

    def directed_distance(self, X: FloatArray) -> FloatArray:
        return np.max([part.directed_distance(X) for part in self.parts], axis=0)

    def contains(self, X: FloatArray) -> BoolArray:
        return np.all([part.contains(X) for part in self.parts], axis=0)

    def project(self, X: FloatArray) -> FloatArray:
        nearest = as_points(X, len(self.origin)).copy()
        outside = ~self.contains(nearest)
        nearest[outside] = self._conic.project(nearest[outside])
        return nearest

    def support(self, directions: FloatArray) -> FloatArray:
        return self._conic.support(directions)

    def constraints(self, x: Any) -> list[Any]:
        return [each for part in self.parts for each in part.constraints(x)]

    @cached_property
    def _conic(self) -> ConicRegion:
        program = ConicProgram.of(
            len(self.origin), lambda x: self.constraints(self.origin + self.scale * x)
        )
        rounding = tolerance(self.origin[None]) / self.scale
        return ConicRegion(self.origin, self.scale, attrs.evolve(program, rounding=rounding))


def half_spaces(Z: FloatArray, normals: FloatArray) -> PolytopeRegion:
    """Return the tightest half-spaces that hold Z, one for each outward normal, of any length."""
    Z = as_finite_points(Z)
    normals = as_points(normals, Z.shape[1])
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    if not (lengths > 0).all():
        raise ValueError(f"normals[{np.argmin(lengths > 0)}] has no direction.")
    normals = normals / lengths
    return PolytopeRegion(normals, (Z @ normals.T).max(axis=0))
