"""The usual classifiers, prepared and tuned well enough to be worth beating."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, Self

import attrs
import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from convexcover.analysis.folds import TuningFolds
from convexcover.estimators.embedding import HOT, Embedding
from convexcover.estimators.scaling import DEVIATIONS
from convexcover.estimators.schema import Schema, as_columns
from convexcover.estimators.subclass import ClassWeight
from convexcover.protocol import FloatArray

#: Wild values are cut at this many standard deviations, so that they cannot stall a solver.
FARTHEST = 100.0


class Standardiser(TransformerMixin, BaseEstimator):
    """Fill gaps with the median, standardise numbers, and give each category a 0/1 column."""

    def __init__(self, categorical: Iterable[Hashable] | None = None) -> None:
        self.categorical = categorical

    def fit(self, X: Any, y: Any = None) -> Self:
        columns = as_columns(X)
        schema = Schema.learn(columns, self.categorical)
        self.embedding_ = Embedding.learn(schema, schema.read(columns), "standard")
        return self

    def transform(self, X: Any) -> FloatArray:
        schema = self.embedding_.schema
        features = self.embedding_.features(schema.read(as_columns(X)))
        is_numeric = np.arange(features.shape[1]) < len(schema.numeric)
        return (features * np.where(is_numeric, DEVIATIONS, 1 / HOT)).clip(-FARTHEST, FARTHEST)


@attrs.frozen(kw_only=True)
class Setting:
    """What all entries are told. `n_rows` is the size of the smallest training fold."""

    n_rows: int
    n_columns: int
    categorical: Iterable[Hashable] | None
    class_weight: ClassWeight
    seed: int

    @property
    def weights(self) -> Any:
        """`class_weight` for scikit-learn, which may look the label "7" up as the number 7.

        Where "7" and "07" weigh differently the number is left out, so that neither is misweighed.
        """
        if not isinstance(self.class_weight, Mapping):
            return self.class_weight
        by_number = defaultdict(set)
        for label, weight in self.class_weight.items():
            with suppress(ValueError):
                by_number[int(label)].add(weight)
        return {n: min(w) for n, w in by_number.items() if len(w) == 1} | dict(self.class_weight)

    def prepared(self, estimator: Any) -> Pipeline:
        """Put `estimator` behind preprocessing, which is then fitted within each fold."""
        return Pipeline([("prepare", Standardiser(self.categorical)), ("classify", estimator)])

    def tuned(self, estimator: Any, **grid: list[Any]) -> Pipeline:
        """Also search `grid` within each fold. Of equally good settings, the first wins."""
        scoring = partial(_weighted_accuracy, class_weight=self.weights)
        folds = TuningFolds(self.seed)
        return self.prepared(
            GridSearchCV(estimator, grid, scoring=scoring, cv=folds, error_score="raise")
        )


def _weighted_accuracy(model: Any, X: Any, y: Any, class_weight: ClassWeight) -> float:
    return np.average(model.predict(X) == y, weights=compute_sample_weight(class_weight, y))


def _majority(setting: Setting) -> Any:
    return DummyClassifier()


def _logistic(setting: Setting) -> Any:
    model = LogisticRegression(class_weight=setting.weights, max_iter=5000)
    # Stretching features by √C acts as C does, whose name varies with scikit-learn's version.
    stretches = [FunctionTransformer(partial(np.multiply, C**0.5)) for C in (1, 0.1, 10)]
    return setting.tuned(Pipeline([("stretch", None), ("model", model)]), stretch=stretches)


def _knn(setting: Setting) -> Any:
    counts = [k for k in (5, 9, 15, 3, 1) if k <= max(1, setting.n_rows // 2)]
    return setting.tuned(KNeighborsClassifier(), n_neighbors=counts)


def _svm(setting: Setting) -> Any:
    # Each prepared column has a variance of about 1.
    gammas = [factor / setting.n_columns for factor in (1, 0.2, 5)]
    return setting.tuned(SVC(class_weight=setting.weights), C=[1, 10, 100, 0.1], gamma=gammas)


def _tree(setting: Setting) -> Any:
    model = DecisionTreeClassifier(class_weight=setting.weights, random_state=setting.seed)
    return setting.tuned(model, ccp_alpha=[0.03, 0.01, 0.003, 0.001, 0.0])


def _forest(setting: Setting) -> Any:
    model = RandomForestClassifier(class_weight=setting.weights, random_state=setting.seed)
    return setting.prepared(model)


BASELINES: dict[str, Callable[[Setting], Any]] = {
    "majority": _majority,
    "logistic": _logistic,
    "knn": _knn,
    "svm": _svm,
    "tree": _tree,
    "forest": _forest,
}


def size_of(model: Any) -> tuple[float, float]:
    """Count a fitted model's regions and stored numbers, with NaN for what cannot be known."""
    if hasattr(model, "n_stored_numbers_"):
        return getattr(model, "n_regions_", np.nan), model.n_stored_numbers_
    if isinstance(model, Pipeline):
        return size_of(model[-1])
    if hasattr(model, "best_estimator_"):
        return size_of(model.best_estimator_)
    if isinstance(model, DecisionTreeClassifier):
        # A class for each leaf, and a column and a threshold for each split.
        return model.get_n_leaves(), 3 * model.get_n_leaves() - 2
    if hasattr(model, "estimators_") and hasattr(model, "estimator_"):  # an ensemble of one kind
        regions, numbers = np.sum([size_of(each) for each in model.estimators_], axis=0)
        return regions, numbers
    if isinstance(model, KNeighborsClassifier):
        return np.nan, model.n_samples_fit_ * (model.n_features_in_ + 1)
    if isinstance(model, DummyClassifier):
        return np.nan, 1
    for parts in (("coef_", "intercept_"), ("support_vectors_", "dual_coef_", "intercept_")):
        if all(hasattr(model, part) for part in parts):
            return np.nan, sum(np.size(getattr(model, part)) for part in parts)
    return np.nan, np.nan
