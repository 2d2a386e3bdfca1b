"""The two decision rules: the nearest region, and CH1's list."""

from functools import cached_property

import attrs
import numpy as np

from convexcover.engine.measuring import outside_distance
from convexcover.engine.nearest import RegionSet, least_by_group
from convexcover.features.invariants import has_shape, require
from convexcover.features.schema import Schema
from convexcover.protocol import BoolArray, FloatArray, IndexArray, Region

#: A few roundings.
HANDICAP = 2.0**-49


@attrs.frozen
class NearestRegion:
    """A row goes to the region at the least directed distance. Its categories are in its point."""

    def distances(self, regions: RegionSet, points: FloatArray, codes: IndexArray) -> FloatArray:
        return regions.distances(points)

    def decide(
        self, regions: RegionSet, points: FloatArray, codes: IndexArray, groups: IndexArray
    ) -> IndexArray:
        return regions.nearest_group(points, groups)

    def class_distances(
        self,
        regions: RegionSet,
        points: FloatArray,
        codes: IndexArray,
        labels: IndexArray,
        n_classes: int,
        *,
        rough: bool,
    ) -> tuple[FloatArray, IndexArray]:
        """Return the distance to each class, (n, n_classes), and the class that wins, (n,)."""
        return regions.group_distances(points, labels, rough=rough)

    def strays(self, region: int, codes: IndexArray) -> BoolArray:
        return np.zeros(codes.shape, dtype=bool)

    def covers_everything(self, region: int) -> bool:
        return False


