"""Judging a decision list on rows that its regions have not seen, and tuning its value sets.

In many dimensions every member is a vertex of its own region and of no other, so a list makes no
errors on its training rows however bad it is. Each row is therefore measured against regions that
were enclosed without its fold.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import attrs
import numpy as np

from convexcover.engine.decision_list import Examples, count_strays, outside
from convexcover.protocol import BoolArray, FloatArray, IndexArray, Representation

FOLDS = 4
#: The jury is about this many rows, with at least `FEWEST` of each class that has them.
JURORS, FEWEST = 1500, 40
Z = 1.0
SOFT = 0.0
T = 1.0
ZK = 1.0


class Proposal(NamedTuple):
    """A rule without its region yet. `members` marks examples, and the rest measure the jury."""

    label: int
    members: BoolArray
    allowed: BoolArray
    gaps: FloatArray
    strays: FloatArray

    @property
    def squared_distances(self) -> FloatArray:
        return self.gaps**2 + self.strays


@attrs.frozen(eq=False)
class Jury:
    """The `rows` of the examples on which lists are tried, each in one of the `folds`."""

    cases: Examples
    rows: IndexArray
    folds: IndexArray
    representation: Representation
    slack: float

    @classmethod
    def draw(
        cls, examples: Examples, shape: Representation, slack: float, rng: np.random.Generator
    ) -> Self:
        order = rng.permutation(len(examples))
        order = order[examples.labels[order].argsort(kind="stable")]
        counts = np.bincount(examples.labels)
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order)) - (counts.cumsum() - counts).repeat(counts)
        quotas = np.maximum(counts * JURORS / len(examples), FEWEST)
        rows = np.flatnonzero(ranks < quotas[examples.labels])
        return cls(examples.take(rows), rows, ranks[rows] % FOLDS, shape, slack)

    def gaps(self, members: BoolArray, points: FloatArray) -> FloatArray:
        """Measure each case against the region of `members`, which mark `points`, less its fold."""
        gaps, seated = np.empty(len(self.rows)), members[self.rows]
        for fold in np.unique(self.folds):
            held = self.folds == fold
            # A repeated row has a twin to stand in for it.
            others = seated & (~held | (self.cases.weights > 1))
            region = self.representation.enclose(
                self.cases.points[others] if others.any() else points[members]
            )
            gaps[held] = outside(region, self.cases.points[held], self.slack)
        return gaps

    def right(self, rules: Sequence[Proposal]) -> BoolArray:
        """Say which cases the list gets right."""
        winners = np.argmin([rule.squared_distances for rule in rules], axis=0)
        return np.array([rule.label for rule in rules])[winners] == self.cases.labels

    def evidence(
        self, before: Sequence[Proposal], after: Sequence[Proposal]
    ) -> tuple[float, float]:
        """Return how many more cases `after` gets right, and how many it changes either way."""
        change = self.cases.weights * (1.0 * self.right(after) - self.right(before))
        return float(change.sum()), float(np.abs(change).sum())

    def tune(self, rules: Sequence[Proposal], free: Iterable[int]) -> list[Proposal]:
        """Add or drop one value of a `free` rule at a time, while that mends more than luck."""
        rules, free, cases = list(rules), list(free), self.cases
        if len(rules) == 1 or len(cases.columns) == 0:
            return rules
        # A column of many values has many chances to look good.
        seen = cases.tally(cases.weights) > 0
        doubt = Z * np.sqrt(1 + ZK * np.log(np.bincount(cases.columns, seen)))[cases.columns]
        for _ in range(400):
            merits = np.array([self._merits(rules, position, doubt) for position in free])
            if merits.max() <= 1e-9:
                return rules
            best, value = np.unravel_index(merits.argmax(), merits.shape)
            rule = rules[free[best]]
            allowed = rule.allowed ^ (np.arange(len(cases.columns)) == value)
            strays = count_strays(allowed, cases.values)
            rules[free[best]] = rule._replace(allowed=allowed, strays=strays)
        return rules

    def _merits(self, rules: Sequence[Proposal], position: int, doubt: FloatArray) -> FloatArray:
        """Return, for each value, the cases mended by toggling it in one rule, less luck's share."""
        rule, cases = rules[position], self.cases
        distances = np.array([each.squared_distances for each in rules])
        distances[position] = np.inf
        rivals, to_beat = distances.argmin(axis=0), distances.min(axis=0)
        rival_labels = np.array([each.label for each in rules])[rivals]
        stakes = 1.0 * (cases.labels == rule.label) - (cases.labels == rival_labels)

        def wins(more_strays: int) -> FloatArray:
            own = rule.gaps**2 + (rule.strays + more_strays)
            hard = 1.0 * np.where(position < rivals, own <= to_beat, own < to_beat)
            return (1 - SOFT) * hard + SOFT * (0.5 + 0.5 * np.tanh((to_beat - own) / T))

        def merits(more_strays: int) -> FloatArray:
            change = stakes * (wins(more_strays) - wins(0))
            luck = np.sqrt(cases.tally(cases.weights * change**2))
            return cases.tally(cases.weights * change) - doubt * luck

        return np.where(rule.allowed, merits(+1), merits(-1))
