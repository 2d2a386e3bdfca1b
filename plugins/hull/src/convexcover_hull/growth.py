"""Growing a hull while every negative stays out of reach.

Each negative shelters behind a *cut*: a plane with the whole hull on its other side. One cut
shelters many, so a candidate is tested against a few planes and not against every negative. Those
whose cut it crosses move behind another, and only where none will do does Wolfe's algorithm run:
it finds a new cut, or proves that the candidate has to be refused.

At first every negative shelters behind cut 0, which is a sphere around the seed.
"""

import math
from typing import NamedTuple

import numpy as np

from convexcover.protocol import BoolArray, FloatArray, IndexArray
from convexcover.toolkit import (
    FIRST,
    as_points,
    dot,
    jit_lean,
    jit_step,
    project,
    squared_distance,
    tolerance_with,
    widen,
)
from convexcover_hull.columns import STRIP, aligned_zeros, make_columns, set_column, summit
from convexcover_hull.wolfe import NO_VERTEX, Goal, Work, descend, make_work

#: Rough cuts are cheaper to find, and shelter nearly as long as the best ones.
LOOSENESS = 0.15
#: A plane that clears a negative by this share of the hull's radius ends the search for a better.
AMPLE = 0.05
#: The sphere grows in steps, since each one passes over all the negatives behind it.
SPHERE_STEP = 1.15
NOBODY = -1


class Cuts(NamedTuple):
    """The cuts, each with a linked list of the negatives that it shelters."""

    planes: FloatArray  # one a column: the normal, and under it the entry of `trial`
    reached: FloatArray  # the hull's greatest height along each normal
    trial: FloatArray  # the same, with the candidate in the hull
    lowest: FloatArray  # the least height of a negative behind each cut
    corrals: IndexArray  # the members that each plane rests on, to start the next solve from
    first: IndexArray
    following: IndexArray  # for each negative
    heights: FloatArray  # for each negative, along its own cut's normal
    probe: FloatArray  # (negative, −1), whose product with a plane is its clearance
    clearances: FloatArray
    size: IndexArray


class Members(NamedTuple):
    columns: FloatArray
    seed: FloatArray
    lower: FloatArray
    upper: FloatArray
    size: IndexArray


class State(NamedTuple):
    positives: FloatArray
    negatives: FloatArray
    margin: float
    members: Members
    cuts: Cuts
    work: Work


class HullGrower:
    """The compiled twin of the generic loop, for the hard rule and the margin."""

    def __init__(self, positives: FloatArray, negatives: FloatArray, margin: float) -> None:
        (m, d), room = positives.shape, len(negatives) + 2
        members = Members(
            make_columns(d, m + 1), np.empty(d), np.empty(d), np.empty(d), np.zeros(1, np.intp)
        )
        planes = make_columns(d + 1, room)
        cuts = Cuts(
            planes=planes,
            reached=np.empty(room),
            trial=planes[d],
            lowest=np.empty(room),
            corrals=np.empty((room, min(d + 1, m + 1, 16)), np.intp),
            first=np.empty(room, np.intp),
            following=np.empty(room, np.intp),
            heights=np.empty(room),
            probe=np.full(d + 1, -1.0),
            clearances=aligned_zeros(STRIP),
            size=np.zeros(1, np.intp),
        )
        work = make_work(d, m + 1)
        self._state = State(as_points(positives), as_points(negatives), margin, members, cuts, work)

    def start(self, seed: int) -> bool:
        return _start(self._state, seed)

    def offer(self, candidates: IndexArray, patience: int) -> BoolArray:
        verdicts = np.zeros(len(candidates), dtype=bool)
        _offer(self._state, candidates, patience, verdicts)
        return verdicts


@jit_lean
def _start(state: State, seed: int) -> bool:
    members, cuts, point = state.members, state.cuts, state.positives[seed]
    for axis in range(len(point)):
        members.seed[axis] = members.lower[axis] = members.upper[axis] = point[axis]
    set_column(members.columns, FIRST, point)
    members.size[0] = cuts.size[0] = 1
    cuts.reached[0], cuts.lowest[0], cuts.first[0] = 0.0, np.inf, NOBODY
    cuts.corrals[0, 0] = NO_VERTEX
    reach = state.margin + tolerance_with(point, point, point)
    for negative in range(len(state.negatives)):
        distance = math.sqrt(squared_distance(state.negatives[negative], point))
        if distance <= reach:
            return False
        _shelter(cuts, FIRST, negative, distance)
    return True


