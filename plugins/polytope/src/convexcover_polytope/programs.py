"""Nearest points and support of {x : normals @ x ≤ offsets}, for normals of length 1."""

import numpy as np

from convexcover.protocol import FloatArray
from convexcover_polytope.active_set import move_to_nearest

#: A direction counts as a positive combination of the normals if it misses by this share.
IN_CONE = 1e-9
#: Faces at a smaller angle meet too far off for that point to stand for the region.
PARALLEL = 1e-4
#: Faces are moved out by this share of the size of the coordinates.
ROOM = 1e-13
#: The point nearest to one that is this many times farther off than the region is wide, is the
#: highest in that direction, but for the inverse of this share of the width.
FAR = 1e10


def nearest_point(normals: FloatArray, offsets: FloatArray, x: FloatArray) -> FloatArray:
    # Without a little room, rounding can leave nothing between the opposite faces of a flat region.
    room = ROOM * float(np.abs(offsets).max(initial=0) + np.linalg.norm(x))
    return _nearest(normals, offsets + room, x, room / 2)


def greatest_heights(
    normals: FloatArray, offsets: FloatArray, directions: FloatArray
) -> FloatArray:
    """Return the greatest direction · x, which is finite just within the cone of the normals."""
    # Seen from one of its points, the region is as well scaled wherever it lies.
    near: FloatArray = np.linalg.lstsq(normals, offsets, PARALLEL)[0].astype(np.float64)
    origin = nearest_point(normals, offsets, near)
    depths = (offsets - normals @ origin).clip(min=0)
    heights, lengths = directions @ origin, np.linalg.norm(directions, axis=1)
    for row in np.flatnonzero(lengths):
        heights[row] += lengths[row] * _height(normals, depths, directions[row] / lengths[row])
    return heights


def _height(normals: FloatArray, depths: FloatArray, direction: FloatArray) -> float:
    """Return the greatest height along a unit direction, in a region that holds the origin."""
    escape = _nearest(normals, np.zeros(len(depths)), direction, ROOM)
    if np.linalg.norm(escape) > IN_CONE:
        return np.inf
    width = float(depths.max())
    room = ROOM * width
    # A sharp corner lies far beyond every face, so the first answer may have to serve as the width.
    for _ in range(2):
        top = _nearest(normals, depths + room, FAR * width * (direction - escape), room / 2)
        if (reach := float(np.linalg.norm(top))) <= 10 * width:
            break
        width = reach
    return float((direction - escape) @ top)


def _nearest(normals: FloatArray, offsets: FloatArray, x: FloatArray, slack: float) -> FloatArray:
    # Where very many faces meet, rounding can make two of them seem to contradict each other.
    for widening in (1, 10, 100):
        nearest = x.copy()
        if move_to_nearest(normals, offsets + (widening - 1) * slack, nearest, widening * slack):
            return nearest
    raise ValueError("The polytope is empty, so it has no nearest point.")
