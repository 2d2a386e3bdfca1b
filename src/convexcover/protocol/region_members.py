"""The optional members of a region."""

from typing import Any, Protocol, runtime_checkable

from convexcover.protocol.required import FloatArray


@runtime_checkable
class HasRelativeDepth(Protocol):
    """Prices negatives under ξ, and breaks ties between classes."""

    def relative_depth(self, X: FloatArray) -> FloatArray:
        """Measure each row within the region's affine hull, (n, d) -> (n,).

        It is 1 at the centre, and 0 on the boundary, outside, and in a region of one point.
        """
        ...


class HasOutsideDistance(Protocol):
    """The fast path for a region whose depth costs more than its distance from outside."""

    def outside_distance(self, X: FloatArray, looseness: float = 0.0) -> FloatArray:
        """Return the directed distance of each row, but 0 inside, (n, d) -> (n,).

        The true value may be less than the one returned, by the share `looseness` of it.
        """
        ...


@runtime_checkable
class HasProjection(Protocol):
    """Says which columns set a point apart from the region."""

    def project(self, X: FloatArray) -> FloatArray:
        """Return the Euclidean nearest point of the region to each row, (n, d) -> (n, d)."""
        ...


@runtime_checkable
class HasSupport(Protocol):
    """Gives the range of any linear function over the region."""

    def support(self, directions: FloatArray) -> FloatArray:
        """Return the greatest direction · x over the region, (k, d) -> (k,).

        It is +inf where the region is unbounded. A direction may have any length.
        """
        ...


@runtime_checkable
class HasConstraints(Protocol):
    """Lets the region constrain an optimisation."""

    def constraints(self, x: Any) -> list[Any]:
        """Return convex cvxpy constraints that can be met just when `x` lies in the region.

        `x` is an affine expression of shape (d,). Each call may bring new variables of its own.
        """
        ...


@runtime_checkable
class HasFormula(Protocol):
    """Lets `export` print the region as Python and as SQL."""

    def formula(self, x: Any) -> Any:
        """Return the directed distance of one point, (d,) -> a number, in closed form.

        `x` may be a symbol, which records what is done to it. It takes + - * /, comparisons,
        indexing, `@`, its methods `sum`, `max`, `min` and `clip`, and numpy's `abs`, `square`,
        `sqrt`, `maximum`, `minimum` and `where`.
        """
        ...


@runtime_checkable
class HasDepthFormula(Protocol):
    """Goes with `formula` in a region that has a `relative_depth`, since that breaks ties."""

    def depth_formula(self, x: Any, distance: Any) -> Any:
        """Return the relative depth of one point, given its directed distance, in closed form."""
        ...


class IsBox(Protocol):
    """For a region that is nothing but bounds. A printed rule then keeps only those that matter."""

    @property
    def box_bounds(self) -> tuple[FloatArray, FloatArray]:
        """The lower and upper bounds, such that the region is {x : lower ≤ x ≤ upper}."""
        ...


class HasVolume(Protocol):
    """Shown when a model is described."""

    @property
    def volume(self) -> float | None:
        """The d-dimensional volume: 0 if the region is flat, None if it is too costly to know."""
        ...


class HasDiameter(Protocol):
    """Shown when a model is described."""

    @property
    def diameter(self) -> float:
        """The greatest Euclidean distance between two points of the region."""
        ...


class Vocabulary(Protocol):
    """Puts geometry into the user's column names and units."""

    def point(self, x: FloatArray) -> str:
        """Name a point."""
        ...

    def bounds(self, lower: FloatArray, upper: FloatArray) -> list[str]:
        """State lower <= x <= upper, leaving out the bounds that don't matter."""
        ...

    def linear(self, coefficients: FloatArray, constant: float, *, by_size: bool = False) -> str:
        """Write coefficients · x + constant, with `by_size` the largest terms first."""
        ...


@runtime_checkable
class Describable(Protocol):
    """Lets a model print the region as a rule."""

    def describe(self, words: Vocabulary) -> list[str]:
        """Return conditions, one a line, that together say what lies in the region."""
        ...
