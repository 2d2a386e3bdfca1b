"""The optional members of a representation that speed up what the engine could do alone."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

from convexcover.protocol.exclusion import Exclusion
from convexcover.protocol.required import BoolArray, FloatArray, IndexArray


class Grower(Protocol):
    """Grows subclasses one at a time, from warm state. It serves one thread.

    A set Z keeps a hard exclusion when every negative lies farther than margin + τ(Z) from R(Z).
    Under ξ and δ, the negatives within τ(Z) are the ones inside.
    """

    def start(self, seed: int) -> bool:
        """Forget the last subclass, begin with positive `seed`, and say if it keeps the rule."""
        ...

    def offer(self, candidates: IndexArray, patience: int) -> BoolArray:
        """Accept, in order, each candidate that keeps the exclusion, and return the verdicts.

        Stop after `patience` refusals in a row within this call. The candidates not reached
        count as refused.
        """
        ...


@runtime_checkable
class Growable(Protocol):
    """The fast path for "incremental" and "nearest"."""

    def grower(
        self, positives: FloatArray, negatives: FloatArray, exclusion: Exclusion
    ) -> Grower | None:
        """Return a grower, or None to leave this exclusion to the generic loop.

        There may be no negatives.
        """
        ...


@runtime_checkable
class Enumerable(Protocol):
    """The fast path for "exact"."""

    def feasible_sets(
        self, positives: FloatArray, negatives: FloatArray, exclusion: Exclusion
    ) -> BoolArray | None:
        """Mark, in one row for each support V that keeps the exclusion, the positives in R(V).

        Rows that are subsets of others may be left out. None leaves it to the generic search.
        """
        ...


class Locator(Protocol):
    """Finds the nearest of a fixed list of regions. It is safe to share between threads.

    It may also have ``distances(X)``, (n, d) -> (n, n_regions), which measures them all at once.
    """

    def nearest_group(self, X: FloatArray, groups: IndexArray, slack: float) -> IndexArray:
        """Return, for each row, the entry of `groups` that belongs to its nearest region.

        Answer only where every region of another group is farther by more than `slack`. Give -1
        elsewhere, and wherever unsure: the engine then measures every distance and breaks ties.
        """
        ...


@runtime_checkable
class Locatable(Protocol):
    """The fast path for prediction."""

    def locator(self, regions: Sequence[Any]) -> Locator:
        """Prepare to search `regions`, which this representation made."""
        ...
