"""The optional members of a representation that store and shape its regions."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from numpy.typing import NDArray

from convexcover.protocol.exclusion import Exclusion
from convexcover.protocol.required import FloatArray, IndexArray, Region, Representation


@runtime_checkable
class Storable(Protocol):
    """Saves a region as its own numbers. Without this, a model keeps Z and encloses it again."""

    def to_arrays(self, region: Any) -> Mapping[str, NDArray[Any]]:
        """Return the numeric arrays that define `region`."""
        ...

    def from_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Region:
        """Rebuild the region, which gives exactly the same distances."""
        ...


@runtime_checkable
class Separable(Protocol):
    """Lets the negatives shape the final regions. Growth still works on `enclose`."""

    def separate(self, Z: FloatArray, negatives: FloatArray, exclusion: Exclusion) -> Region:
        """Return a region that holds Z, and that keeps the exclusion if R(Z) does.

        It may be unbounded. There may be no negatives.
        """
        ...


@runtime_checkable
class Refinable(Protocol):
    """Lets a classifier trade the exact exclusion for a better nearest-region rule."""

    def refine(
        self,
        regions: Sequence[Any],
        labels: IndexArray,
        X: FloatArray,
        y: IndexArray,
        weights: FloatArray,
    ) -> Sequence[Region]:
        """Move all the `regions` together, and return one for each, in the same order.

        `labels` holds each region's class index, and `y` that of each row of `X`. A weight counts
        as so many rows. The aim is a lower loss of the nearest-region rule, and the shape chooses
        the loss and any penalty. To drop a region, return another of its class in its place.
        """
        ...


@runtime_checkable
class Tunable(Protocol):
    """Lets the tuned classifier choose the options of `separate` and `refine`."""

    def variants(self) -> Sequence[Representation]:
        """Return this shape with an option moved one step, for each step that is worth a try.

        The search goes on from any variant that validates better. All grow the same subclasses.
        """
        ...
