"""Asking a region for distances, and refusing answers that are none."""

from collections.abc import Sequence

import numpy as np

from convexcover.protocol import FloatArray, Region


def measure(region: Region, X: FloatArray) -> FloatArray:
    """Return the directed distances."""
    return _ask(region, "directed_distance", X)


def outside_distance(region: Region, X: FloatArray, looseness: float = 0.0) -> FloatArray:
    """Return how far outside the region each row lies, which is 0 inside."""
    return np.maximum(rough_distance(region, X, looseness), 0.0)


def rough_distance(region: Region, X: FloatArray, looseness: float = 0.0) -> FloatArray:
    """Return how far outside the region each row lies, and whatever is cheapest, ≤ 0, inside."""
    # hasattr, because isinstance of a protocol takes longer than measuring a few points.
    if hasattr(region, "outside_distance"):
        return _ask(region, "outside_distance", X, looseness)
    return measure(region, X)


def _ask(region: Region, method: str, X: FloatArray, *options: float) -> FloatArray:
    """Call a region's method, refusing answers that would corrupt a model in silence."""
    if not callable(function := getattr(region, method, None)):
        kind = type(region).__name__
        raise TypeError(f"`enclose` returned a {kind}, which has no `{method}` method.")
    distances = np.asarray(function(X, *options), dtype=np.float64)
    # Counting is far quicker than `all` on the few rows of most calls.
    if distances.shape != (len(X),) or np.count_nonzero(np.isfinite(distances)) < len(X):
        raise ValueError(
            f"{type(region).__name__}.{method} must give one finite number for each row. "
            "`convexcover verify` finds the smallest input on which it does not."
        )
    return distances


def rough_distances(regions: Sequence[Region], X: FloatArray, looseness: float = 0.0) -> FloatArray:
    """As `RegionSet.distances`, but 0 inside the regions whose depth is costly."""
    return np.column_stack([rough_distance(region, X, looseness) for region in regions])
