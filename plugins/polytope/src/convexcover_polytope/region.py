"""The polytope as a region."""

from typing import Any

import attrs
import numpy as np

from convexcover.protocol import BoolArray, FloatArray, Vocabulary
from convexcover.toolkit import as_floats, as_points
from convexcover_polytope import programs


@attrs.frozen(eq=False)
class PolytopeRegion:
    """The intersection of half-spaces {x : normals @ x ≤ offsets}, which may be unbounded.

    The directed distance is the greatest of ``normals @ x − offsets``, so a face counts in
    proportion to the length of its normal. With normals of length at most 1 it is a length, and
    never more than the Euclidean distance. Without any face, it is 0 everywhere.

    Attributes
    ----------
    normals : ndarray of shape (n_faces, d)
    offsets : ndarray of shape (n_faces,)
    """

    normals: FloatArray = attrs.field(converter=as_floats)
    offsets: FloatArray = attrs.field(converter=as_floats)

    def __attrs_post_init__(self) -> None:
        if self.normals.ndim != 2 or self.offsets.shape != self.normals.shape[:1]:
            raise ValueError(
                "A polytope needs normals of shape (n_faces, d) and offsets of shape (n_faces,), "
                f"not {self.normals.shape} and {self.offsets.shape}."
            )
        if not (np.isfinite(self.normals).all() and np.isfinite(self.offsets).all()):
            raise ValueError("A polytope's normals and offsets must be finite.")

    def directed_distance(self, X: FloatArray) -> FloatArray:
        X = as_points(X, self.normals.shape[1])
        if len(self.offsets) == 0:
            return np.zeros(len(X))
        return (self.normals @ X.T - self.offsets[:, None]).max(axis=0)

    def contains(self, X: FloatArray) -> BoolArray:
        return self.directed_distance(X) <= 0

    def formula(self, x: Any) -> Any:
        return (self.normals @ x - self.offsets).max() if len(self.offsets) else 0.0

    def project(self, X: FloatArray) -> FloatArray:
        nearest, faces = as_points(X, self.normals.shape[1]).copy(), self._unit_faces()
        for row in np.flatnonzero(self.directed_distance(nearest) > 0):
            nearest[row] = programs.nearest_point(*faces, nearest[row])
        return nearest

    def support(self, directions: FloatArray) -> FloatArray:
        directions = as_points(directions, self.normals.shape[1])
        return programs.greatest_heights(*self._unit_faces(), directions)

    def constraints(self, x: Any) -> list[Any]:
        normals, offsets = self._unit_faces()
        return [normals @ x <= offsets] if len(offsets) else []

    def describe(self, words: Vocabulary) -> list[str]:
        """State the faces, those that count most first."""
        order = np.argsort(-np.linalg.norm(self.normals, axis=1).round(9), kind="stable")
        sums = (words.linear(self.normals[at], -self.offsets[at], by_size=True) for at in order)
        lines = [f"{each} ≤ 0" for each in sums]
        return lines or ["anywhere"]

    def _unit_faces(self) -> tuple[FloatArray, FloatArray]:
        """Return the same set with normals of length 1, as solvers like it."""
        lengths = np.linalg.norm(self.normals, axis=1)
        kept = lengths > 0
        return self.normals[kept] / lengths[kept, None], self.offsets[kept] / lengths[kept]
