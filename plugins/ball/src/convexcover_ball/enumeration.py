"""Algorithm 1 for balls: visit each affinely independent support once, depth first."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from convexcover.protocol import BoolArray, Exclusion, FloatArray, IndexArray
from convexcover.toolkit import (
    FIRST,
    as_points,
    jit_lean,
    jit_step,
    tolerance_with,
    widen,
)
from convexcover_ball.guard import SUSPECTS, Guard, Probe, excludes, move_origin, suspects_refuse
from convexcover_ball.kernels import measure_columns, store_offset
from convexcover_ball.solver import smallest_ball
from convexcover_ball.support import (
    Support,
    empty_support,
    express,
    extend,
    place_center,
    squared_radius,
)

#: The arithmetic steps after which the search gives up: a second or two.
MOST_WORK = 4e9
#: What a visit costs beyond its arithmetic, in the same steps.
VISIT = 100
#: The most sets that it keeps.
MOST_SETS = 2**15
#: The share of the squared radius by which rounding may put a point on the sphere outside.
#: It is far below τ: a point that is truly outside is found with a support of its own.
ON_SPHERE = 1e-12

Bits = NDArray[np.int64]


class Search(NamedTuple):
    """The positives, and in the first `size` rows of `sets` the maximal sets so far, as bits."""

    positives: FloatArray
    offsets: FloatArray
    distances: FloatArray
    lower: FloatArray
    upper: FloatArray
    sets: Bits
    size: IndexArray
    work: FloatArray


def maximal_sets(
    positives: FloatArray, negatives: FloatArray, exclusion: Exclusion
) -> BoolArray | None:
    """Mark the members of each maximal feasible set, or give up and return None."""
    positives = as_points(positives)
    n, d = positives.shape
    search = Search(
        positives=positives,
        offsets=np.empty((d, n)),
        distances=np.empty(n),
        lower=np.empty(d),
        upper=np.empty(d),
        sets=np.zeros((MOST_SETS + 1, -(-n // 64)), np.int64),
        size=np.zeros(1, np.intp),
        work=np.zeros(1),
    )
    guard, support = Guard.of(negatives, exclusion), empty_support(n, d)
    largest = smallest_ball(positives)[1] ** 2 * (1 + ON_SPHERE)
    if not all(_search_from(search, guard, support, first, largest) for first in range(n)):
        return None
    octets = search.sets[: search.size[0]].astype("<i8").view(np.uint8)
    return np.unpackbits(octets, axis=1, count=n, bitorder="little").view(bool)


@jit_lean
def _search_from(
    search: Search, guard: Guard, support: Support, first: int, largest: float
) -> bool:
    """Visit the supports whose lowest index is `first`, and say if the limits allowed it."""
    n, d = search.positives.shape
    move_origin(guard, search.positives[first])
    for row in range(n):
        store_offset(search.offsets, row, search.positives[row], guard.origin)
    search.work[0] += 4 * d * (n + len(guard.negatives))
    support.size[0], column = 0, first
    while search.work[0] < MOST_WORK and search.size[0] < MOST_SETS:
        if column == n:
            support.size[0] -= 1
            if support.size[0] == 0:
                return True
            column = support.columns[support.size[0]]
        elif extend(support, search.offsets, column):
            # Each further point enlarges the sphere, and no subset needs more than the whole.
            if squared_radius(support) > largest:
                support.size[0] -= 1
            elif _carries_ball(support):
                _visit(search, guard, support)
        search.work[0] += VISIT + 4 * d * support.size[0]
        column += 1
    return False


@jit_step
def _carries_ball(support: Support) -> bool:
    """Say if the sphere bounds the support's smallest ball: if its centre is in their hull."""
    express(support, support.middle)
    least = 1.0
    for slot in range(support.size[0]):
        least = min(least, support.scratch[slot])
    return least >= 0


@jit_step
def _visit(search: Search, guard: Guard, support: Support) -> None:
    """Keep the positives in the support's ball, if they are feasible and in no set so far."""
    n, d = search.positives.shape
    place_center(support, search.offsets)
    radius = math.sqrt(squared_radius(support))
    search.work[0] += VISIT + d * SUSPECTS
    if suspects_refuse(guard, Probe(support.center, radius, 0.0, 0.0)):
        return
    measure_columns(search.offsets, FIRST, support.center, search.distances)
    held = search.sets[search.size[0]]
    held.fill(0)
    for row in range(n):
        is_inside = search.distances[row] <= radius**2 * (1 + ON_SPHERE)
        held[row >> 6] |= np.int64(is_inside) << (row & 63)
    search.work[0] += n * (d + 4)
    for kept in range(search.size[0] - 1, -1, -1):
        search.work[0] += 4 + len(held)
        if _is_subset(held, search.sets[kept]):
            return
    search.work[0] += d * (n + len(guard.negatives))
    if excludes(guard, Probe(support.center, radius, 0.0, _tolerance(search, held, guard.origin))):
        _keep_newest(search)


@jit_step
def _tolerance(search: Search, held: Bits, member: FloatArray) -> float:
    for axis in range(len(member)):
        search.lower[axis] = search.upper[axis] = member[axis]
    for row in range(len(search.positives)):
        if held[row >> 6] >> (row & 63) & 1:
            widen(search.lower, search.upper, search.positives[row])
    return tolerance_with(search.lower, search.upper, member)


@jit_step
def _keep_newest(search: Search) -> None:
    """Count the row after the last among the sets, in place of those that it contains."""
    sets, newest, count = search.sets, search.size[0], 0
    for kept in range(newest + 1):
        if kept == newest or not _is_subset(sets[kept], sets[newest]):
            for word in range(sets.shape[1]):
                sets[count, word] = sets[kept, word]
            count += 1
    search.size[0] = count
    search.work[0] += 2 * newest * (4 + sets.shape[1])


@jit_step
def _is_subset(part: Bits, whole: Bits) -> bool:
    for word in range(len(part)):  # noqa: SIM110, because numba compiles no generator
        if part[word] & ~whole[word]:
            return False
    return True
