"""Greedy set cover: a few subclasses that hold most of the weight."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from convexcover.protocol import FloatArray, IndexArray


def greedy_cover(family: Sequence[IndexArray], weights: FloatArray) -> Iterator[tuple[int, float]]:
    """Yield the set that adds the most weight, by position, and its gain, until none adds any."""
    uncovered = weights.astype(np.float64)
    queue = [(-uncovered[members].sum(), position) for position, members in enumerate(family)]
    heapq.heapify(queue)
    # Gains only fall, so a set that still leads once its gain is brought up to date is the best.
    while queue:
        stale, position = heapq.heappop(queue)
        gain = uncovered[family[position]].sum()
        if gain == -stale:
            uncovered[family[position]] = 0.0
            yield position, float(gain)
        elif gain > 0:
            heapq.heappush(queue, (-gain, position))
