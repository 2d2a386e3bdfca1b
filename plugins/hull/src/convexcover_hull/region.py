"""The convex hull as a region."""

from functools import cached_property
from typing import Any

import attrs
import numpy as np

from convexcover.protocol import BoolArray, FloatArray, Vocabulary
from convexcover.toolkit import AffineHull, as_floats, as_points, tolerance
from convexcover_hull import measuring
from convexcover_hull.columns import as_columns
from convexcover_hull.facets import MAX_DIMENSION, Facets
from convexcover_hull.wolfe import EXACT, Goal, make_work

#: A hull with more vertices than this is described by its extent, not by its facets.
_FEW_VERTICES = 12


@attrs.frozen(eq=False)
class HullRegion:
    """The polytope {weights @ vertices : weights ≥ 0, Σ weights = 1}.

    Inside, the directed distance is minus the distance to the nearest facet. It is 0 inside a
    flat hull, and in more than six dimensions, where there are too many facets to build.
    """

    vertices: FloatArray = attrs.field(converter=as_floats)

    def directed_distance(self, X: FloatArray) -> FloatArray:
        X = as_points(X, self._dimension)
        distances = self.outside_distance(X)
        inside = distances == 0
        if inside.any() and self._has_depth and self.facets is not None:
            distances[inside] -= self.facets.depths(X[inside])
        return distances

    def outside_distance(self, X: FloatArray, looseness: float = 0.0) -> FloatArray:
        X = as_points(X, self._dimension)
        count, goal = len(self.vertices), Goal(0.0, np.inf, max(looseness, EXACT))
        distances, work = np.empty(len(X)), make_work(self._dimension, count)
        for start in range(0, len(X), measuring.BLOCK_ROWS):
            rows = slice(start, start + measuring.BLOCK_ROWS)
            measuring.measure_distances(
                work, self._columns, count, self._center, goal, X[rows], distances[rows]
            )
        return distances

    def contains(self, X: FloatArray) -> BoolArray:
        # Far less than τ of the vertices, since a shape may put those far beyond its points.
        within = tolerance(self.vertices - self._center) / 100 + tolerance(self._center[np.newaxis])
        return self.outside_distance(X) <= within

    def relative_depth(self, X: FloatArray) -> FloatArray:
        """1 at the mean of the vertices, falling linearly to 0 at the boundary."""
        X = as_points(X, self._dimension)
        depths, inside = np.zeros(len(X)), self.contains(X)
        if self._flat.dimension > 0 and inside.any():
            vertices = self._flat.coordinates(self.vertices)
            radii = np.abs(vertices).max(axis=0) * np.sqrt(self._flat.dimension)
            columns = as_columns(vertices / radii)
            points = as_points(self._flat.coordinates(X[inside]) / radii)
            gauges, work = np.empty(len(points)), make_work(*columns.shape)
            measuring.measure_gauges(
                work, columns, len(vertices), points, np.empty(len(columns)), gauges
            )
            depths[inside] = (1 - gauges).clip(0, 1)
        return depths

    def project(self, X: FloatArray) -> FloatArray:
        nearest, count = as_points(X, self._dimension).copy(), len(self.vertices)
        work = make_work(self._dimension, count)
        for start in range(0, len(nearest), measuring.BLOCK_ROWS):
            block = nearest[start : start + measuring.BLOCK_ROWS]
            measuring.move_to_hull(work, self._columns, count, self._center, block)
        return nearest

    def support(self, directions: FloatArray) -> FloatArray:
        directions = as_points(directions, self._dimension)
        blocks = np.array_split(directions, 1 + len(directions) // measuring.BLOCK_ROWS)
        return np.concatenate([(block @ self.vertices.T).max(axis=1) for block in blocks])

    def constraints(self, x: Any) -> list[Any]:
        import cvxpy as cp

        weights = cp.Variable(len(self.vertices), nonneg=True)
        # About the centre, a solver's error in the sum of the weights moves x least.
        return [x - self._center == weights @ (self.vertices - self._center), cp.sum(weights) == 1]

    @cached_property
    def facets(self) -> Facets | None:
        """Built on first use, in 1 to 6 affine dimensions."""
        if 1 <= self._flat.dimension <= MAX_DIMENSION:
            return Facets.of(self.vertices, self._flat)
        return None

    @property
    def volume(self) -> float | None:
        if self._flat.dimension < self._dimension:
            return 0.0
        return None if self.facets is None else self.facets.content

    @property
    def diameter(self) -> float:
        from scipy.spatial.distance import cdist

        blocks = np.array_split(self.vertices, 1 + len(self.vertices) // measuring.BLOCK_ROWS)
        return float(max(cdist(block, self.vertices).max() for block in blocks))

    def describe(self, words: Vocabulary) -> list[str]:
        if len(self.vertices) == 1:
            return [f"the point {words.point(self.vertices[0])}"]
        few = len(self.vertices) <= _FEW_VERTICES and self._dimension <= 3
        if few and self._has_depth and (facets := self.facets) is not None:
            constants = -facets.offsets - facets.normals @ facets.origin
            planes = zip(facets.normals, constants, strict=True)
            return [f"{words.linear(normal, constant)} ≤ 0" for normal, constant in planes]
        extent = words.bounds(self.vertices.min(axis=0), self.vertices.max(axis=0))
        return [f"a weighted mean of {len(self.vertices)} vertices", *extent]

    @property
    def _dimension(self) -> int:
        return self.vertices.shape[1]

    @property
    def _has_depth(self) -> bool:
        return self._dimension <= MAX_DIMENSION and self._flat.dimension == self._dimension

    @cached_property
    def _flat(self) -> AffineHull:
        return AffineHull.of(self.vertices)

    @cached_property
    def _center(self) -> FloatArray:
        return self.vertices.mean(axis=0)

    @cached_property
    def _columns(self) -> FloatArray:
        return as_columns(self.vertices)
