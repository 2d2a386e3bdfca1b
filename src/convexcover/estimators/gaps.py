"""Where the gaps of a numeric column go when it matters that they are gaps."""

import numpy as np
from scipy.special import chdtrc, entr

from convexcover.protocol import BoolArray, FloatArray, IndexArray

#: Gaps tell the classes apart if chance is this unlikely, and they tell this share of all they can.
CHANCE, LEAST_TOLD = 1e-3, 0.05
#: How far beyond the values such gaps lie, as a share of their range.
BEYOND = 0.25
#: A value that this share of the rows have is no stray.
USUAL = 0.1


def place_of_gaps(column: FloatArray, labels: IndexArray, low: float, high: float) -> float | None:
    """Return a value outside `low` to `high` if the gaps tell classes apart, or else None.

    It lies on the side of the classes that have the most gaps, so that one region can take both.
    """
    is_gap = np.isnan(column)
    if not is_gap.any() or not _tells_classes(is_gap, labels):
        return None
    sizes = np.bincount(labels)
    rates = (np.bincount(labels, is_gap) / np.maximum(sizes, 1))[labels[~is_gap]]
    values = column[~is_gap].clip(low, high)
    leans_high = (rates - rates.mean()) @ (values - values.mean()) > 0
    return high + BEYOND * (high - low) if leans_high else low - BEYOND * (high - low)


def is_tick_box(column: FloatArray, labels: IndexArray) -> bool:
    """Whether the gaps of a column of one value are its second value, and not strays."""
    is_gap = np.isnan(column)
    rarer = min(is_gap.sum(), (~is_gap).sum())
    return rarer >= max(2, USUAL * len(column)) or (rarer > 0 and _tells_classes(is_gap, labels))


def _tells_classes(is_gap: BoolArray, labels: IndexArray) -> bool:
    """The G-test, with a floor on the mutual information so that size alone does not pass it."""
    of_gaps, of_labels, of_both = (
        entr(np.bincount(codes) / len(labels)).sum()
        for codes in (is_gap, labels, 2 * labels + is_gap)
    )
    told = of_gaps + of_labels - of_both
    chance = chdtrc(np.count_nonzero(np.bincount(labels)) - 1, 2 * len(labels) * max(told, 0))
    return bool(chance < CHANCE and told > LEAST_TOLD * min(of_gaps, of_labels))
