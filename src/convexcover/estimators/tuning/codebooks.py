"""Coordinates for columns with too many categories to give each an axis."""

from collections.abc import Iterator

import numpy as np

from convexcover.estimators.embedding import one_hot
from convexcover.estimators.tuning.rows import Rows
from convexcover.protocol import FloatArray, IndexArray

MOST_AXES = 32


def learn_codebooks(rows: Rows) -> Iterator[FloatArray]:
    """Make one-hot codebooks, but place the categories of a wide column by their classes."""
    n_classes = rows.labels.max() + 1
    return (
        one_hot(codes, len(categories))
        if len(categories) <= max(MOST_AXES, n_classes)
        else _class_profiles(codes, len(categories) + 2, rows.labels)
        for codes, categories in zip(rows.table.codes.T, rows.schema.categories, strict=True)
    )


def _class_profiles(codes: IndexArray, n_codes: int, labels: IndexArray) -> FloatArray:
    """Return how far each category's class shares depart from those of all the rows.

    A category of a few rows would give away their own labels. So the shares shrink by as much as
    the column's χ² says is chance, and those of an irrelevant column shrink to nothing.
    """
    counts = np.zeros((n_codes, labels.max() + 1))
    np.add.at(counts, (codes, labels), 1)
    sizes = counts.sum(axis=1, keepdims=True)
    expected = sizes * counts.sum(axis=0) / len(labels)
    seen = expected > 0
    chi_squared = (np.square(counts - expected)[seen] / expected[seen]).sum()
    freedom = max(1, (seen.any(axis=1).sum() - 1) * (seen.any(axis=0).sum() - 1))
    surplus = (chi_squared - np.sqrt(2 * freedom)) / freedom - 1
    # The correlation between the labels of two rows of one category.
    correlation = np.clip(surplus / max(len(labels) / np.count_nonzero(sizes) - 1, 1), 0, 0.99)
    return (counts - expected) * correlation / (1 + (sizes - 1) * correlation)
