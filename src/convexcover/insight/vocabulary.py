"""Geometry in the user's column names and units."""

from functools import cached_property

import numpy as np

from convexcover.features.metric import Metric
from convexcover.insight.columns import categorical_columns, numeric_columns
from convexcover.insight.figures import NOISE, interval, signed_sum
from convexcover.model.cover_model import CoverModel
from convexcover.protocol import FloatArray


class ColumnWords:
    """The `Vocabulary` of one model: it undoes the metric, and lets each column state its part.

    Attributes
    ----------
    jargon : set of str
        Gathers which of "scaled" and "axis" were used, since those need explaining.
    """

    def __init__(self, model: CoverModel) -> None:
        self.model = model
        self.numeric, self.categorical = numeric_columns(model), categorical_columns(model)
        self.jargon: set[str] = set()
        self._width = width = len(model.embedding.sources)
        self._metric = model.embedding.metric or Metric(np.arange(width), np.ones(width))

    def point(self, x: FloatArray) -> str:
        features, schema, kept = self._features_at(x), self.model.schema, self._metric.kept
        said = {
            at: f"{column.name} = {column.value(value)}"
            for at, column, value in zip(schema.numeric, self.numeric, features, strict=False)
        }
        for at, column in zip(schema.categorical, self.categorical, strict=True):
            errors = abs(column.book - features[column.features]) @ np.isin(column.features, kept)
            sign = "=" if errors.min() <= NOISE else "≈"
            said[at] = f"{column.name} {sign} {column.values[errors.argmin()]}"
        return f"({', '.join(said[at] for at in np.unique(self.model.embedding.sources[kept]))})"

    def bounds(self, lower: FloatArray, upper: FloatArray) -> list[str]:
        """State the bounds that some training value breaks, the tightest first."""
        if self._metric.mixes:
            self.jargon.add("axis")
            spans = np.abs([lower, upper]).max(axis=0)
            limits = enumerate(zip(lower, upper, spans, strict=True), 1)
            return [interval(f"axis {number}", *each) for number, each in limits]
        return self.feature_bounds(np.sort(np.array([lower, upper]) / self._metric.weights, axis=0))

    def feature_bounds(self, ends: FloatArray, noise: float = NOISE) -> list[str]:
        """State the lower and upper `ends` of the features that the metric keeps, (2, n_kept)."""
        low, high = limits = np.full((2, self._width), [[-np.inf], [np.inf]])
        limits[:, self._metric.kept] = ends
        found = [each.condition(low[at], high[at], noise) for at, each in enumerate(self.numeric)]
        for column in self.categorical:
            book, own = column.book, column.features
            within = ((book >= low[own] - noise) & (book <= high[own] + noise)).all(axis=1)
            found.append((within.mean(), column.condition(within)))
        return [text for _, text in sorted(found, key=lambda each: each[0]) if text]

    def linear(self, coefficients: FloatArray, constant: float, *, by_size: bool = False) -> str:
        """A term's size is how far it moves the sum over the data."""
        metric, slopes, weights = self._metric, np.zeros(self._width), self._metric.weights
        slopes[metric.kept] = weights @ coefficients if metric.mixes else weights * coefficients
        slopes, terms, constants = _without_noise(slopes), [], [constant]
        for slot in np.flatnonzero(slopes[: len(self.numeric)]).tolist():
            slope, scale = slopes[slot], self.numeric[slot].scale
            if scale.is_linear:
                text, zero = self.numeric[slot].centred()
                terms.append((abs(slope), slope / scale.unit, text))
                constants.append(slope * (zero - scale.origin) / scale.unit)
            else:
                self.jargon.add("scaled")
                terms.append((abs(slope), slope, f"scaled({self.numeric[slot].name})"))
        for column in self.categorical:
            texts = [f"[{column.name} = {value}]" for value in column.values]
            factors = column.book @ slopes[column.features]
            terms += zip(np.abs(factors), factors, texts, strict=True)
        total = _without_noise(np.array([*constants, sum(constants)]))[-1]
        if by_size:
            terms.sort(key=lambda term: -round(term[0] / np.abs(slopes).max(initial=1e-300), 6))
        return signed_sum([*(term[1:] for term in terms), (total, "")])

    @cached_property
    def unmixing(self) -> FloatArray:
        """The map from points back to the features that the metric mixes."""
        return np.linalg.pinv(self._metric.weights).astype(np.float64)

    def _features_at(self, x: FloatArray) -> FloatArray:
        """Return features that map to `x`: of many, those nearest the middle of the data."""
        metric, features = self._metric, self.model.summary.middle.copy()
        if metric.mixes:
            features[metric.kept] += (x - metric.apply(features[None])[0]) @ self.unmixing
        else:
            features[metric.kept] = x / metric.weights
        return features


def _without_noise(values: FloatArray) -> FloatArray:
    """Zero the values that are only rounding, next to the largest."""
    return np.where(np.abs(values) > NOISE * np.abs(values).max(initial=0), values, 0.0)
