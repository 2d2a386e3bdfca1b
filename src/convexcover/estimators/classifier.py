"""What the classifiers share."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score

from convexcover.estimators.regions import RegionEstimator
from convexcover.features.frames import as_columns
from convexcover.features.labels import encode_labels, find_classes
from convexcover.insight.arguments import Columns
from convexcover.insight.counterfactuals import counterfactuals
from convexcover.insight.explanation import explain
from convexcover.insight.safety import safe_radius
from convexcover.protocol import FloatArray, IndexArray


class AnyLabels(ClassifierMixin):
    """Scores every kind of label that `fit` takes, such as intervals and dates."""

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of the rows that are predicted rightly."""
        predicted = self.predict(X)
        found = (
            find_classes(self.classes_, *encode_labels(each, len(predicted)))
            for each in (y, predicted)
        )
        return float(accuracy_score(*found, sample_weight=sample_weight))


class RegionClassifier(AnyLabels, RegionEstimator):
    """A set of convex regions, each of one class."""

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted."""
        return self.model_.classes

    @property
    def region_labels_(self) -> IndexArray:
        """Each region's position in `classes_`."""
        return self.model_.labels

    @property
    def region_classes_(self) -> NDArray[Any]:
        """The class of each region."""
        return self.classes_[self.region_labels_]

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class of each row's deciding region, (n,)."""
        table = self.read(X)
        return self.classes_[self.model_.predict(table)]

    def decision_function(self, X: Any) -> FloatArray:
        """Score each class, (n, n_classes); with two classes, the second less the first, (n,).

        The predicted class always has the greatest score, also where distances tie.
        """
        table = self.read(X)
        scores = self.model_.scores(table)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def explain(self, X: Any) -> pd.DataFrame:
        """Say why each row gets its class.

        Returns
        -------
        DataFrame
            One row for each row of `X`, with its index if it has one. Distances are directed, and
            in the units of `embed`.

            - ``prediction``, ``region``: what `predict` and `apply` give.
            - ``distance``, ``inside``: where the row lies, as that region sees it.
            - ``distance_from``: the columns that account for most of a positive distance.
            - ``runner_up``, ``runner_up_distance``, ``runner_up_from``: the same for the nearest
              other class.
            - ``tied``: whether the runner-up is as near, so that distance alone did not decide.
            - ``unusual``: what `unusual` gives.
            - ``filled``: the columns whose cells were empty.
            - ``unseen``: the columns with a new category, or a value beyond the training range.
        """
        table = self.read(X)
        frame = explain(self.model_, table)
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame

    def counterfactual(
        self,
        X: Any,
        to: Any = None,
        *,
        fixed: Columns = None,
        bounds: Mapping[Hashable, Any] | None = None,
        integer: Columns = None,
        scale: Any = None,
    ) -> pd.DataFrame:
        """Search for the least change that gives each row the class `to`.

        A change costs the sum of its moves, in standard deviations of the training rows, and 1 for
        each category that it replaces or missing cell that it fills.

        Parameters
        ----------
        to : class or None
            None is any class but the row's own.
        fixed : list of columns
            Those that must not change, by name or by position.
        bounds : dict
            For a numeric column ``(low, high)``, and for a categorical one a list of its values.
            By default, and for an end that is None, a cell that moves stays in the training range.
        integer : list of columns
            Those that hold whole numbers.
        scale : float, sequence or dict
            The move that costs 1 in each numeric column, in place of its standard deviation.

        Returns
        -------
        DataFrame
            The changed rows, with the columns and the index of `X`. `predict` has confirmed each.
            A row for which none was found is all NaN, and a `NoCounterfactualWarning` names it.
        """
        table = self.read(X)
        return counterfactuals(self.model_, as_columns(X), table, to, fixed, bounds, integer, scale)

    def safe_radius(self, X: Any, scale: Any = 1.0) -> FloatArray:
        """Prove how far each row may move and keep its class, (n,).

        No change of at most ``radius * scale[j]`` in each numeric column j, in all of them at once,
        alters the prediction. Categories and missing cells stay as they are. The radius is 0 where
        classes tie, and a larger one than it may be safe too.

        Parameters
        ----------
        scale : float, sequence or dict
            One number, or one for each numeric column, such as the error of its measurement.
        """
        table = self.read(X)
        return safe_radius(self.model_, table, scale)
