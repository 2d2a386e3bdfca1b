"""The paper's conditions on a cover, under each algorithm and each kind of exclusion."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from convexcover.engine import Algorithm, subclass_cover
from convexcover.protocol import Representation
from convexcover.toolkit import tolerance
from convexcover.verify.law import Topic, Undecided, Violation, law
from convexcover.verify.laws.traits import unless_promised
from convexcover.verify.referee import GenericTwin, Referee
from convexcover.verify.strategies import cover_problems
from convexcover.verify.survey import distances

Family = set[frozenset[int]]

_SMALL = cover_problems(max_positives=8)


@law(Topic.COVERS, _SMALL)
def incremental_cover(shape: Representation, **problem: Any) -> None:
    """Algorithm 2 keeps inclusion, exclusion and the antichain."""
    _checked_family(Referee(shape, **problem), "incremental")


@law(Topic.COVERS, _SMALL, effort=0.5)
def nearest_cover(shape: Representation, **problem: Any) -> None:
    """Nearest first keeps inclusion, exclusion and the antichain."""
    _checked_family(Referee(shape, **problem), "nearest")


@law(Topic.COVERS, cover_problems(max_positives=5, max_dimension=3), effort=0.4)
def exact_cover(shape: Representation, **problem: Any) -> None:
    """The exact cover is the family that trying every subset gives."""
    referee = Referee(shape, **problem)
    family = _checked_family(referee, "exact")
    twin, everyone = GenericTwin(referee, counts_members=True), range(len(referee.positives))
    feasible = []
    for count in everyone:
        for members in itertools.combinations(everyone, count + 1):
            Z = referee.positives[list(members)]
            if referee.decide(Z, twin.enclose(Z)):
                feasible.append(members)
    if family != (expected := maximal(feasible)):
        raise Violation(
            f"The exact cover is {listed(family)}, but trying all subsets gives {listed(expected)}."
        )


@law(Topic.COVERS, _SMALL, lacks=unless_promised("monotonic"), effort=0.5)
def maximal_cover(shape: Representation, **problem: Any) -> None:
    """No positive can join a subclass that Algorithm 2 has grown."""
    referee = Referee(shape, **problem)
    if not referee.exclusion.is_hereditary:
        raise Undecided("under a finite xi > 0, a larger region can cost less")
    for members in _checked_family(referee, "incremental"):
        for other in set(range(len(referee.positives))) - members:
            if referee.keeps({*members, other}):
                raise Violation(f"positives[{other}] could join the subclass {sorted(members)}.")


def maximal(family: Iterable[Iterable[int]]) -> Family:
    sets = {frozenset(map(int, members)) for members in family}
    return {each for each in sets if each and not any(each < other for other in sets)}


def listed(family: Family) -> list[list[int]]:
    return sorted(map(sorted, family))


def _checked_family(referee: Referee, algorithm: Algorithm) -> Family:
    positives = referee.positives
    cover = subclass_cover(
        positives.copy(),
        referee.negatives.copy(),
        referee.shape,
        algorithm=algorithm,
        exclusion=referee.exclusion,
        patience=2,
        random_state=0,
    )
    for subclass in cover:
        Z, members = positives[subclass.members], subclass.members.tolist()
        if distances(subclass.region, Z).max() > tolerance(Z):
            raise Violation(f"The region of subclass {members} does not hold its members.")
        if breach := referee.breach(Z, subclass.region):
            raise Violation(f"The region of subclass {members} {breach}.")
    family = maximal(subclass.members for subclass in cover)
    if len(family) < len(cover):
        raise Violation(f"A subclass lies within another: {[s.members.tolist() for s in cover]}.")
    missing = np.setdiff1d(np.arange(len(positives)), [row for each in family for row in each])
    if not np.array_equal(missing, cover.uncovered):
        raise Violation(f"No subclass holds {missing}, but `uncovered` is {cover.uncovered}.")
    for row in missing:
        if referee.keeps([row]):
            raise Violation(f"positives[{row}] is uncovered, though it could be a subclass alone.")
    return family