@attrs.frozen(eq=False, slots=False)
class DecisionList:
    """Rules in order, the default last. A row goes to the first of those at the least distance.

    The squared distance to a rule is that to its region, plus 1 for each category outside its
    sets. So it is 0 wherever the rule covers the row, and the first rule that covers it wins.

    Attributes
    ----------
    allowed : ndarray of shape (n_rules, n_values)
        Each rule's sets of categories. See `as_values`.
    catch_all : bool
        Whether the default rule covers every row, whatever its region and its sets.
    """

    schema: Schema
    allowed: BoolArray
    catch_all: bool

    def __attrs_post_init__(self) -> None:
        fits = has_shape(self.allowed, "b", None, len(value_columns(self.schema)))
        require(fits and isinstance(self.catch_all, bool), "the rules")

    def distances(self, regions: RegionSet, points: FloatArray, codes: IndexArray) -> FloatArray:
        """Measure every row against every rule, (n, n_rules)."""
        rules, values = range(len(self.allowed)), as_values(self.schema, codes)
        return np.column_stack([self._measure(regions, rule, points, values) for rule in rules])

    def decide(
        self, regions: RegionSet, points: FloatArray, codes: IndexArray, groups: IndexArray
    ) -> IndexArray:
        """Return the group of the first rule at the least distance, measuring only what matters."""
        values = as_values(self.schema, codes)
        guesses = np.full(len(points), -1)
        if not self.catch_all:  # else the nearest region does not matter
            guesses = regions.locate(points, np.arange(len(self.allowed)))
        winners = np.where(guesses < 0, len(self.allowed) - 1, guesses)
        least = np.full(len(points), 0.0 if self.catch_all else np.inf)
        settled = np.zeros(len(points), dtype=bool)
        # Farther out than this, the handicaps outweigh the slack that the locator vouches for.
        horizon = regions.slack / HANDICAP
        for rule in np.unique(guesses[guesses >= 0]):
            rows = guesses == rule
            least[rows] = self._measure(regions, rule, points[rows], values[rows])
            # No rule covers a row that lies outside its nearest region.
            fits = count_strays(self.allowed[rule], values[rows]) == 0
            settled[rows] = fits & (least[rows] > 0) & (least[rows] < horizon)
        for rule, allowed in enumerate(self.allowed):
            floor = np.sqrt(count_strays(allowed, values))
            may_win = np.where(rule <= winners, floor <= least, floor < least)
            rows = np.flatnonzero(may_win & ~settled & (guesses != rule))
            found = self._measure(regions, rule, points[rows], values[rows])
            wins = np.where(rule <= winners[rows], found <= least[rows], found < least[rows])
            winners[rows[wins]], least[rows[wins]] = rule, found[wins]
        return groups[winners]

    def class_distances(
        self,
        regions: RegionSet,
        points: FloatArray,
        codes: IndexArray,
        labels: IndexArray,
        n_classes: int,
        *,
        rough: bool,
    ) -> tuple[FloatArray, IndexArray]:
        distances = self.distances(regions, points, codes)
        # A class without a rule lies beyond all those that have one.
        beyond = 2 * distances.max(axis=1, keepdims=True) + 1
        least = np.minimum(least_by_group(distances, labels, n_classes), beyond)
        return least, labels[distances.argmin(axis=1)]

    def from_lengths(self, lengths: FloatArray, codes: IndexArray, slack: float) -> FloatArray:
        """Turn directed distances to the regions into `distances`, by a rising map."""
        values = as_values(self.schema, codes)
        lengths = np.where(lengths > slack, lengths, 0.0)
        return np.column_stack([self._distance(*each, values) for each in enumerate(lengths.T)])

    def strays(self, region: int, codes: IndexArray) -> BoolArray:
        """Mark the categories that are outside a rule's sets, (n, n_categorical)."""
        return ~self.allowed[region][as_values(self.schema, codes)]

    def covers_everything(self, region: int) -> bool:
        return self.catch_all and region == len(self.allowed) - 1

    @cached_property
    def value_sets(self) -> list[BoolArray]:
        """For each categorical column, the codes that each rule allows, (n_rules, n_codes)."""
        return np.split(self.allowed, _widths(self.schema).cumsum(), axis=1)[:-1]

    def _measure(
        self, regions: RegionSet, rule: int, points: FloatArray, values: IndexArray
    ) -> FloatArray:
        if self.covers_everything(rule):  # so its region need not be measured
            return np.zeros(len(points))
        return self._distance(rule, outside(regions.regions[rule], points, regions.slack), values)

    def _distance(self, rule: int, lengths: FloatArray, values: IndexArray) -> FloatArray:
        """Return the distance to a rule, from the `lengths` by which rows miss its region."""
        factor = 0 if self.covers_everything(rule) else handicaps(len(self.allowed))[rule]
        return factor * np.hypot(lengths, np.sqrt(count_strays(self.allowed[rule], values)))


def as_values(schema: Schema, codes: IndexArray) -> IndexArray:
    """Number the codes through all the columns, so that one mask holds a rule's sets."""
    widths = _widths(schema)
    return codes % widths + (widths.cumsum() - widths)


def value_columns(schema: Schema) -> IndexArray:
    """Return the categorical column of each value."""
    return np.arange(len(schema.categories)).repeat(_widths(schema))


def _widths(schema: Schema) -> IndexArray:
    """Count each categorical column's values: its categories, then unseen and missing."""
    return np.array([len(categories) + 2 for categories in schema.categories], dtype=np.intp)


def count_strays(allowed: BoolArray, values: IndexArray) -> FloatArray:
    """Count each row's categories that are outside a rule's sets, (n, n_categorical) -> (n,)."""
    return np.count_nonzero(~allowed[values], axis=1).astype(np.float64)


def outside(region: Region, points: FloatArray, slack: float) -> FloatArray:
    """Return the distance to the region, which is exactly 0 within `slack` of it."""
    lengths = outside_distance(region, points) if len(points) else np.empty(0)
    return np.where(lengths > slack, lengths, 0.0)


def handicaps(n_rules: int) -> FloatArray:
    """Return a factor for each rule's distances, by which the default wins a tie outside.

    A row that no rule is nearer to, as when its categories are all new, goes to the largest class.
    """
    return 1 + HANDICAP * (np.arange(n_rules) < n_rules - 1)
