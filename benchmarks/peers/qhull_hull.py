"""The convex hull as the CH1 paper held it: a list of facets from Qhull."""

import attrs
import numpy as np
from scipy.spatial import ConvexHull

from convexcover.protocol import FloatArray, Region
from convexcover.toolkit import AffineHull

#: The most heights of rows over facets that are held at once.
BLOCK_CELLS = 2**22


@attrs.frozen(eq=False)
class FacetRegion(Region):
    """The points of `flat` whose coordinates t have normals @ t + offsets ≤ 0.

    The height over the highest facet is the distance inside, but only a lower bound outside. So
    it covers the same rows as the shipped hull, and may find another rule nearest.
    """

    flat: AffineHull
    normals: FloatArray
    offsets: FloatArray

    def directed_distance(self, X: FloatArray) -> FloatArray:
        within = self.flat.coordinates(X)
        blocks = np.array_split(within, 1 + len(X) * len(self.offsets) // BLOCK_CELLS)
        heights = np.concatenate([(t @ self.normals.T + self.offsets).max(axis=1) for t in blocks])
        if self.flat.dimension == X.shape[1]:
            return heights
        off_flat = np.linalg.norm(X - self.flat.origin - within @ self.flat.axes, axis=1)
        return np.hypot(heights.clip(min=0), off_flat)


@attrs.frozen
class QhullHull:
    """Qhull refuses flat and one-dimensional input, so it works within the affine hull."""

    name = "qhull"

    def enclose(self, Z: FloatArray) -> FacetRegion:
        flat = AffineHull.of(Z)
        within = flat.coordinates(Z)
        if flat.dimension == 0:
            planes = np.zeros((1, 1))
        elif flat.dimension == 1:
            planes = np.array([[1.0, -within.max()], [-1.0, within.min()]])
        else:
            planes = ConvexHull(within).equations
        return FacetRegion(flat, planes[:, :-1], planes[:, -1])
