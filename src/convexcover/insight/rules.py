"""Each region as a list of conditions, with the rows that those cover."""

from functools import cached_property

import attrs
import numpy as np

from convexcover.engine.geometry import BLUR, support_of
from convexcover.insight.attribution import centres
from convexcover.insight.vocabulary import ColumnWords
from convexcover.model.cover_model import CoverModel
from convexcover.model.decisions import DecisionList
from convexcover.model.short_rules import closed_boxes, short_bounds
from convexcover.protocol import Describable, FloatArray, Region, traits_of


@attrs.frozen(eq=False, slots=False)
class Rules:
    """Asks the regions to describe themselves.

    Attributes
    ----------
    shorten : bool
        Whether boxes keep only the bounds that the other classes need.
    """

    model: CoverModel
    words: ColumnWords
    shorten: bool

    def conditions(self, index: int) -> list[str]:
        rule = self.model.rule
        sets = rule.value_sets if isinstance(rule, DecisionList) else []
        if rule.covers_everything(index):
            return []
        pairs = zip(self.words.categorical, sets, strict=False)
        memberships = [column.condition(allowed[index, column.seen]) for column, allowed in pairs]
        geometry = [] if self.is_shapeless(index) else self._geometry(index)
        return [*filter(None, memberships), *geometry]

    def support_and_precision(self, index: int) -> tuple[float, float]:
        """Count the training rows that meet the printed rule, and the share of its class."""
        if (counts := self.model.summary.counts) is None:
            return np.nan, np.nan
        covered, correct = counts[index, int(self.is_short(index))].tolist()
        return covered, correct / covered if covered else np.nan

    def n_left_out(self, index: int) -> int:
        """Count the columns whose bounds a short rule does not show."""
        if self._boxes is None or not self.is_short(index):
            return 0
        negated_lower, upper = self._boxes[index]
        return len(self.words.bounds(-negated_lower, upper)) - len(self._geometry(index))

    def is_shapeless(self, index: int) -> bool:
        """Whether this is a rule of a list in which the region plays no part."""
        rule, has_numbers = self.model.rule, len(self.model.embedding.scales) > 0
        return rule.covers_everything(index) or (isinstance(rule, DecisionList) and not has_numbers)

    def is_short(self, index: int) -> bool:
        return self._boxes is not None and index in self.model.summary.shortened

    def _geometry(self, index: int) -> list[str]:
        if self._boxes is not None and self.is_short(index):
            return self.words.bounds(*short_bounds(self._boxes, self.model.labels, index))
        if isinstance(region := self.model.regions[index], Describable):
            unmixes = self._unmixes and not hasattr(region, "box_bounds")
            return list(region.describe(_Unmixed(self.words, region) if unmixes else self.words))
        return [f"around {self.words.point(centres(self.model, np.array([index]))[0])}"]

    @cached_property
    def _boxes(self) -> FloatArray | None:
        return closed_boxes(self.model.regions) if self.shorten else None

    @cached_property
    def _unmixes(self) -> bool:
        """Whether the metric mixes the columns, and a region's extent along them can be found."""
        metric = self.model.embedding.metric
        if not (metric and metric.mixes and has_extent(self.model)):
            return False
        return bool(np.linalg.matrix_rank(metric.weights) == len(metric.kept))


def has_extent(model: CoverModel) -> bool:
    """Whether `extent` works for the model's regions."""
    is_supported = all(hasattr(region, "support") for region in model.regions)
    return is_supported or traits_of(model.representation).euclidean


def extent(model: CoverModel, region: Region, directions: FloatArray) -> FloatArray:
    """Return the greatest direction · x over one of the model's regions, (k, d) -> (k,)."""
    middle = model.embedding.through_metric(model.summary.middle[None])[0]
    return support_of(region, directions, middle, 4 * model.summary.radius)


@attrs.frozen
class _Unmixed:
    """A vocabulary that gives a region's extent along the columns, in place of the mixed axes.

    A region that is no box states bounds only as its extent.
    """

    words: ColumnWords
    region: Region

    def point(self, x: FloatArray) -> str:
        return self.words.point(x)

    def linear(self, coefficients: FloatArray, constant: float, *, by_size: bool = False) -> str:
        return self.words.linear(coefficients, constant, by_size=by_size)

    def bounds(self, lower: FloatArray, upper: FloatArray) -> list[str]:
        normals, model = np.ascontiguousarray(self.words.unmixing.T), self.words.model
        ends = [sign * extent(model, self.region, sign * normals) for sign in (-1, 1)]
        return self.words.feature_bounds(np.array(ends), BLUR)
