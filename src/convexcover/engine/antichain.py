"""Condition 1.4: no subclass lies within another."""

from collections.abc import Sequence

import numpy as np

from convexcover.protocol import BoolArray, IndexArray
from convexcover.toolkit import jit


def antichain(family: Sequence[IndexArray], n_points: int) -> list[int]:
    """Return the positions of the sets that lie within no other; of equal sets, the first."""
    if len(family) < 2:
        return list(range(len(family)))
    sizes = np.array([len(members) for members in family])
    largest_first = (-sizes).argsort(kind="stable")
    kept = _keep_maximal(np.concatenate(family), sizes, sizes.cumsum(), largest_first, n_points)
    return kept.nonzero()[0].tolist()


@jit
def _keep_maximal(
    members: IndexArray, sizes: IndexArray, ends: IndexArray, order: IndexArray, n_points: int
) -> BoolArray:
    """Count, through a linked list for each point, what a set shares with each one kept so far."""
    latest = np.full(n_points, -1)
    earlier, owner = np.full(len(members), -1), np.full(len(members), -1)
    shared, counted_for = np.full(len(order), 0), np.full(len(order), -1)
    kept = np.full(len(order), True)
    for index in order:
        for entry in range(ends[index] - sizes[index], ends[index]):
            link = latest[members[entry]]
            if link < 0:  # a point that no other set holds
                break
            while link >= 0:
                other, link = owner[link], earlier[link]
                shared[other] = shared[other] + 1 if counted_for[other] == index else 1
                counted_for[other] = index
                if shared[other] == sizes[index]:
                    kept[index] = False
        if kept[index]:
            for entry in range(ends[index] - sizes[index], ends[index]):
                earlier[entry], owner[entry] = latest[members[entry]], index
                latest[members[entry]] = entry
    return kept
