"""Each region as a list of conditions."""

from functools import cached_property
from typing import TYPE_CHECKING

import attrs
import numpy as np

from convexcover.estimators.insight import lists
from convexcover.estimators.insight.extent import BLUR, reaches
from convexcover.estimators.insight.vocabulary import ColumnWords
from convexcover.protocol import BoolArray, Describable, FloatArray, Region, traits_of

if TYPE_CHECKING:
    from convexcover.estimators.base import RegionClassifier


@attrs.frozen(eq=False, slots=False)
class Rules:
    """Asks the regions to describe themselves.

    Attributes
    ----------
    shorten : bool
        Whether regions that are nothing but bounds keep only those that the other classes need.
    """

    model: "RegionClassifier"
    words: ColumnWords
    shorten: bool

    def conditions(self, index: int) -> list[str]:
        if lists.catch_all(self.model)[index]:
            return []
        sets = enumerate(lists.value_sets(self.model))
        memberships = [self.words.membership(slot, allowed[index]) for slot, allowed in sets]
        geometry = [] if self.is_shapeless(index) else self._geometry(index)
        return [*filter(None, memberships), *geometry]

    def n_left_out(self, index: int) -> int:
        """Count the columns whose bounds a short rule does not show."""
        if not self.are_short:
            return 0
        negated_lower, upper = self._limits[index]
        return len(self.words.bounds(-negated_lower, upper)) - len(self._geometry(index))

    def is_shapeless(self, index: int) -> bool:
        """Whether this is a rule of a list in which the region plays no part."""
        has_numbers = len(self.model.embedding_.scales) > 0
        return lists.is_list(self.model) and (lists.catch_all(self.model)[index] or not has_numbers)

    @property
    def are_short(self) -> bool:
        # In a list, a looser rule would take rows from the default.
        return self.shorten and not lists.is_list(self.model) and len(self._limits) > 0

    def _geometry(self, index: int) -> list[str]:
        model, summary = self.model, self.model.summary_
        if self.are_short:
            labels, own = model.region_labels_, self._limits[index]
            needed = needed_bounds(own, self._limits[labels != labels[index]])
            # A column that has one value throughout reads best as an equality.
            needed |= needed.any(axis=0) & (-own[0] == own[1])
            negated_lower, upper = np.where(needed, own, np.inf)
            return self.words.bounds(-negated_lower, upper)
        if isinstance(region := model.regions_[index], Describable):
            words = _Unmixed(self.words, region) if self._unmixes else self.words
            return list(region.describe(words))
        if index not in summary.centred:
            return ["(the shape gives no description)"]
        centre, metric = summary.centres[summary.centred == index], model.embedding_.metric
        return [f"around {self.words.point((metric.apply(centre) if metric else centre)[0])}"]

    @cached_property
    def _unmixes(self) -> bool:
        """Whether the metric mixes the columns, and a region's extent along them can be found."""
        metric = self.model.embedding_.metric
        if not (metric and metric.mixes and traits_of(self.model.representation_).euclidean):
            return False
        return bool(np.linalg.matrix_rank(metric.weights) == len(metric.kept))

    @cached_property
    def _limits(self) -> FloatArray:
        """(−lower, upper) of each region, (n_regions, 2, d). Empty unless all are only bounds."""
        listener = _Listener()
        for region in self.model.regions_:
            if not isinstance(region, Describable) or region.describe(listener) != [_BOUNDS]:
                return np.empty(0)
        return np.array(listener.heard)


def needed_bounds(own: FloatArray, rivals: FloatArray) -> BoolArray:
    """Choose few of a box's bounds, such that they admit no more of any rival box than all do.

    Boxes are given as (−lower, upper), so that every bound is an upper one.
    """
    shuts_out = (own < -rivals[:, ::-1]).reshape(len(rivals), own.size)
    apart = shuts_out.any(axis=1)
    needed = (own < rivals[~apart]).any(axis=0).ravel()
    left = shuts_out[~shuts_out[:, needed].any(axis=1) & apart]
    # Of bounds that shut out equally many, take the one that leaves the most room.
    room = (-rivals[:, ::-1] - own).clip(min=0).sum(axis=0).ravel()
    while len(left):
        best = np.lexsort((room, left.sum(axis=0)))[-1]
        needed[best], left = True, left[~left[:, best]]
    return needed.reshape(own.shape)


@attrs.frozen
class _Unmixed:
    """A vocabulary that gives a region's extent along the columns, in place of the mixed axes.

    Only isotropic shapes get mixed axes, so their bounds are never more than an extent.
    """

    words: ColumnWords
    region: Region

    def point(self, x: FloatArray) -> str:
        return self.words.point(x)

    def linear(self, coefficients: FloatArray, constant: float) -> str:
        return self.words.linear(coefficients, constant)

    def bounds(self, lower: FloatArray, upper: FloatArray) -> list[str]:
        normals, summary = self.words.unmixing.T, self.words.summary
        ends = [sign * reaches(self.region, sign * normals, summary) for sign in (-1, 1)]
        return self.words.feature_bounds(np.array(ends), BLUR)


_BOUNDS = "bounds"


@attrs.frozen
class _Listener:
    """A vocabulary that notes the bounds that it is asked to state."""

    heard: list[FloatArray] = attrs.field(factory=list)

    def point(self, x: FloatArray) -> str:
        return ""

    def linear(self, coefficients: FloatArray, constant: float) -> str:
        return ""

    def bounds(self, lower: FloatArray, upper: FloatArray) -> list[str]:
        self.heard.append(np.array([np.negative(lower), upper]))
        return [_BOUNDS]
