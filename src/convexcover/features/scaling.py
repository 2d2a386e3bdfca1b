"""Putting numeric columns on one scale, each by a rising map of its own."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self, get_args

import attrs
import numpy as np
from numpy.typing import ArrayLike

from convexcover.features.invariants import require
from convexcover.features.missing import is_tick_box, place_of_missing
from convexcover.protocol import BoolArray, FloatArray, IndexArray
from convexcover.toolkit import as_points, jit_lean

Scale = Literal["range", "standard", "blended"]

#: An outlier lies this many times the width of the middle 98% outside of it.
OUTLYING = 5.0
#: A spread of 1 is this many standard deviations, which is about the range of a small sample.
DEVIATIONS = 4.0
#: The kernel's binary search is written for this many.
KNOTS = 64
#: Values that differ by less count as equal, since dividing by their difference would overflow.
RESOLUTION = 1e-300
_LEVELS = np.linspace(0, 1, KNOTS)


@attrs.frozen(eq=False)
class ColumnScale:
    """The map x -> (x − origin) / unit + interp(x, knots, bend), with `fill` for a missing x."""

    fill: float
    origin: float
    unit: float
    knots: FloatArray = attrs.field(factory=lambda: np.empty(0))
    bend: FloatArray = attrs.field(factory=lambda: np.empty(0))

    def __attrs_post_init__(self) -> None:
        knots = self.knots
        require(math.isfinite(self.fill + self.origin) and self.unit > 0, "a column's scale")
        require(knots.shape == self.bend.shape == (min(knots.size, KNOTS),), "a column's knots")
        if knots.size:
            is_rising = (knots[1:] > knots[:-1]).all()
            require(is_rising and math.isfinite(knots.sum() + self.bend.sum()), "a column's knots")

    @classmethod
    def learn(
        cls, column: FloatArray, scale: Scale | None, labels: IndexArray, weights: FloatArray
    ) -> Self:
        """Fit the map to a column, outliers aside. A weight counts as so many rows."""
        if scale is not None and scale not in get_args(Scale):
            raise ValueError(f"scale must be None or one of {get_args(Scale)}, not {scale!r}.")
        present = np.flatnonzero(~np.isnan(column))
        if len(present) == 0:
            return cls(0.0, 0.0, np.inf)
        order = present[column[present].argsort()]
        everything = _Distribution.of(column[order], weights[order])
        fill, inliers = everything.median(), everything.without_outliers()
        low, high = float(inliers.values[0]), float(inliers.values[-1])
        if high - low <= max(1e-14 * abs(fill), RESOLUTION):
            if is_tick_box(column, labels, weights):
                return cls(0.0, 0.0, abs(fill) if scale else 1.0) if fill else cls(1.0, 0.0, 1.0)
            # A constant tells no classes apart, so it must not add to any distance.
            return cls(fill, fill, np.inf) if scale else cls(fill, 0.0, 1.0)
        apart = place_of_missing(column, labels, weights, low, high)
        fill = fill if apart is None else apart
        if scale is None:
            return cls(fill, 0.0, 1.0)
        if scale == "range":
            return cls(fill, low, high - low)
        mean, spread = inliers.mean_and_spread(inliers.values)
        if scale == "standard":
            return cls(fill, mean, spread)
        # Ranks shorten a long tail, and the linear half keeps distances beyond the last knot.
        knots = inliers.at((_LEVELS * (inliers.total - 1)).round())
        knots = knots[np.append(True, knots[1:] - knots[:-1] > RESOLUTION)]
        ranks = inliers.ranks(knots)
        blend = inliers.values / spread + np.interp(inliers.values, knots, ranks)
        total = inliers.mean_and_spread(blend)[1]
        return cls(fill, mean, spread * total, knots, (ranks - 0.5) / total)

    @property
    def is_linear(self) -> bool:
        return len(self.knots) == 0

    def invert(self, scaled: FloatArray) -> FloatArray:
        """Return the values in the user's units that map to `scaled`."""
        if self.unit == np.inf:
            return np.full_like(scaled, self.fill)
        if not self.is_linear:
            at_knots = (self.knots - self.origin) / self.unit + self.bend
            scaled = scaled - np.interp(scaled, at_knots, self.bend)
        return self.origin + scaled * self.unit


