"""Each region as a list of conditions."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from convexcover.estimators.insight.vocabulary import ColumnWords
from convexcover.protocol import BoolArray, Describable, FloatArray, IndexArray, Region


@attrs.frozen(eq=False, slots=False)
class Rules:
    """Asks the regions to describe themselves.

    Attributes
    ----------
    shorten : bool
        Whether regions that are nothing but bounds keep only those that the other classes need.
    """

    regions: Sequence[Region]
    labels: IndexArray
    words: ColumnWords
    shorten: bool

    def conditions(self, index: int) -> list[str]:
        if self.are_short:
            rivals = self._limits[self.labels != self.labels[index]]
            own = self._limits[index]
            loosened = np.where(needed_bounds(own, rivals), own, np.inf)
            # A column that has one value throughout reads best as an equality.
            loosened = np.where((-own[0] == own[1]) & (loosened < np.inf).any(0), own, loosened)
            return self.words.bounds(-loosened[0], loosened[1])
        if isinstance(region := self.regions[index], Describable):
            return list(region.describe(self.words))
        summary = self.words.summary
        if index not in summary.centred:
            return ["(the shape gives no description)"]
        centre, metric = summary.centres[summary.centred == index], self.words.embedding.metric
        return [f"around {self.words.point((metric.apply(centre) if metric else centre)[0])}"]

    @property
    def are_short(self) -> bool:
        return self.shorten and len(self._limits) > 0

    @cached_property
    def _limits(self) -> FloatArray:
        """(−lower, upper) of each region, (n_regions, 2, d). Empty unless all are only bounds."""
        listener = _Listener()
        for region in self.regions:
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
