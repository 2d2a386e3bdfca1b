"""The generic grower, which needs only the three methods and so sets the speed of a new shape.

It decides as if it enclosed the members with each candidate in turn, and measured every negative.
Its shortcuts change no verdict:

- Most candidates are refused, and by the same few negatives. Those *suspects* are measured first.
- A stable shape accepts the points that its region holds. They are found many at a time.
- A monotonic shape can reach only the negatives in the region of the members and all candidates.
  If a run of candidates keeps a hereditary exclusion, so does each start of that run.
"""

import bisect

import numpy as np

from convexcover.engine.measuring import rough_distance
from convexcover.engine.problem import Problem
from convexcover.protocol import BoolArray, FloatArray, IndexArray, Region
from convexcover.toolkit import tolerance

#: How many suspects are kept, and how many of the nearest negatives each measurement adds.
SUSPECTS, NEW_SUSPECTS = 24, 4
#: Up to this many negatives are measured about as quickly as the suspects are.
FEW_NEGATIVES = 64
#: How many candidates are first tested for lying in a region that has just changed.
FIRST_WINDOW = 16
#: How many candidates a monotonic shape is first offered at once.
FIRST_RUN = 4


class GenericGrower:
    """The twin of every compiled grower."""

    #: The members that `enclose` needs, and their points. Only a monotonic shape's are unsorted.
    _members: list[int]
    _points: FloatArray
    _region: Region | None
    #: τ of the members, which a candidate can only raise.
    _tolerance: float
    #: Whether each of the next candidates lies in the region.
    _is_held: dict[int, bool]
    _run: int
    #: The negatives that the present candidates could reach, and their points.
    _reachable: IndexArray
    _negatives: FloatArray

    def __init__(self, problem: Problem) -> None:
        traits, rule = problem.traits, problem.exclusion
        self._problem, self._is_stable = problem, traits.stable
        # A larger region is nearer to everything only if its distance is Euclidean.
        self._is_monotonic = (
            traits.monotonic and traits.accuracy == 0 and (traits.euclidean or rule.margin == 0)
        )
        self._takes_runs = self._is_monotonic and rule.is_hereditary
        self._suspects: list[int] = []
        self._suspect_points = problem.negatives[:0]

    def start(self, seed: int) -> bool:
        self._members, self._points = [], self._problem.positives[:0]
        self._region, self._tolerance, self._is_held = None, 0.0, {}
        self._negatives = self._problem.negatives
        self._reachable = np.arange(len(self._negatives))
        self._run = FIRST_RUN if self._takes_runs else 1
        return self._accepts([seed])

    def offer(self, candidates: IndexArray, patience: int) -> BoolArray:
        verdicts, queue = np.zeros(len(candidates), dtype=bool), candidates.tolist()
        if queue and self._is_monotonic and len(self._problem.negatives) > FEW_NEGATIVES:
            self._find_reachable(queue)
        position = refusals = 0
        while position < len(queue) and refusals < patience:
            if count := self._take(queue, position):
                verdicts[position : position + count] = True
                position, refusals = position + count, 0
            else:
                position, refusals = position + 1, refusals + 1
        return verdicts

    def _find_reachable(self, candidates: list[int]) -> None:
        problem, points = self._problem, self._with(candidates)
        distances = rough_distance(problem.representation.enclose(points), problem.negatives)
        (self._reachable,) = np.nonzero(
            distances <= problem.exclusion.margin + 2 * tolerance(points)
        )
        self._negatives = problem.negatives[self._reachable]

    def _take(self, queue: list[int], position: int) -> int:
        """Accept candidates from `position` on, and count them. With 0, the first is refused."""
        while self._run > 1:
            if self._accepts(run := queue[position : position + self._run]):
                self._run *= 2
                return len(run)
            self._run //= 4
        candidate = [queue[position]]
        if self._is_stable and self._holds(queue, position):
            # What a monotonic region holds, every later one holds unasked.
            if not self._is_monotonic:
                self._add(candidate, self._with(candidate))
            return 1
        if not self._accepts(candidate):
            self._run = 0
            return 0
        # Two in a row suggest that more will follow.
        self._run += self._takes_runs
        return 1

    def _holds(self, queue: list[int], position: int) -> bool:
        if self._region is not None and queue[position] not in self._is_held:
            window = queue[position : position + max(FIRST_WINDOW, 4 * len(self._is_held))]
            distances = rough_distance(self._region, self._problem.positives[window])
            self._is_held = dict(zip(window, (distances <= 0).tolist(), strict=True))
        return self._is_held.get(queue[position], False)

    def _accepts(self, candidates: list[int]) -> bool:
        problem, points, suspects = self._problem, self._with(candidates), self._suspect_points
        region = problem.representation.enclose(points)
        are_many = len(self._negatives) > FEW_NEGATIVES
        if are_many and len(suspects):
            distances = rough_distance(region, suspects)
            if problem.is_broken_by(suspects, distances, region, self._tolerance):
                return False
        within = tolerance(points)
        if len(self._negatives):
            distances = rough_distance(region, self._negatives)
            if are_many:
                self._suspect_the_nearest(distances)
            if problem.is_broken_by(self._negatives, distances, region, within):
                return False
        self._add(candidates, points)
        self._region, self._tolerance, self._is_held = region, within, {}
        return True

    def _with(self, candidates: list[int]) -> FloatArray:
        first, new = candidates[0], self._problem.positives
        at = bisect.bisect(self._members, first)
        # A slice costs far less than `take`, and most calls are for one candidate.
        rows = new[first : first + 1] if len(candidates) == 1 else new.take(candidates, axis=0)
        return np.concatenate((self._points[:at], rows, self._points[at:]))

    def _add(self, candidates: list[int], points: FloatArray) -> None:
        at = bisect.bisect(self._members, candidates[0])
        self._members[at:at], self._points = candidates, points

    def _suspect_the_nearest(self, distances: FloatArray) -> None:
        nearest = self._reachable[distances.argpartition(NEW_SUSPECTS)[:NEW_SUSPECTS]]
        self._suspects = list(dict.fromkeys(nearest.tolist() + self._suspects))[:SUSPECTS]
        self._suspect_points = self._problem.negatives.take(self._suspects, axis=0)
