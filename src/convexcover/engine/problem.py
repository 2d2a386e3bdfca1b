"""One class against the rest, and the test of the exclusion from the three methods alone."""

import attrs
import numpy as np

from convexcover.engine.measuring import rough_distance
from convexcover.protocol import (
    Exclusion,
    FloatArray,
    IndexArray,
    Region,
    Representation,
    Traits,
    traits_of,
)
from convexcover.toolkit import tolerance


@attrs.frozen(eq=False)
class Subclass:
    """Positives whose region excludes the negatives.

    Attributes
    ----------
    members : ndarray of int
        Indices into the positives, in ascending order.
    defining : ndarray of int
        The members that the region is made from: all of them, unless it was thinned.
    label : int
        Its class, where several are covered.
    gain : float
        The weight that it adds in a set cover. That of a class's first subclass stays infinite.
    """

    members: IndexArray
    #: A region can be costly, so it waits until the subclass is sure to be kept.
    _region: Region | None = None
    defining: IndexArray = attrs.field(
        default=attrs.Factory(lambda self: self.members, takes_self=True)
    )
    label: int = 0
    gain: float = np.inf

    @property
    def region(self) -> Region:
        """``enclose(positives[defining])``, or what the shape's `separate` makes of them."""
        if self._region is None:
            raise AttributeError("This subclass has no region until `Problem.finish` gives it one.")
        return self._region

    @property
    def has_region(self) -> bool:
        return self._region is not None


@attrs.frozen(eq=False)
class Problem:
    """Positives to cover with regions that exclude the negatives."""

    positives: FloatArray
    negatives: FloatArray
    representation: Representation
    exclusion: Exclusion

    @property
    def traits(self) -> Traits:
        return traits_of(self.representation)

    def enclose(self, members: IndexArray) -> Region:
        """Return the region of `members`, which are in ascending order."""
        return self.representation.enclose(self.positives.take(members, axis=0))

    def finish(self, subclass: Subclass) -> Subclass:
        """Give `subclass` its final region."""
        if separate := getattr(self.representation, "separate", None):
            region = separate(self.positives[subclass.defining], self.negatives, self.exclusion)
        elif subclass.has_region:
            return subclass
        else:
            region = self.enclose(subclass.defining)
        return attrs.evolve(subclass, region=region)

    def feasible_region(self, members: IndexArray) -> Region | None:
        """Return the region of `members` if it keeps the exclusion."""
        region = self.enclose(members)
        return region if self.excludes(region, tolerance(self.positives[members])) else None

    def excludes(self, region: Region, within: float) -> bool:
        """Say whether `region` keeps the exclusion, with `within` as the tolerance."""
        if len(self.negatives) == 0:
            return True
        distances = rough_distance(region, self.negatives)
        return not self.is_broken_by(self.negatives, distances, region, within)

    def is_broken_by(
        self, negatives: FloatArray, distances: FloatArray, region: Region, within: float
    ) -> bool:
        """Say whether these of the negatives, at these distances, break the exclusion."""
        reach = self.exclusion.margin + within
        if self.exclusion.is_hard:
            return bool(distances[distances.argmin()] <= reach)  # `min` is slow on a few rows
        inside = distances <= reach
        count = int(np.count_nonzero(inside))
        if count > self.exclusion.most_inside(len(self.negatives)):
            return True
        if count and hasattr(region, "relative_depth"):
            depths = region.relative_depth(negatives[inside])
            return not float(np.sum(depths)) <= self.exclusion.depth_budget
        return count > self.exclusion.depth_budget
