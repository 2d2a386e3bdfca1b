"""The outline of a region, found from its distances alone."""

import numpy as np
from contourpy import contour_generator

from convexcover.engine.problem import gap
from convexcover.protocol import FloatArray, Region

_ANGLES = np.linspace(0, 2 * np.pi, 360, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
#: How many times the size of the data a point must be away to see a region as from infinity.
_FAR = 1e6
#: A region is first looked for on a grid this many times coarser.
_STRIDE = 8


def shadow(region: Region, basis: FloatArray, centre: FloatArray, size: float) -> FloatArray:
    """Outline {x @ basis : x in the region}, (k, 2), for a region with Euclidean distances.

    From far away in some direction, the distance falls short of the way to `centre` by just as
    much as the region reaches out in that direction.
    """
    normals = _DIRECTIONS @ basis.T
    lengths = np.linalg.norm(normals, axis=1)
    units = normals / np.where(lengths > 0, lengths, 1)[:, None]
    reaches = _FAR * size - gap(region, centre + _FAR * size * units)
    return centre @ basis + _polygon(reaches * lengths)


def around(spots: FloatArray) -> FloatArray:
    """Outline the convex hull of points in the plane, however flat it is, (k, 2)."""
    return _polygon((spots @ _DIRECTIONS.T).max(axis=0))


def traced(region: Region, grid: FloatArray) -> list[FloatArray]:
    """Outline what lies within a cell of the region on a (rows, columns, d) `grid`.

    That cell of room keeps points and flat regions in sight. Outlines are in (column, row).
    """
    found = np.argwhere(_cells_away(region, grid[::_STRIDE, ::_STRIDE]) <= 2)
    if len(found) == 0:
        return []
    first, last = (found.min(axis=0) * _STRIDE, (found.max(axis=0) + 1) * _STRIDE)
    away = _cells_away(region, grid[first[0] : last[0], first[1] : last[1]])
    # A border outside the region closes the outlines that leave the grid.
    lines = contour_generator(z=np.pad(away, 1, constant_values=2)).lines(1.0)
    return [np.asarray(line) + first[::-1] - 1 for line in lines]


def _polygon(reaches: FloatArray) -> FloatArray:
    """Return the corners of {x : direction · x ≤ reach, for each direction}."""
    pairs = np.stack([_DIRECTIONS, np.roll(_DIRECTIONS, 1, axis=0)], axis=1)
    return np.linalg.solve(pairs, np.column_stack([reaches, np.roll(reaches, 1)])[..., None])[
        ..., 0
    ]


def _cells_away(region: Region, grid: FloatArray) -> FloatArray:
    """Divide each gap by its slope, which gives cells whatever the shape's measure of distance."""
    gaps = gap(region, grid.reshape(-1, grid.shape[2])).reshape(grid.shape[:2])
    padded = np.pad(gaps, 1, "edge")
    down, across = np.abs(np.diff(padded[:, 1:-1], axis=0)), np.abs(np.diff(padded[1:-1], axis=1))
    slopes = np.hypot(np.maximum(down[1:], down[:-1]), np.maximum(across[:, 1:], across[:, :-1]))
    return np.divide(gaps, slopes, out=np.where(gaps > 0, 1e9, 0.0), where=slopes > 0)
