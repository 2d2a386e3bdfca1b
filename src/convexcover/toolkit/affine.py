"""The smallest flat that holds a set of points."""

from typing import Self

import attrs
import numpy as np

from convexcover.protocol import FloatArray
from convexcover.toolkit.kernels import tolerance


@attrs.frozen(eq=False)
class AffineHull:
    """The flat {origin + t @ axes}, where solvers that need full dimension can work.

    Attributes
    ----------
    origin : ndarray of shape (d,)
        The mean of the points.
    axes : ndarray of shape (dimension, d)
        Orthonormal principal axes, widest first.
    """

    origin: FloatArray
    axes: FloatArray

    @classmethod
    def of(cls, Z: FloatArray) -> Self:
        """Find the fewest principal axes that leave every point within τ/4 of the flat."""
        # Measured from one of the points, the mean keeps its precision far from zero.
        offsets = Z - Z[0]
        mean = offsets.mean(axis=0)
        left, spreads, axes = np.linalg.svd(offsets - mean, full_matrices=False)
        beyond = np.cumsum(np.square(left * spreads)[:, ::-1], axis=1).max(axis=0)
        dimension = np.count_nonzero(beyond > (tolerance(Z) / 4) ** 2)
        return cls(Z[0] + mean, np.ascontiguousarray(axes[:dimension]))

    @property
    def dimension(self) -> int:
        """0 for a point, 1 for a line, and so on."""
        return len(self.axes)

    def coordinates(self, X: FloatArray) -> FloatArray:
        """Project onto the flat, (n, d) -> (n, dimension)."""
        return (X - self.origin) @ self.axes.T
