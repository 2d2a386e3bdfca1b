"""All the faces of a cover in one array.

The array has shape (faces a region, regions a class, classes, d + 1), and a point has a last
coordinate of 1. So one product gives every height, and whole slices reduce at once: a region's
distance is its greatest height, and a class's is its least region. Minus that is its logit.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from convexcover.protocol import BoolArray, IndexArray

#: Single precision is ample for a fit, and twice as fast.
Floats = NDArray[np.float32]

#: An unused face lies this far below every point, and an unused region this far from it.
UNUSED = 1e6


class Batch(NamedTuple):
    """Rows to learn from: their points, (n, d + 1), classes, and weights that sum to about 1."""

    points: Floats
    labels: IndexArray
    weights: Floats


def used(faces: Floats) -> BoolArray:
    return np.abs(faces[..., -1]) < UNUSED / 2


def heights_of(faces: Floats, points: Floats) -> Floats:
    """Return the height of each point above each face, (faces, regions, classes, n)."""
    return (faces.reshape(-1, faces.shape[-1]) @ points.T).reshape(*faces.shape[:-1], -1)


def probabilities(distances: Floats) -> Floats:
    """Turn the distances to the classes, (classes, n), into their probabilities."""
    # The floor keeps products clear of subnormals, which are slow.
    odds = np.exp(np.maximum(distances.min(axis=0) - distances, -18))
    return odds / odds.sum(axis=0)
