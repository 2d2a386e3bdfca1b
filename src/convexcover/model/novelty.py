"""How unusual a row is: its remoteness, ranked among that of rows left out of training."""

from typing import Self

import attrs
import numpy as np

from convexcover.features.embedding import Embedding
from convexcover.features.invariants import are_finite, require
from convexcover.features.metric import Metric
from convexcover.features.schema import UNSEEN, Table
from convexcover.protocol import FloatArray

#: The most ranks that are kept, and the steps by which they go on beyond the greatest value.
KNOTS, TAIL = 96, 1.5 ** np.arange(1, 21)
#: Values that differ by less than this share are tied, and a tie takes its lowest rank.
TIE = 1e-9
#: A change of less than this share of a value is rounding.
ROUNDING = 1e-6


@attrs.frozen(eq=False)
class Ranks:
    """A rising curve: a new ordinary row is at most `values[i]` remote with chance `shares[i]`."""

    values: FloatArray
    shares: FloatArray

    def __attrs_post_init__(self) -> None:
        curve = (self.values, self.shares)
        require(all(are_finite(each, None) and len(each) for each in curve), "the ranks")
        require(len(self.values) == len(self.shares), "the ranks")
        require(self.shares.min() >= 0 and self.shares.max() <= 1, "the ranks")

    @classmethod
    def fit(cls, remoteness: FloatArray, weights: FloatArray | None = None) -> Self:
        """Give the i-th of n held-out values the conformal rank i / (n + 1).

        Beyond the greatest, the share that is left falls as the fourth power of the distance from
        the median. That is a guess, but it keeps remote rows in order.
        """
        order, n = remoteness.argsort(), len(remoteness)
        totals = np.arange(1, n + 1) if weights is None else weights[order].cumsum()
        # The steps shrink towards the top, where thresholds are set.
        ranks = np.unique(n + 1 - (n ** np.linspace(0, 1, KNOTS)).round())
        found = totals.searchsorted((np.append(ranks, n / 2) - 0.5) * totals[-1] / n)
        values, median = np.split(remoteness[order[found]], [-1])
        reach = values[-1] - median[0] or values[-1] or TIE
        return cls(
            np.concatenate([[0.0], values, values[-1] + reach * (TAIL - 1)]),
            np.concatenate([[0.0], ranks / (n + 1), 1 - TAIL**-4 / (n + 1)]),
        )

    def share_below(self, remoteness: FloatArray) -> FloatArray:
        """Estimate the share of ordinary rows that are less remote, (n,) -> (n,)."""
        shares = np.interp(remoteness / (1 + TIE), self.values, self.shares, right=1)
        return np.where(remoteness > 0, shares, 0.0)

    def threshold(self, false_alarm: float) -> float:
        """Return the remoteness that this share of ordinary rows exceed."""
        return float(np.interp(1 - false_alarm, self.shares, self.values)) * (1 + TIE)


@attrs.frozen(eq=False, kw_only=True)
class Prototypes:
    """The means of groups of training rows, by which a classifier measures remoteness.

    Its regions cannot: they may be unbounded, span holes in the data, and ignore whatever does not
    tell the classes apart. So the means have a metric of their own.

    Attributes
    ----------
    means : ndarray of shape (n_means, d)
    widths : ndarray of shape (n_means,)
        What the distance to each is divided by.
    overshoot : float
        The distance that is added for a cell far beyond its column's range. Among many columns,
        one odd cell would otherwise be lost.
    surprises : ndarray of shape (n_categorical,)
        The share of `overshoot` that an unseen category adds.
    codebooks : tuple of ndarray, or None
        In place of the model's, if those leave the categories out.
    metric : Metric or None
        In place of the model's. It keeps every feature, unless it is from a file of format 1.
    """

    means: FloatArray
    widths: FloatArray
    overshoot: float
    surprises: FloatArray
    codebooks: tuple[FloatArray, ...] | None = None
    metric: Metric | None = None

    def check(self, embedding: Embedding) -> None:
        require(
            are_finite(self.means, None, self.space(embedding).dimension)
            and are_finite(self.widths, len(self.means))
            and (self.widths > 0).all()
            and 0 <= self.overshoot < np.inf
            and are_finite(self.surprises, len(embedding.codebooks)),
            "the prototypes",
        )

    def space(self, embedding: Embedding) -> Embedding:
        """Return the embedding in which the means lie, given the model's."""
        books = self.codebooks or embedding.codebooks
        return attrs.evolve(embedding, codebooks=books, metric=self.metric)

    def remoteness(
        self, table: Table, embedding: Embedding, lowest: FloatArray, highest: FloatArray
    ) -> FloatArray:
        """Measure each row, given the range of each numeric column, (n,)."""
        space, parts = self.space(embedding), []
        for block in space.blocks(len(table), len(self.means)):
            rows = table[block]
            oddity = oddest_cell(rows, lowest, highest, (rows.codes == UNSEEN) * self.surprises)
            parts.append(np.hypot(self._distances(space.points(rows)), self.overshoot * oddity))
        return np.concatenate(parts)

    def _distances(self, points: FloatArray) -> FloatArray:
        if len(self.means) == 0:
            return np.zeros(len(points))
        nearest = (squared_distances(points, self.means) / self.widths**2).argmin(axis=1)
        # Once more, since a matrix product rounds by the company that a row is in.
        offsets = points - self.means[nearest]
        return np.sqrt(np.einsum("ij,ij->i", offsets, offsets)) / self.widths[nearest]


@attrs.frozen(eq=False)
class Novelty:
    """What tells a novel row.

    Attributes
    ----------
    prototypes : Prototypes or None
        An envelope has none: there, remoteness is the distance to the nearest region.
    false_alarm : float
        The share of ordinary rows that are flagged. A classifier flags none.
    """

    ranks: Ranks
    prototypes: Prototypes | None = None
    false_alarm: float = 0.0

    def __attrs_post_init__(self) -> None:
        require(0 <= self.false_alarm < 1, "the rate of false alarms")

    @property
    def margin(self) -> float:
        """The greatest remoteness that is not flagged."""
        return self.ranks.threshold(self.false_alarm)


def oddest_cell(
    table: Table, lowest: FloatArray, highest: FloatArray, surprises: FloatArray
) -> FloatArray:
    """Rate each row's oddest cell, from 0 to 1: a number one range beyond the range gets 1/2.

    The bounds are for each column or for each cell. `surprises` rates the categorical cells.
    """
    oddity = surprises.max(axis=1, initial=0.0)
    rows, columns = np.nonzero((table.numbers < lowest) | (table.numbers > highest))
    if len(rows):
        value, low, high = (
            np.broadcast_to(each, table.numbers.shape)[rows, columns]
            for each in (table.numbers, lowest, highest)
        )
        widened = np.maximum(high, value) - np.minimum(low, value)
        beyond = widened - (high - low)
        # A column that was empty in training has no range, and is passed over.
        rates = np.where(low <= high, beyond, 0) / (widened + ROUNDING * np.abs(value) + TIE)
        np.maximum.at(oddity, rows, rates)
    return oddity


def squared_distances(points: FloatArray, centres: FloatArray) -> FloatArray:
    """Measure every point against every centre by one matrix product, (n, n_centres)."""
    # About a central centre, which no outlier moves, so that an offset costs no digits.
    origin = np.sort(centres, axis=0)[len(centres) // 2]
    points, centres = points - origin, centres - origin
    squares = points @ (-2 * centres.T)
    squares += np.einsum("ij,ij->i", centres, centres)
    squares += np.einsum("ij,ij->i", points, points)[:, None]
    return np.maximum(squares, 0, out=squares)
