"""Conditions on a single column, in its own units and spellings."""

import math

import attrs
import numpy as np

from convexcover.features.scaling import ColumnScale, rescale
from convexcover.insight.figures import figure, interval
from convexcover.model.cover_model import CoverModel
from convexcover.protocol import BoolArray, FloatArray, IndexArray

NO_VALUE = "(missing)"
#: A column is centred in an equation when its values lie this many spans from 0, as dates do.
FAR = 20


@attrs.frozen
class NumericColumn:
    """A numeric column, as training saw it."""

    name: str
    scale: ColumnScale
    #: Its range, or its unit where an outlier stretches the range.
    span: float
    has_missing: bool
    #: The least value, the greatest and the fill, all scaled.
    least: float
    most: float
    fill: float

    def value(self, scaled: float) -> str:
        return figure(float(self.scale.invert(np.array([scaled]))[0]), self.span)

    def centred(self) -> tuple[str, float]:
        """Return its term and that term's zero, shifted if it would cancel against a constant."""
        if not 0 < FAR * self.span < abs(self.scale.fill):
            return self.name, 0.0
        zero = round(self.scale.fill, -math.floor(math.log10(self.span)))
        return f"({self.name} {'−' if zero > 0 else '+'} {abs(zero):.15g})", zero

    def condition(self, low: float, high: float, noise: float) -> tuple[float, str]:
        """Return the share of the range that scaled bounds leave, and their text, if any."""
        share, text = self._bounds(low, high, noise)
        if not self.has_missing:
            return share, text
        room = noise * np.ptp([self.least, self.most, self.fill])
        if low > self.most + room or high < self.least - room:
            return 0.0, f"{self.name} = {NO_VALUE}"
        if low - room <= self.fill <= high + room:
            return share, text and f"{text}, or {NO_VALUE}"
        return share, text or f"{self.name} ≠ {NO_VALUE}"

    def _bounds(self, low: float, high: float, noise: float) -> tuple[float, str]:
        width = self.most - self.least
        room = noise * width
        cuts = np.array([low > self.least + room, high < self.most - room])
        if width <= 0 or not cuts.any():
            return 1.0, ""
        ends = np.clip([low, high], self.least, self.most)
        values = self.scale.invert(ends)
        start, end = values if high - low <= room else np.where(cuts, values, [-np.inf, np.inf])
        return np.ptp(ends) / width, interval(self.name, start, end, self.span, noise)


@attrs.frozen(eq=False)
class CategoricalColumn:
    """A categorical column, with only the values that training saw."""

    name: str
    #: Which of its codes those are.
    seen: BoolArray
    values: np.ndarray
    #: Their coordinates, and the features that hold those.
    book: FloatArray
    features: IndexArray

    def condition(self, allowed: BoolArray) -> str:
        """Say which of the `values` are `allowed`, or nothing if all are."""
        if len(barred := self.values[~allowed]) == 0:
            return ""
        if allowed.sum() == 1:
            return f"{self.name} = {self.values[allowed][0]}"
        if allowed.sum() <= max(4, 2 * len(barred)):
            return f"{self.name} in {{{', '.join(self.values[allowed])}}}"
        if len(barred) == 1:
            return f"{self.name} ≠ {barred[0]}"
        return f"{self.name} not in {{{', '.join(barred)}}}"


def numeric_columns(model: CoverModel) -> list[NumericColumn]:
    scales, lowest, highest = model.embedding.scales, model.summary.lowest, model.summary.highest
    ends = np.array([lowest, highest, lowest * np.nan])
    scaled = rescale(np.where(np.isfinite(ends), ends, np.nan), scales).T
    columns, missing = [], model.summary.has_missing_numbers
    for slot, (scale, low, high) in enumerate(zip(scales, lowest, highest, strict=True)):
        name = model.schema.names[model.schema.numeric[slot]]
        span = min(high - low, np.inf if (scale.origin, scale.unit) == (0, 1) else scale.unit)
        # An older file shows missing cells only by a fill outside the range.
        has_missing = low <= high and (
            not low <= scale.fill <= high if missing is None else missing[slot]
        )
        columns.append(NumericColumn(name, scale, span, has_missing, *scaled[slot]))
    return columns


def categorical_columns(model: CoverModel) -> list[CategoricalColumn]:
    schema, embedding, columns = model.schema, model.embedding, []
    for slot, (at, known) in enumerate(zip(schema.categorical, schema.categories, strict=True)):
        # The last two codes are those of an unseen and of a missing category.
        seen = np.array([True] * len(known) + [False, model.summary.has_missing[slot]])
        values = np.array([*known, "", NO_VALUE], dtype=object)[seen]
        book, features = embedding.codebooks[slot][seen], np.flatnonzero(embedding.sources == at)
        columns.append(CategoricalColumn(schema.names[at], seen, values, book, features))
    return columns