@jit_lean
def _offer(state: State, candidates: IndexArray, patience: int, verdicts: BoolArray) -> None:
    refusals = 0
    for position in range(len(candidates)):
        verdicts[position] = _take(state, state.positives[candidates[position]])
        refusals = 0 if verdicts[position] else refusals + 1
        if refusals == patience:
            return


@jit_step
def _take(state: State, point: FloatArray) -> bool:
    """Add `point` to the hull, unless that brings a negative within reach."""
    members, cuts = state.members, state.cuts
    reach = state.margin + tolerance_with(members.lower, members.upper, point)
    set_column(members.columns, members.size[0], point)
    project(point, cuts.planes, FIRST, cuts.trial[: (cuts.size[0] // STRIP + 1) * STRIP])
    cuts.trial[0] = math.sqrt(squared_distance(point, members.seed))
    for cut in range(cuts.size[0]):
        cuts.trial[cut] = max(cuts.trial[cut], cuts.reached[cut])
    # The sphere comes last: a refusal is likelier among the negatives that came near before.
    for cut in range(cuts.size[0] - 1, -1, -1):
        if cuts.lowest[cut] <= cuts.trial[cut] + reach and not _evacuate(state, cut, reach):
            return False
    for cut in range(cuts.size[0]):
        cuts.reached[cut] = cuts.trial[cut]
    widen(members.lower, members.upper, point)
    members.size[0] += 1
    return True


@jit_step
def _evacuate(state: State, cut: int, reach: float) -> bool:
    """Find other shelter for the negatives that `cut` no longer keeps out of reach.

    Shelter from the hull with the candidate is shelter from the hull without it, so nothing has
    to be undone after a refusal.
    """
    cuts = state.cuts
    exposed = (cuts.trial[cut] + reach) * (SPHERE_STEP if cut == 0 else 1.0)
    negative, previous, lowest = cuts.first[cut], NOBODY, np.inf
    while negative != NOBODY:
        following = cuts.following[negative]
        if cuts.heights[negative] > exposed:
            previous, lowest = negative, min(lowest, cuts.heights[negative])
        elif not _move(state, negative, cut, reach):
            return False
        elif previous == NOBODY:
            cuts.first[cut] = following
        else:
            cuts.following[previous] = following
        negative = following
    cuts.lowest[cut] = lowest
    return True


@jit_step
def _move(state: State, negative: int, crossed: int, reach: float) -> bool:
    """Shelter a negative behind a plane that clears it well, or else behind a new one."""
    cuts, work, point = state.cuts, state.work, state.negatives[negative]
    for axis in range(len(point)):
        cuts.probe[axis] = point[axis]
    ample = reach + AMPLE * cuts.trial[0]
    cut, clearance = summit(cuts.probe, cuts.planes, cuts.size[0], cuts.clearances, ample, FIRST)
    if clearance <= reach or cut == crossed:
        columns, count = state.members.columns, state.members.size[0] + 1
        goal, likely = Goal(reach, np.inf, LOOSENESS), cuts.corrals[crossed]
        clearance, upper = descend(work, columns, count, point, count - 1, likely, goal)
        if upper <= reach:
            return False
        cut = _vacant_cut(cuts)
        set_column(cuts.planes, cut, work.normal)
        for slot in range(len(likely)):
            cuts.corrals[cut, slot] = work.corral[slot]
        cuts.reached[cut] = cuts.trial[cut] = dot(work.normal, point) - clearance
    _shelter(cuts, cut, negative, cuts.trial[cut] + clearance)
    return True


@jit_step
def _vacant_cut(cuts: Cuts) -> int:
    cut = 1
    while cut < cuts.size[0] and cuts.first[cut] != NOBODY:
        cut += 1
    cuts.size[0] = max(cuts.size[0], cut + 1)
    cuts.lowest[cut], cuts.first[cut] = np.inf, NOBODY
    return cut


@jit_lean
def _shelter(cuts: Cuts, cut: int, negative: int, height: float) -> None:
    cuts.following[negative], cuts.first[cut] = cuts.first[cut], negative
    cuts.heights[negative], cuts.lowest[cut] = height, min(cuts.lowest[cut], height)
