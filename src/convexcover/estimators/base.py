"""What every estimator shares: reading tables, and reaching the options of its shape."""

import warnings
from collections.abc import Hashable, Iterable
from typing import Any, Self, TypeVar

from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils.validation import check_is_fitted, validate_data

from convexcover import registry
from convexcover.exceptions import DataWarning
from convexcover.features.frames import as_columns
from convexcover.features.labels import ClassWeight
from convexcover.features.schema import Missing, Schema, Table
from convexcover.fitting.dataset import Dataset
from convexcover.model.cover_model import CoverModel
from convexcover.options import options_of, with_options
from convexcover.protocol import FloatArray
from convexcover.registry import get_representation, representations

Estimator = TypeVar("Estimator", bound="TableEstimator")
_OPTION = "representation__"


class TableEstimator(BaseEstimator):
    """An estimator that takes raw tables, and has a `representation`."""

    representation: Any
    categorical: Iterable[Hashable] | None
    missing: Missing

    def models(self) -> list[CoverModel]:
        """Return what was fitted: one model, or one for each cover of an ensemble."""
        raise NotImplementedError

    @property
    def schema_(self) -> Schema:
        """The columns that it was fitted to."""
        return self.models()[0].schema

    def read(self, X: Any) -> Table:
        """Check new rows against the columns of training, and return them as a model takes them."""
        check_is_fitted(self)
        columns = as_columns(X)
        validate_data(self, columns, reset=False, skip_check_array=True)
        return self.schema_.read(columns)

    def unusual(self, X: Any) -> FloatArray:
        """Say how unlike the training rows each row is, from 0 to 1, (n,).

        It is above 1 - a for about a share a of new rows that are drawn as the training rows were.
        """
        table = self.read(X)
        # The covers of an ensemble summarise the same rows, so any one of them will do.
        return self.models()[0].unusual(table)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = super().get_params(deep)
        if deep:
            shape = self.representation
            shape = representations().get(shape) if isinstance(shape, str) else shape
            params |= {_OPTION + name: value for name, value in options_of(shape).items()}
        return params

    def set_params(self, **params: Any) -> Self:
        options = {k.removeprefix(_OPTION): v for k, v in params.items() if k.startswith(_OPTION)}
        super().set_params(**{k: v for k, v in params.items() if not k.startswith(_OPTION)})
        if options:
            if isinstance(self.representation, list | tuple):
                raise ValueError(
                    f"{_OPTION}NAME cannot tell which of several shapes it is for. "
                    "List them as objects, each with its options."
                )
            shape = get_representation(self.representation)
            if (changed := with_options(shape, options)) is not shape:  # else a name stays one
                self.representation = changed
        return self

    def __getstate__(self) -> dict[str, Any]:
        shape = registry.default_registry().for_a_worker(self.representation)
        return super().__getstate__() | {"representation": shape}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "schema_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing == "fill"
        tags.input_tags.string = True
        return tags

    def _read_training(
        self, X: Any, y: Any, sample_weight: Any, class_weight: ClassWeight = None
    ) -> Dataset:
        """Forget any earlier fit, and read the rows."""
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        columns = as_columns(X)
        validate_data(self, columns, skip_check_array=True)
        data = Dataset.read(columns, y, sample_weight, class_weight, self.categorical, self.missing)
        if len(data.classes) == 1 and is_classifier(self):
            warnings.warn(
                "Every row has the same label, so the classifier will give it to any row. To flag "
                "the rows that are unlike these, use cc.Envelope.",
                DataWarning,
                stacklevel=3,
            )
        return data


def copy_columns(source: TableEstimator, target: Estimator) -> Estimator:
    """Return `target`, which now expects the columns that `source` was fitted to."""
    for name in {"n_features_in_", "feature_names_in_"} & vars(source).keys():
        setattr(target, name, getattr(source, name))
    return target
