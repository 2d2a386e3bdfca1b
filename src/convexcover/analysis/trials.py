"""Fitting every entry on every fold, in this process or in workers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from sklearn.dummy import DummyClassifier
from threadpoolctl import threadpool_limits

from convexcover.analysis.entries import Entry
from convexcover.analysis.folds import Fold
from convexcover.analysis.sizes import size_of
from convexcover.analysis.timing import timed
from convexcover.protocol import IndexArray

Scorers = Mapping[str, Callable[..., float]]


class Trial(NamedTuple):
    """One entry on one fold: the class index predicted for each test row, and figures by name."""

    predicted: IndexArray
    figures: dict[str, float]


#: A trial, or the message of its failure.
Outcome = Trial | str


def run_trials(
    entries: Sequence[Entry],
    data: tuple[Any, Any, Any],
    folds: list[Fold],
    scorers: Scorers,
    n_jobs: Any,
) -> Iterator[tuple[tuple[str, int], Outcome]]:
    """Yield each entry's label and fold number with its outcome, as they finish.

    `data` is X, y, and the groups or None.
    """
    # Each part is an argument of its own, so that Dask knows it again and sends it once.
    tasks = (
        delayed(_attempt)((entry.label, number), entry, *data, *fold, scorers)
        for entry in entries
        for number, fold in enumerate(folds)
    )
    # Also set here, because threads that each set and restore the limit would leave it changed.
    with threadpool_limits(1):
        yield from Parallel(n_jobs, batch_size=1, return_as="generator_unordered")(tasks)


def failure(error: Exception) -> str:
    """Say on one line what went wrong."""
    return " ".join(f"{type(error).__name__}: {error}".split())


def _attempt(key: tuple[str, int], *arguments: Any) -> tuple[tuple[str, int], Outcome]:
    try:
        # On one thread, times are comparable and sums round alike in every process.
        with threadpool_limits(1), parallel_config(backend="sequential"):
            return key, _trial(*arguments)
    except Exception as error:
        return key, failure(error)


def _trial(
    entry: Entry, X: Any, y: Any, groups: Any, train: IndexArray, test: IndexArray, scorers: Scorers
) -> Trial:
    rows = X.iloc if isinstance(X, pd.DataFrame) else X
    X_train, X_test = rows[train], rows[test]
    # With one class to learn from there is one answer, which many estimators refuse to give.
    if is_trivial := len(pd.unique(y[train])) == 1:
        entry = Entry(entry.label, entry.kind, DummyClassifier())
    own_groups = None if groups is None else groups[train]
    model, fit_seconds = timed(lambda: entry.fit(X_train, y[train], own_groups))
    labels, predict_seconds = timed(lambda: model.predict(X_test))
    predicted = pd.Index(np.sort(pd.unique(y))).get_indexer(np.ravel(labels))
    if len(predicted) != len(test) or (predicted < 0).any():
        raise ValueError("predict must return one of the classes for each row.")
    regions, numbers = (np.nan, np.nan) if is_trivial else size_of(model)
    figures = {name: float(scorer(model, X_test, y[test])) for name, scorer in scorers.items()}
    figures |= {"regions": regions, "stored_numbers": numbers}
    figures |= {"fit_seconds": fit_seconds, "predict_seconds": predict_seconds}
    return Trial(predicted, figures)
