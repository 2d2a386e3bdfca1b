"""CH1: a list of rules, each a region and a set of values for every categorical column."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from convexcover.engine.problem import gap
from convexcover.engine.sample import slack_of
from convexcover.protocol import (
    BoolArray,
    FloatArray,
    IndexArray,
    Locatable,
    Region,
    Representation,
)

#: A few roundings.
HANDICAP = 2.0**-49


@attrs.frozen(eq=False)
class Examples:
    """Labelled rows.

    Attributes
    ----------
    values : ndarray of shape (n, n_categorical)
        Categories, numbered through all the columns, so that one mask holds a rule's value sets.
    columns : ndarray of shape (n_values,)
        The column of each value.
    """

    points: FloatArray
    values: IndexArray
    labels: IndexArray
    weights: FloatArray
    columns: IndexArray

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: IndexArray) -> "Examples":
        return Examples(
            self.points[rows],
            self.values[rows],
            self.labels[rows],
            self.weights[rows],
            self.columns,
        )

    def tally(self, amounts: FloatArray | BoolArray) -> FloatArray:
        """Sum the rows' `amounts` for each value, (n,) -> (n_values,)."""
        repeated = amounts.repeat(self.values.shape[1])
        return np.bincount(self.values.ravel(), repeated, len(self.columns)).astype(np.float64)

    def classes(self, among: BoolArray) -> list[int]:
        """Rank the classes `among` these rows, heaviest first, and equals by their first row."""
        present, firsts = np.unique(self.labels[among], return_index=True)
        totals = np.bincount(self.labels[among], self.weights[among])[present]
        return present[np.lexsort((firsts, -totals))].tolist()

    @property
    def slack(self) -> float:
        """How far outside a region a point may lie and still be covered."""
        return slack_of(np.unique(self.points[:: 1 + len(self) // 10_000], axis=0))


class Rule(NamedTuple):
    """Rows in `region`, which encloses `members`, with only `allowed` values, are of one class."""

    label: int
    members: IndexArray
    region: Region
    allowed: BoolArray


def count_strays(allowed: BoolArray, values: IndexArray) -> FloatArray:
    """Count each row's categories that are outside a rule's sets, (n, n_categorical) -> (n,)."""
    return np.count_nonzero(~allowed[values], axis=1).astype(np.float64)


def outside(region: Region, points: FloatArray, slack: float) -> FloatArray:
    """Return the distance to the region, which is exactly 0 within `slack` of it."""
    gaps = gap(region, points) if len(points) else np.empty(0)
    return np.where(gaps > slack, gaps, 0.0)


def handicaps(n_rules: int) -> FloatArray:
    """Return a factor for each rule's distances, by which the default wins a tie outside.

    A row that no rule is nearer to, as when its categories are all new, goes to the largest class.
    """
    return 1 + HANDICAP * (np.arange(n_rules) < n_rules - 1)


def paper_rules(examples: Examples, shape: Representation, slack: float) -> list[Rule]:
    """Prepend a rule around the errors of the class with the most, for as long as that helps."""

    def rule_around(rows: BoolArray) -> Rule:
        label = examples.classes(rows)[0]
        members = rows & (examples.labels == label)
        region = shape.enclose(examples.points[members])
        return Rule(label, np.flatnonzero(members), region, examples.tally(members) > 0)

    rules = [rule_around(np.ones(len(examples), dtype=bool))]
    wrong = examples.labels != rules[0].label
    while wrong.any():
        rule = rule_around(wrong)
        covered = count_strays(rule.allowed, examples.values) == 0
        covered[covered] = outside(rule.region, examples.points[covered], slack) == 0
        left = np.where(covered, examples.labels != rule.label, wrong)
        if left.sum() >= wrong.sum():
            break
        rules, wrong = [rule, *rules], left
    return rules


@attrs.frozen(eq=False)
class DecisionList:
    """Rules in order, the default last. A row goes to the first of those at the least distance.

    The squared distance to a rule is that to its region, plus 1 for each category outside its
    sets. So it is 0 wherever the rule covers the row, and the first rule that covers it wins.

    Attributes
    ----------
    allowed : ndarray of shape (n_rules, n_values)
    catch_all : bool
        Whether the default rule covers every row, whatever its region and its sets.
    """

    representation: Representation
    regions: Sequence[Region]
    allowed: BoolArray
    slack: float
    catch_all: bool

    def distances(self, points: FloatArray, values: IndexArray) -> FloatArray:
        """Measure every row against every rule, (n, n_rules)."""
        rules = range(len(self.regions))
        return np.column_stack([self._measure(rule, points, values) for rule in rules])

    def decide(self, points: FloatArray, values: IndexArray) -> IndexArray:
        """Return ``distances(points, values).argmin(axis=1)``, measuring only what can matter."""
        guesses = self._locate(points)
        winners = np.where(guesses < 0, len(self.regions) - 1, guesses)
        least = np.full(len(points), 0.0 if self.catch_all else np.inf)
        settled = np.zeros(len(points), dtype=bool)
        # Farther out than this, the handicaps outweigh the slack that the locator vouches for.
        horizon = self.slack / HANDICAP
        for rule in np.unique(guesses[guesses >= 0]):
            rows = guesses == rule
            least[rows] = self._measure(rule, points[rows], values[rows])
            # No rule covers a row that lies outside its nearest region.
            fits = count_strays(self.allowed[rule], values[rows]) == 0
            settled[rows] = fits & (least[rows] > 0) & (least[rows] < horizon)
        for rule, allowed in enumerate(self.allowed):
            floor = np.sqrt(count_strays(allowed, values))
            may_win = np.where(rule <= winners, floor <= least, floor < least)
            rows = np.flatnonzero(may_win & ~settled & (guesses != rule))
            found = self._measure(rule, points[rows], values[rows])
            wins = np.where(rule <= winners[rows], found <= least[rows], found < least[rows])
            winners[rows[wins]], least[rows[wins]] = rule, found[wins]
        return winners

    def _measure(self, rule: int, points: FloatArray, values: IndexArray) -> FloatArray:
        if self.catch_all and rule == len(self.regions) - 1:
            return np.zeros(len(points))
        gaps = outside(self.regions[rule], points, self.slack)
        strays = count_strays(self.allowed[rule], values)
        return np.hypot(gaps, np.sqrt(strays)) * handicaps(len(self.regions))[rule]

    def _locate(self, points: FloatArray) -> IndexArray:
        """Return each row's nearest region, where that matters and is quick to find, or -1."""
        if self.catch_all or not isinstance(self.representation, Locatable):
            return np.full(len(points), -1)
        locator = self.representation.locator(self.regions)
        return locator.nearest_group(points, np.arange(len(self.regions)), self.slack)
