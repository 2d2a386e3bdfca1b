"""The search, in scikit-learn's terms: its `cv` going in, and its `cv_results_` coming out."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
import pandas as pd
from sklearn.model_selection import check_cv

from convexcover.engine.cover import make_rng
from convexcover.features.frames import as_columns
from convexcover.features.labels import encode_labels
from convexcover.fitting.choice import Choice, choose
from convexcover.fitting.dataset import Dataset
from convexcover.fitting.sampling import group_codes
from convexcover.fitting.scoreboard import Result
from convexcover.fitting.settings import Settings
from convexcover.model.cover_model import CoverModel
from convexcover.progress import Progress
from convexcover.protocol import Representation
from convexcover.registry import get_representation, label_of

#: The settings that the search varies.
SEARCHED = ("scale", "metric", "one_hot", "balance", "edit", "margin", "thin", "min_gain")


def shapes_in(representation: Any) -> list[Representation]:
    """Look up one shape, or a list of them."""
    given = representation if isinstance(representation, list | tuple) else [representation]
    if not given:
        raise ValueError("representation is an empty list: name at least one shape.")
    return [get_representation(each) for each in given]


def choose_settings(
    estimator: Any,
    shapes: Sequence[Representation],
    data: Dataset,
    X: Any,
    y: Any,
    groups: Any,
    progress: Progress,
) -> list[Choice]:
    """Tune each shape as the parameters of `estimator` say. `data` was read from `X` and `y`."""
    cv, columns = estimator.cv, as_columns(X)
    codes = None if groups is None else group_codes(groups, len(columns))[data.ids]
    if cv is not None and not pd.api.types.is_integer(cv):
        ids = np.arange(len(columns))
        splits = check_cv(cv).split(columns, encode_labels(y, len(ids))[1], groups)
        cv = ((ids[training], ids[test]) for training, test in splits)
    return choose(
        data,
        shapes,
        cv=cv,
        groups=codes,
        scoring=estimator.scoring,
        max_regions=estimator.max_regions,
        linear=estimator.linear,
        rng=make_rng(estimator.random_state),
        n_jobs=estimator.n_jobs,
        progress=progress,
    )


def record_search(
    estimator: Any, model: CoverModel, best: Choice, choices: Sequence[Choice]
) -> None:
    """Give a tuned classifier its fitted attributes."""
    estimator.model_, estimator.seed_ = model, best.seed
    estimator.best_params_, estimator.best_score_ = _parameters(best.settings), best.score
    estimator.cv_results_ = _results_table([result for each in choices for result in each.tried])


def _parameters(settings: Settings) -> dict[str, Any]:
    """Return the settings that were searched, and any other that is not at its default."""
    changed = [f.name for f in attrs.fields(Settings) if getattr(settings, f.name) != f.default]
    values = {name: getattr(settings, name) for name in ("representation", *SEARCHED, *changed)}
    return values | {"representation": label_of(settings.representation)}


def _results_table(results: Sequence[Result]) -> dict[str, list[Any]]:
    params, ranks = [_parameters(r.settings) for r in results], [r.rank for r in results]
    names = list(dict.fromkeys(name for each in params for name in each))
    defaults = {field.name: field.default for field in attrs.fields(Settings)}
    return {
        "params": params,
        **{f"param_{name}": [p.get(name, defaults[name]) for p in params] for name in names},
        "mean_test_score": [result.scores.score for result in results],
        "mean_test_accuracy": [result.scores.accuracy for result in results],
        "mean_n_regions": [result.n_regions for result in results],
        "rank_test_score": [1 + sum(other > rank for other in ranks) for rank in ranks],
    }
