"""Labelled points, with repeats merged."""

from typing import Self

import attrs
import numpy as np

from convexcover.protocol import BoolArray, FloatArray, IndexArray
from convexcover.toolkit import tolerance


@attrs.frozen(eq=False)
class Sample:
    """Distinct points, each of one class.

    Attributes
    ----------
    weights : ndarray of shape (n,)
        The weight of the rows at each point that have its label.
    point_of : ndarray of shape (n_rows,)
        Each row's point, or -1 for a row whose label lost the vote there.
    is_token : ndarray of shape (n,)
        Marks a point that lost the vote, and is kept only so that its class gets a region.
    """

    points: FloatArray
    labels: IndexArray
    weights: FloatArray
    point_of: IndexArray
    is_token: BoolArray = attrs.field(
        default=attrs.Factory(lambda self: np.zeros(len(self), dtype=bool), takes_self=True)
    )

    @classmethod
    def merge(
        cls, points: FloatArray, labels: IndexArray, weights: FloatArray, *, rescue: bool = True
    ) -> Self:
        """Give identical rows their majority label.

        With `rescue`, a class that wins nowhere keeps a token where it is strongest.
        """
        cells = np.ascontiguousarray(points + 0.0)  # which turns -0.0 into 0.0
        rows_as_bytes = cells.view(np.dtype((np.void, cells[0].nbytes))).ravel()
        spots = np.unique(rows_as_bytes, return_inverse=True)[1]
        _, first, party_of = np.unique(
            spots * (labels.max() + 1) + labels, return_index=True, return_inverse=True
        )
        # A party is the rows of one label on one spot. A tied vote goes to the heavier class.
        votes, label, spot = np.bincount(party_of, weights), labels[first], spots[first]
        ranking = np.lexsort((first, -np.bincount(labels, weights)[label], -votes))
        winners, largest = _best_of_each(spot, ranking), _best_of_each(label, ranking)
        outvoted = largest[~np.isin(label[largest], label[winners])]
        kept = np.concatenate([winners, outvoted]) if rescue else winners
        kept = kept[np.argsort(first[kept])]
        point_of_party = np.full(len(first), -1)
        point_of_party[kept] = np.arange(len(kept))
        point_of, is_token = point_of_party[party_of], np.isin(kept, outvoted)
        return cls(points[first[kept]], label[kept], votes[kept], point_of, is_token)

    def __len__(self) -> int:
        return len(self.points)

    def keep(self, kept: BoolArray) -> "Sample":
        """Return the sample without the other points."""
        renumbered = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)
        point_of = renumbered[self.point_of]
        return Sample(
            self.points[kept], self.labels[kept], self.weights[kept], point_of, self.is_token[kept]
        )

    def rows_of(self, families: list[IndexArray]) -> list[IndexArray]:
        """Return the rows behind each array of points."""
        by_point = np.argsort(self.point_of, kind="stable")
        starts = self.point_of[by_point].searchsorted(np.arange(len(self) + 1))
        rows = []
        for members in families:
            counts = starts[members + 1] - starts[members]
            shifts = (starts[members + 1] - counts.cumsum()).repeat(counts)
            rows.append(np.sort(by_point[shifts + np.arange(counts.sum())]))
        return rows


def slack_of(points: FloatArray) -> float:
    """Return the difference within which two distances among these distinct points tie.

    It is τ of the central half, which no wild outlier can inflate. But it stays far below the
    narrowest column, which in raw units may be a billionth of the widest and still matter.
    """
    remoteness = from_median(points)
    central = points[remoteness <= np.median(remoteness)]
    widths, rounding = np.ptp(central, axis=0), tolerance(np.abs(central).max(axis=0)[None])
    narrowest = float(widths.min(initial=np.inf, where=widths > 100 * rounding))
    return min(tolerance(central), 1e-6 * narrowest + rounding)


def from_median(points: FloatArray) -> FloatArray:
    """Return how far each point's farthest coordinate lies from its column's median."""
    return np.abs(points - np.median(points, axis=0)).max(axis=1)


def rank_in_class(labels: IndexArray) -> IndexArray:
    """Count, for each row, the earlier rows of its class."""
    by_class = np.argsort(labels, kind="stable")
    ranks = np.empty_like(labels)
    ranks[by_class] = np.arange(len(labels)) - labels[by_class].searchsorted(labels[by_class])
    return ranks


def _best_of_each(keys: IndexArray, ranking: IndexArray) -> IndexArray:
    """Return, for each distinct key, the index that comes first in `ranking`."""
    return ranking[np.unique(keys[ranking], return_index=True)[1]]
