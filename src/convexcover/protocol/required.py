"""What every shape has: a representation, its regions, and perhaps some promises."""

from collections.abc import Callable
from typing import Protocol

import attrs
import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IndexArray = NDArray[np.intp]
BoolArray = NDArray[np.bool_]

EXTENT_SHARE = 1e-9
ROUNDING_SHARE = 32 * 2.0**-52


class Region(Protocol):
    """One closed convex set. It is immutable, and safe to share between threads."""

    def directed_distance(self, X: FloatArray) -> FloatArray:
        """Measure each row of `X`, (n, d) -> (n,): finite, > 0 outside and <= 0 inside."""
        ...

    def contains(self, X: FloatArray) -> BoolArray:
        """Say which rows of `X` lie in the region, (n, d) -> (n,)."""
        return self.directed_distance(X) <= 0


class Representation(Protocol):
    """A kind of convex set: a frozen value that holds its options, and may have `traits`."""

    @property
    def name(self) -> str:
        """The name under which users ask for it."""
        ...

    def enclose(self, Z: FloatArray) -> Region:
        """Return R(Z) for any (m, d) with m, d >= 1: one point, repeated and flat sets too."""
        ...


@attrs.frozen(kw_only=True)
class Traits:
    """A representation's promises. Each switches on a shortcut, and the law that checks it.

    Attributes
    ----------
    monotonic
        U ⊂ V implies R(U) ⊂ R(V).
    stable
        Adding points of R(Z) to Z leaves R(Z) as it is, so such points need no solve.
    euclidean
        Outside the region, the directed distance is the Euclidean distance to it.
    lipschitz
        The directed distance changes by no more than the point moves, inside the region too.
    isotropic
        Rotating Z rotates R(Z), so a classifier may learn a metric that mixes the columns.
    refines_points
        `refine` does as well from the regions of a few single points as from a cover, so the
        tuned classifier need not grow one.
    support_size
        Maps d to a size such that some V ⊂ Z within that size has R(V) = R(Z).
    accuracy
        How near an iterative solver comes to the true region, as a share of the extent of Z.
        It widens comparisons between regions, never inclusion or exclusion.
    """

    monotonic: bool = False
    stable: bool = False
    euclidean: bool = False
    lipschitz: bool = False
    isotropic: bool = False
    refines_points: bool = False
    support_size: Callable[[int], int] | None = None
    accuracy: float = attrs.field(default=0.0, validator=attrs.validators.ge(0))


_NO_PROMISES = Traits()


def traits_of(representation: Representation) -> Traits:
    """Return what `representation` promises, which by default is nothing."""
    return getattr(representation, "traits", _NO_PROMISES)
