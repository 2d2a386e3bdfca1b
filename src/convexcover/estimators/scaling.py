"""Putting numeric columns on one scale, each by a rising map of its own."""

from typing import Literal, Self, get_args

import attrs
import numpy as np

from convexcover.estimators.gaps import is_tick_box, place_of_gaps
from convexcover.protocol import FloatArray, IndexArray

Scale = Literal["range", "standard", "blended"]

#: A value is wild if it lies this many times the width of the middle 98% outside of it.
WILD = 5.0
#: A spread of 1 is this many standard deviations, which is about the range of a small sample.
DEVIATIONS = 4.0
KNOTS = 64


@attrs.frozen(eq=False)
class ColumnScale:
    """The map x -> (x − origin) / unit + interp(x, knots, bend), with `fill` in the gaps."""

    fill: float
    origin: float
    unit: float
    knots: FloatArray = attrs.field(factory=lambda: np.empty(0))
    bend: FloatArray = attrs.field(factory=lambda: np.empty(0))

    @classmethod
    def learn(cls, column: FloatArray, scale: Scale | None, labels: IndexArray) -> Self:
        """Fit the map to a column, wild outliers aside."""
        if scale is not None and scale not in get_args(Scale):
            raise ValueError(f"scale must be None or one of {get_args(Scale)}, not {scale!r}.")
        values = np.sort(column[~np.isnan(column)])
        if len(values) == 0:
            return cls(0.0, 0.0, np.inf)
        fill, tame = float(np.median(values)), _tame(values)
        if tame[-1] - tame[0] <= 1e-14 * abs(fill):
            if is_tick_box(column, labels):
                return cls(0.0, 0.0, abs(fill) if scale else 1.0) if fill else cls(1.0, 0.0, 1.0)
            # A constant tells no classes apart, so it must not add to any distance.
            return cls(fill, fill, np.inf) if scale else cls(fill, 0.0, 1.0)
        apart = place_of_gaps(column, labels, float(tame[0]), float(tame[-1]))
        fill = fill if apart is None else apart
        if scale is None:
            return cls(fill, 0.0, 1.0)
        if scale == "range":
            return cls(fill, float(tame[0]), float(tame[-1] - tame[0]))
        mean, spread = float(tame.mean()), DEVIATIONS * float(tame.std())
        if scale == "standard":
            return cls(fill, mean, spread)
        # Ranks tame a long tail, and the linear half keeps gaps and order beyond the last knot.
        knots = np.unique(tame[np.linspace(0, len(tame) - 1, KNOTS).round().astype(int)])
        ranks = (tame.searchsorted(knots) + tame.searchsorted(knots, "right")) / (2 * len(tame))
        total = DEVIATIONS * float(np.std(tame / spread + np.interp(tame, knots, ranks)))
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


def rescale(numbers: FloatArray, scales: tuple[ColumnScale, ...]) -> FloatArray:
    """Apply each column's map, (n, p) -> (n, p)."""
    fill, origin, unit = np.array([(s.fill, s.origin, s.unit) for s in scales]).reshape(-1, 3).T
    filled = np.where(np.isnan(numbers), fill, numbers)
    scaled = (filled - origin) / unit
    for position, scale in enumerate(scales):
        if not scale.is_linear:
            scaled[:, position] += np.interp(filled[:, position], scale.knots, scale.bend)
    return scaled


def _tame(values: FloatArray) -> FloatArray:
    """Drop the wild ones from sorted values."""
    trim = 1 + len(values) // 100
    if len(values) < 5 or values[trim] == values[-1 - trim]:
        return values
    low, high = values[trim], values[-1 - trim]
    return values[(values >= low - WILD * (high - low)) & (values <= high + WILD * (high - low))]
