"""Hypothesis strategies that reach what breaks geometry.

Each draws a short recipe (a kind, a size, a scale, an offset, a seed) and leaves the coordinates
to numpy, because drawing every float would cost more than the laws do.
"""

import math
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.random import Generator

from convexcover.protocol import Exclusion, FloatArray

__all__ = ["cover_problems", "point_sets"]


def _lattice(rng: Generator, m: int, d: int) -> FloatArray:
    return rng.integers(0, 5, (m, d)).astype(np.float64)


def _scattered(rng: Generator, m: int, d: int) -> FloatArray:
    return rng.normal(size=(m, d))


def _repeated(rng: Generator, m: int, d: int) -> FloatArray:
    return rng.choice(_scattered(rng, int(rng.integers(1, 4)), d), m)


def _collinear(rng: Generator, m: int, d: int) -> FloatArray:
    return _lattice(rng, m, 1) @ _scattered(rng, 1, d)


def _flat(rng: Generator, m: int, d: int) -> FloatArray:
    rank = int(rng.integers(max(1, d // 2), max(2, d)))
    return _scattered(rng, m, rank) @ _scattered(rng, rank, d) / math.sqrt(rank)


def _constant_column(rng: Generator, m: int, d: int) -> FloatArray:
    return np.where(np.arange(d) == rng.integers(d), 0.1, _scattered(rng, m, d))


def _cospherical(rng: Generator, m: int, d: int) -> FloatArray:
    points = _scattered(rng, m, d)
    return 2 * points / np.linalg.norm(points, axis=1, keepdims=True)


def _cube_corners(rng: Generator, m: int, d: int) -> FloatArray:
    return rng.choice([-1.0, 1.0], (m, d))


def _nearly_flat(rng: Generator, m: int, d: int) -> FloatArray:
    return _flat(rng, m, d) + 10.0 ** rng.integers(-12, -3) * _scattered(rng, m, d)


def _nearly_repeated(rng: Generator, m: int, d: int) -> FloatArray:
    return _repeated(rng, m, d) + 10.0 ** rng.integers(-12, -3) * _scattered(rng, m, d)


def _uneven_columns(rng: Generator, m: int, d: int) -> FloatArray:
    return _scattered(rng, m, d) * 10.0 ** rng.integers(-6, 1, d)


# Hypothesis shrinks toward the first entry of each.
_KINDS = (
    _lattice,
    _scattered,
    _repeated,
    _collinear,
    _flat,
    _constant_column,
    _cospherical,
    _cube_corners,
)
_ILL_CONDITIONED_KINDS = (_nearly_flat, _nearly_repeated, _uneven_columns)
_DIMENSIONS = (1, 2, 2, 2, 3, 3, 4, 5, 8, 13, 24, 40)
_SCALES = (1.0, 1.0, 1e3, 1e-3, 1e9, 1e-9)
#: In units of the scale.
_OFFSETS = (0.0, 0.0, 1e3, 1e6)
_ILL_CONDITIONED_OFFSETS = (1e9,)
_SEEDS = st.integers(0, 2**16)


@st.composite
def point_sets(
    draw: st.DrawFn,
    *,
    min_points: int = 1,
    max_points: int = 24,
    max_dimension: int = 40,
    well_conditioned: bool = False,
) -> FloatArray:
    """Draw points, (m, d), at scales from 1e-9 to 1e9 and up to 1e9 times as far from the origin.

    They are scattered, repeated, collinear, flat, cospherical or on a lattice, or nearly so.

    Parameters
    ----------
    min_points, max_points, max_dimension : int
    well_conditioned : bool
        Leave out the sets that rounding could make flat. On those, two right answers can be far
        apart, so they suit no test that compares two regions.
    """
    kinds = _KINDS if well_conditioned else _KINDS + _ILL_CONDITIONED_KINDS
    offsets = _OFFSETS if well_conditioned else _OFFSETS + _ILL_CONDITIONED_OFFSETS
    d = draw(st.sampled_from([d for d in _DIMENSIONS if d <= max_dimension]))
    # Half the sets are tiny, since one, two and three points are special cases of most solvers.
    most = max_points if draw(st.booleans()) else min(min_points + 3, max_points)
    m = draw(st.integers(min_points, most))
    kind, rng = draw(st.sampled_from(kinds)), np.random.default_rng(draw(_SEEDS))
    scale, offset = draw(st.sampled_from(_SCALES)), draw(st.sampled_from(offsets))
    return scale * (kind(rng, m, d) + offset * rng.choice([1.0, -1.0], d))


@st.composite
def cover_problems(
    draw: st.DrawFn, *, max_positives: int = 12, max_negatives: int = 20, max_dimension: int = 4
) -> dict[str, Any]:
    """Draw the `positives`, `negatives` and `exclusion` of a call to `subclass_cover`.

    The exclusion is hard, a margin or relaxed. The negatives, of which there may be none, lie
    among the positives, on them, and on the boundaries of their regions.
    """
    d = draw(st.sampled_from([d for d in _DIMENSIONS if d <= max_dimension]))
    m = draw(st.integers(1, max_positives))
    n = draw(st.integers(0, max_negatives if draw(st.booleans()) else min(4, max_negatives)))
    kind, rng = draw(st.sampled_from(_KINDS)), np.random.default_rng(draw(_SEEDS))
    positives, negatives = np.split(kind(rng, m + n, d), [m])
    if draw(st.booleans()):
        negatives[::2] = _on_boundaries(rng, positives, len(negatives[::2]))
    scale, offset = draw(st.sampled_from(_SCALES)), draw(st.sampled_from(_OFFSETS))
    exclusions = [
        Exclusion(),
        Exclusion(),
        Exclusion(margin=scale),
        Exclusion(margin=0.3 * scale),
        Exclusion(xi=0.7),
        Exclusion(xi=1.5, delta=0.5),
        Exclusion(xi=math.inf, delta=0.3),
    ]
    return {
        "positives": scale * (positives + offset),
        "negatives": scale * (negatives + offset),
        "exclusion": draw(st.sampled_from(exclusions)),
    }


def _on_boundaries(rng: Generator, positives: FloatArray, n: int) -> FloatArray:
    """Return midpoints of pairs, and corners of their boxes, which lie on their balls too."""
    a, b = rng.choice(positives, (2, n))
    corners = np.where(rng.random(a.shape) < 0.5, a, b)
    return np.where(rng.random((n, 1)) < 0.5, corners, (a + b) / 2)
