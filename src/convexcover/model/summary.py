"""What a model remembers of its training rows, so that it can explain itself without them."""

import attrs
import numpy as np

from convexcover.features.embedding import Embedding
from convexcover.features.invariants import are_finite, are_indices, has_shape, require
from convexcover.model.novelty import Novelty
from convexcover.protocol import BoolArray, FloatArray, IndexArray


@attrs.frozen(eq=False, kw_only=True)
class Summary:
    """A few statistics of the training rows.

    Attributes
    ----------
    class_rows, class_sampled : ndarray of shape (n_classes,)
        The rows of each class, and those that the regions were grown from.
    lowest, highest : ndarray of shape (n_numeric,)
        The range of each numeric column.
    deviations : ndarray of shape (n_numeric,), or None
        Their standard deviations. A file of format 1 has none.
    has_missing : ndarray of shape (n_categorical,)
    has_missing_numbers : ndarray of shape (n_numeric,), or None
        An older file has none.
    middle : ndarray of shape (n_features,)
        The median of each feature.
    radius : float
        How far from the middle a typical point lies.
    centred : ndarray of int
        The largest regions, but none so small that its mean would give its rows away.
    centres : ndarray of shape (len(centred), d)
        The mean of their members.
    gains : ndarray of shape (n_regions,)
        How many rows of its class each region adds, in a greedy set cover.
    shortened : ndarray of int
        The boxes whose printed rules keep only the bounds that matter.
    counts : ndarray of shape (n_regions, 2, 2), or None
        For each region, and then for its short rule: how many training rows it covers, and how
        many of those are of its class. A file of format 1 has none.
    estimated : ndarray of int
        The regions whose counts come from a sample, since measuring every row would be slow.
    n_exposed : int
        How many training rows can be read from the regions' stored numbers.
    """

    class_rows: IndexArray
    class_sampled: IndexArray
    lowest: FloatArray
    highest: FloatArray
    deviations: FloatArray | None = None
    has_missing: BoolArray
    has_missing_numbers: BoolArray | None = None
    middle: FloatArray
    radius: float
    centred: IndexArray
    centres: FloatArray
    gains: IndexArray
    shortened: IndexArray
    counts: IndexArray | None
    estimated: IndexArray
    is_thinned: bool
    n_exposed: int
    novelty: Novelty

    def check(self, embedding: Embedding, n_classes: int, n_regions: int) -> None:
        """Raise ValueError unless this summarises a model of these sizes."""
        schema, d = embedding.schema, embedding.dimension
        require(
            all(are_indices(n, np.inf, n_classes) for n in (self.class_rows, self.class_sampled))
            and all(has_shape(end, "f", len(schema.numeric)) for end in (self.lowest, self.highest))
            and (self.deviations is None or are_finite(self.deviations, len(schema.numeric)))
            and has_shape(self.has_missing, "b", len(schema.categorical))
            and (
                self.has_missing_numbers is None
                or has_shape(self.has_missing_numbers, "b", len(schema.numeric))
            )
            and are_finite(self.middle, len(embedding.sources))
            and 0 <= self.radius < np.inf
            and all(
                are_indices(a, n_regions) for a in (self.centred, self.shortened, self.estimated)
            )
            and are_finite(self.centres, len(self.centred), d)
            and are_indices(self.gains, np.inf, n_regions)
            and (self.counts is None or has_shape(self.counts, "i", n_regions, 2, 2)),
            "the summary",
        )
        if self.novelty.prototypes is not None:
            self.novelty.prototypes.check(embedding)
