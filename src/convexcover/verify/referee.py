"""A second reading of the exclusion, apart from the engine's, that knows a close call."""

from collections.abc import Iterable

import attrs
import numpy as np

from convexcover.protocol import (
    Exclusion,
    FloatArray,
    HasRelativeDepth,
    Region,
    Representation,
    Traits,
    traits_of,
)
from convexcover.toolkit import tolerance
from convexcover.verify.law import Undecided
from convexcover.verify.survey import answers, distances, extent_of

#: A sum of depths this near to ξ could fall on either side.
DEPTH_DOUBT = 1e-6


@attrs.frozen(eq=False)
class Referee:
    """Judges sets of positives against the negatives."""

    shape: Representation
    positives: FloatArray
    negatives: FloatArray
    exclusion: Exclusion

    def breach(self, Z: FloatArray, region: Region) -> str | None:
        """Say how `region`, which is R(Z), breaks the exclusion, if it surely does."""
        return self._breach(region, tolerance(Z) / 2, self.exclusion.xi + DEPTH_DOUBT)

    def keeps(self, members: Iterable[int]) -> bool:
        """Say whether the region of `members` keeps the exclusion, unless the call is close."""
        Z = self.positives[sorted(members)]
        return self.decide(Z, self.shape.enclose(Z.copy()))

    def decide(self, Z: FloatArray, region: Region) -> bool:
        """Give the verdict on R(Z) that any right solver reaches, or raise Undecided."""
        tau, accuracy = tolerance(Z), traits_of(self.shape).accuracy
        doubt = tau / 2 + 2 * accuracy * extent_of(Z)
        depth_doubt = DEPTH_DOUBT + 4 * accuracy * len(self.negatives)
        if self._breach(region, tau + doubt, self.exclusion.xi - depth_doubt) is None:
            return True
        if self._breach(region, tau - doubt, self.exclusion.xi + depth_doubt) is not None:
            return False
        raise Undecided("every input had a decision too close to call")

    def expect_clear_members(self, Z: FloatArray, region: Region) -> None:
        """Raise Undecided if some positive may or may not count as inside R(Z)."""
        tau, found = tolerance(Z), distances(region, self.positives)
        doubt = 2 * traits_of(self.shape).accuracy * extent_of(Z)
        if ((tau / 2 < found) & (found <= 2 * tau + doubt)).any():
            raise Undecided("every input had a decision too close to call")

    def _breach(self, region: Region, within: float, budget: float) -> str | None:
        rule, n = self.exclusion, len(self.negatives)
        if n == 0:
            return None
        found = distances(region, self.negatives)
        (inside,) = np.nonzero(found <= rule.margin + within)
        if len(inside) == 0:
            return None
        if rule.xi == 0:
            where = f"within the margin of {rule.margin:g}" if rule.margin else "inside"
            return f"has negatives[{inside[0]}] {where}, at distance {found[inside[0]]:.3g}"
        if rule.delta is not None and len(inside) / n >= rule.delta:
            return f"holds {len(inside)} of {n} negatives, with delta={rule.delta:g}"
        cost = float(len(inside))
        if isinstance(region, HasRelativeDepth):
            cost = answers(region, "relative_depth", self.negatives[inside]).sum()
        return (
            f"holds negatives that cost {cost:.4g}, with xi={rule.xi:g}" if cost > budget else None
        )


@attrs.frozen(eq=False)
class GenericTwin:
    """The shape with no fast path. It ends the example as soon as a decision is too close."""

    referee: Referee
    #: Whether it also matters which positives lie inside, as it does to Algorithm 1.
    counts_members: bool = False

    @property
    def name(self) -> str:
        return self.referee.shape.name

    @property
    def traits(self) -> Traits:
        return traits_of(self.referee.shape)

    def enclose(self, Z: FloatArray) -> Region:
        region = self.referee.shape.enclose(Z.copy())
        if self.referee.decide(Z, region) and self.counts_members:
            self.referee.expect_clear_members(Z, region)
        return region