class Scaler(NamedTuple):
    """The maps of several columns, packed for the kernel. Each has KNOTS knots, or none."""

    linear: FloatArray
    is_bent: BoolArray
    knots: FloatArray
    bends: FloatArray
    slopes: FloatArray

    @classmethod
    def of(cls, scales: Sequence[ColumnScale]) -> Self:
        knots, bends, slopes = np.zeros((3, len(scales), KNOTS))
        is_bent = np.array([not scale.is_linear for scale in scales], dtype=bool)
        for slot in np.flatnonzero(is_bent).tolist():
            scale, count = scales[slot], len(scales[slot].knots)
            knots[slot, :count], knots[slot, count:] = scale.knots, np.inf
            bends[slot, :count] = scale.bend
            slopes[slot, : count - 1] = np.diff(scale.bend) / np.diff(scale.knots)
        linear = np.array([(s.fill, s.origin, s.unit) for s in scales], dtype=np.float64)
        return cls(linear.reshape(-1, 3), is_bent, knots, bends, slopes)

    def apply(self, numbers: FloatArray) -> FloatArray:
        """Apply each column's map, (n, p) -> (n, p)."""
        numbers = as_points(numbers, len(self.linear))
        _rescale(numbers, *self, scaled := np.empty_like(numbers))
        return scaled


def rescale(numbers: FloatArray, scales: Sequence[ColumnScale]) -> FloatArray:
    return Scaler.of(scales).apply(numbers)


@jit_lean
def _rescale(
    numbers: FloatArray,
    linear: FloatArray,
    is_bent: BoolArray,
    knots: FloatArray,
    bends: FloatArray,
    slopes: FloatArray,
    scaled: FloatArray,
) -> None:
    """Compiled, because `np.interp` on each column took most of a prediction's time."""
    for start in range(0, len(numbers), 64):  # so that a column's knots stay in the cache
        for slot in range(len(linear)):
            fill, origin, unit = linear[slot, 0], linear[slot, 1], linear[slot, 2]
            for row in range(start, min(start + 64, len(numbers))):
                x = fill if math.isnan(numbers[row, slot]) else numbers[row, slot]
                scaled[row, slot] = (x - origin) / unit
                if is_bent[slot]:
                    at = np.uint64(0)
                    for step in (32, 16, 8, 4, 2, 1):
                        at += np.uint64(step * (knots[slot, at + np.uint64(step)] <= x))
                    beyond = max(x - knots[slot, at], 0.0)
                    scaled[row, slot] += bends[slot, at] + slopes[slot, at] * beyond


class _Distribution(NamedTuple):
    """Sorted values, each repeated by its weight. `starts` has one more entry, the total."""

    values: FloatArray
    weights: FloatArray
    starts: FloatArray

    @classmethod
    def of(cls, values: FloatArray, weights: FloatArray) -> Self:
        return cls(values, weights, np.concatenate([[0.0], weights.cumsum()]))

    @property
    def total(self) -> float:
        return float(self.starts[-1])

    def at(self, positions: ArrayLike) -> FloatArray:
        return self.values[self.starts[1:-1].searchsorted(positions, "right")]

    def median(self) -> float:
        return float(self.at([(self.total - 1) // 2, self.total // 2]).sum() / 2)

    def ranks(self, among: FloatArray) -> FloatArray:
        """Return the share of the values that are less than each, with equal ones as halves."""
        first, last = self.values.searchsorted(among), self.values.searchsorted(among, "right")
        return (self.starts[first] + self.starts[last]) / (2 * self.total)

    def mean_and_spread(self, mapped: FloatArray) -> tuple[float, float]:
        mean = (mapped * self.weights).sum() / self.total
        # A power of 2 changes no digit, and keeps the squares of tiny numbers from vanishing.
        size = math.ldexp(1.0, math.frexp(mapped[-1] - mapped[0])[1])
        variance = (np.square((mapped - mean) / size) * self.weights).sum() / self.total
        return float(mean), DEVIATIONS * size * math.sqrt(variance)

    def without_outliers(self) -> Self:
        trim = 1 + self.total // 100
        low, high = self.at([trim, self.total - 1 - trim])
        if self.total < 5 or low >= high:
            return self
        reach = OUTLYING * (high - low)
        kept = (self.values >= low - reach) & (self.values <= high + reach)
        return self if kept.all() else self.of(self.values[kept], self.weights[kept])
