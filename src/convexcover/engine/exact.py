"""The unique subclass family: every feasible set that no feasible set contains."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from convexcover.engine.problem import Draft, Problem, measure
from convexcover.protocol import Enumerable, IndexArray
from convexcover.toolkit import tolerance

#: The most regions that a search in Python may enclose.
BUDGET = 50_000
#: The most supports that a representation's own enumeration may face.
COMPILED_BUDGET = 50_000_000


def exact_family(problem: Problem) -> list[Draft]:
    """Return feasible sets, among them every maximal one, by the cheapest search that is valid."""
    return [Draft(members) for members in _feasible_sets(problem)]


def _feasible_sets(problem: Problem) -> Iterator[IndexArray]:
    (n, d), traits, shape = problem.positives.shape, problem.traits, problem.representation
    if problem.feasible_region(np.arange(n)) is not None:
        return iter([np.arange(n)])
    if traits.stable and traits.support_size is not None:
        size = min(traits.support_size(d), n)
        supports = sum(math.comb(n, k) for k in range(1, size + 1))
        if isinstance(shape, Enumerable) and supports <= COMPILED_BUDGET:
            rows = shape.feasible_sets(problem.positives, problem.negatives, problem.exclusion)
            if rows is not None:
                return (np.flatnonzero(row) for row in rows)
        if supports <= BUDGET:
            return _from_supports(problem, size)
    if traits.monotonic and problem.exclusion.is_hereditary:
        return _Backtracking(problem).search()
    if n > math.log2(BUDGET):
        raise _over_budget(problem)
    return _from_all_subsets(problem)


def _over_budget(problem: Problem) -> ValueError:
    n, d = problem.positives.shape
    return ValueError(
        f'algorithm="exact" would enclose more than {BUDGET:,} sets to cover {n} positives in '
        f'{d} dimensions with {problem.representation.name!r}. Use algorithm="incremental".'
    )


def _from_supports(problem: Problem, size: int) -> Iterator[IndexArray]:
    """Algorithm 1: the positives within the region of each feasible support."""
    closures = {}
    for count in range(1, size + 1):
        for support in map(np.array, itertools.combinations(range(len(problem.positives)), count)):
            if (region := problem.feasible_region(support)) is not None:
                within = tolerance(problem.positives[support])
                held = measure(region, problem.positives) <= within
                held[support] = True
                closures[held.tobytes()] = np.flatnonzero(held)
    # A point that is inside only within τ moves the region a little, perhaps onto a negative.
    return (held for held in closures.values() if problem.feasible_region(held) is not None)


def _from_all_subsets(problem: Problem) -> Iterator[IndexArray]:
    """Try every subset, largest first, but for those within one already found."""
    found: list[set[int]] = []
    for count in range(len(problem.positives), 0, -1):
        for subset in itertools.combinations(range(len(problem.positives)), count):
            if any(larger.issuperset(subset) for larger in found):
                continue
            if problem.feasible_region(np.array(subset)) is not None:
                found.append(set(subset))
                yield np.array(subset)


class _Backtracking:
    """Bron and Kerbosch's search, valid where every subset of a feasible set is feasible."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._spent = 0

    def search(self) -> Iterator[IndexArray]:
        # Each open or closed point can join the members alone; closed ones had their own branch.
        everyone = list(range(len(self._problem.positives)))
        if len(everyone) ** 2 > 2 * BUDGET:
            raise _over_budget(self._problem)
        branches: list[tuple[list[int], list[int], list[int]]] = [
            ([], self._joiners([], everyone), [])
        ]
        while branches:
            members, open_, closed = branches.pop()
            union = members + open_
            if not open_ or self._is_feasible(union):
                if union and not self._joiners(union, closed):
                    yield np.sort(union)
                continue
            pivot, *rest = open_
            grown = [*members, pivot]
            branches.append((members, rest, [*closed, pivot]))
            branches.append((grown, self._joiners(grown, rest), self._joiners(grown, closed)))

    def _joiners(self, members: list[int], candidates: list[int]) -> list[int]:
        return [each for each in candidates if self._is_feasible([*members, each])]

    def _is_feasible(self, members: list[int]) -> bool:
        self._spent += 1
        if self._spent > BUDGET:
            raise _over_budget(self._problem)
        return self._problem.feasible_region(np.sort(members)) is not None
