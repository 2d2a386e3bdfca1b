"""Preparing a table for a classifier that takes only numbers."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from convexcover.features.codebooks import HOT
from convexcover.features.embedding import Embedding
from convexcover.features.frames import as_columns
from convexcover.features.labels import encode_labels
from convexcover.features.scaling import DEVIATIONS
from convexcover.features.schema import Schema
from convexcover.protocol import FloatArray

#: Outliers are cut at this many standard deviations, so that they cannot stall a solver.
FARTHEST = 100.0


class Standardiser(TransformerMixin, BaseEstimator):
    """Fill cells as the shapes do, standardise numbers, and give each category a 0/1 column."""

    def __init__(self, categorical: Iterable[Hashable] | None = None) -> None:
        self.categorical = categorical

    def fit(self, X: Any, y: Any) -> Self:
        columns = as_columns(X)
        schema = Schema.learn(columns, self.categorical)
        labels = encode_labels(y, len(columns))[1]
        self.embedding_ = Embedding.learn(schema, schema.read(columns), labels, "standard")
        return self

    def transform(self, X: Any) -> FloatArray:
        schema = self.embedding_.schema
        features = self.embedding_.features(schema.read(as_columns(X)))
        is_numeric = np.arange(features.shape[1]) < len(schema.numeric)
        return (features * np.where(is_numeric, DEVIATIONS, 1 / HOT)).clip(-FARTHEST, FARTHEST)
