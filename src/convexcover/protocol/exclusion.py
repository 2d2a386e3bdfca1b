"""What it means for a region to keep the negatives out."""

import math
from numbers import Real

import attrs

#: Depths that sum to ξ exactly, as they do on lattices, must not fail by rounding.
DEPTH_SLACK = 1e-9


def _as_number(value: float) -> float:
    if not isinstance(value, Real):
        raise TypeError(f"margin, xi and delta take numbers, not {value!r}.")
    return float(value)


@attrs.frozen(kw_only=True)
class Exclusion:
    """What it means for a region to exclude the negatives. By default, none lies in it.

    Attributes
    ----------
    margin
        Every negative lies farther than this from the region.
    xi
        The relative depths of the negatives inside sum to at most ξ. Where a region has no
        `relative_depth`, each negative inside costs 1.
    delta
        The share of the negatives that lie inside is below δ. With ``xi=inf`` the rule is
        relaxed by count alone.
    """

    margin: float = attrs.field(default=0.0, converter=_as_number)
    xi: float = attrs.field(default=0.0, converter=_as_number)
    delta: float | None = attrs.field(default=None, converter=attrs.converters.optional(_as_number))

    def __attrs_post_init__(self) -> None:
        if not 0 <= self.margin < math.inf:
            raise ValueError(f"margin must be finite and at least 0, not {self.margin}.")
        if not self.xi >= 0:
            raise ValueError(f"xi must be at least 0, not {self.xi}.")
        if self.delta is not None and not 0 < self.delta <= 1:
            raise ValueError(f"delta must be None or lie in (0, 1], not {self.delta}.")
        if self.delta is not None and self.is_hard:
            raise ValueError(
                "delta has no effect while xi=0 keeps every negative out: "
                "set xi > 0, or xi=inf to relax by count alone."
            )
        if self.margin > 0 and not self.is_hard:
            raise ValueError("margin keeps negatives away and xi > 0 lets them in: set only one.")

    @property
    def is_hard(self) -> bool:
        """Whether no negative at all may lie inside."""
        return self.xi == 0

    @property
    def is_hereditary(self) -> bool:
        """Whether the rule holds for every part of a region that keeps it."""
        return self.xi in (0, math.inf)

    @property
    def depth_budget(self) -> float:
        """The greatest sum of relative depths that keeps the rule."""
        return self.xi + DEPTH_SLACK

    def most_inside(self, n_negatives: int) -> int:
        """Return how many of `n_negatives` may lie inside."""
        if self.is_hard:
            return 0
        if self.delta is None:
            return n_negatives
        # Rounded first, because 0.07 * 100 is not 7.
        return max(0, math.ceil(round(self.delta * n_negatives, 9)) - 1)
