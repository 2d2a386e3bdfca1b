"""Finding the rule that decides each row."""

import attrs
import numpy as np

from convexcover.engine.lists.rules import HANDICAP, count_strays, handicaps, outside
from convexcover.engine.nearest import Atlas
from convexcover.protocol import BoolArray, FloatArray, IndexArray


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

    atlas: Atlas
    allowed: BoolArray
    catch_all: bool

    def distances(self, points: FloatArray, values: IndexArray) -> FloatArray:
        """Measure every row against every rule, (n, n_rules)."""
        rules = range(len(self.allowed))
        return np.column_stack([self._measure(rule, points, values) for rule in rules])

    def decide(self, points: FloatArray, values: IndexArray) -> IndexArray:
        """Return ``distances(points, values).argmin(axis=1)``, measuring only what can matter."""
        guesses = np.full(len(points), -1)
        if not self.catch_all:  # else the nearest region does not matter
            guesses = self.atlas.locate(points, np.arange(len(self.allowed)))
        winners = np.where(guesses < 0, len(self.allowed) - 1, guesses)
        least = np.full(len(points), 0.0 if self.catch_all else np.inf)
        settled = np.zeros(len(points), dtype=bool)
        # Farther out than this, the handicaps outweigh the slack that the locator vouches for.
        horizon = self.atlas.slack / HANDICAP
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
        if self.catch_all and rule == len(self.allowed) - 1:
            return np.zeros(len(points))
        gaps = outside(self.atlas.regions[rule], points, self.atlas.slack)
        strays = count_strays(self.allowed[rule], values)
        return np.hypot(gaps, np.sqrt(strays)) * handicaps(len(self.allowed))[rule]
