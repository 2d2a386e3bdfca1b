"""Cross-validating representations and baselines side by side."""

from collections.abc import Hashable, Iterable
from typing import Any

from convexcover.analysis.entries import Named
from convexcover.analysis.planning import Request, plan
from convexcover.analysis.result import Comparison
from convexcover.analysis.running import run
from convexcover.engine.cover import RandomState
from convexcover.features.labels import ClassWeight
from convexcover.storage.writing import Destination


def compare(
    X: Any,
    y: Any,
    representations: Named = None,
    *,
    baselines: Named = (),
    method: str = "tuned",
    cv: Any = 5,
    groups: Any = None,
    scoring: Any = None,
    class_weight: ClassWeight = None,
    max_regions: int | None = None,
    categorical: Iterable[Hashable] | None = None,
    random_state: RandomState = 0,
    n_jobs: int | None = None,
    cache: Destination | None = None,
    progress: bool = True,
) -> Comparison:
    """Cross-validate representations and baselines on the same folds.

    Parameters
    ----------
    X : array, or pandas or polars frame, of shape (n, d)
        It may hold categories and missing cells.
    y : array of shape (n,)
    representations : list, dict or None
        Names, representations or whole estimators, in a list or by label. By default, every
        installed representation.
    baselines : list or dict
        Any of "majority", "logistic", "knn", "svm", "tree" and "forest", or estimators.
    method : {"tuned", "paper", "list", "ensemble"}
        Fit each shape by `SubclassClassifierCV`, `SubclassClassifier`, `DecisionListClassifier` or
        `SubclassEnsembleClassifier`.
    cv : int, splitter, or iterable of (train, test)
        A number means that many shuffled, stratified folds, which keep copies of a row together.
    groups : array of shape (n,), optional
        Rows of one group are never on both sides of a split, nor of an inner one that tunes.
    scoring : str, callable, list, dict or None
        scikit-learn scorers, of which the first ranks the entries. By default accuracy, or
        balanced accuracy under ``class_weight="balanced"``. Unless the first is a plain function,
        the shapes and the named baselines are also tuned for it.
    class_weight : dict, "balanced" or None
        Goes to the shapes and the named baselines.
    max_regions : int or None
        The most regions that each shape may keep.
    categorical : list of str or int, or None
        Numeric columns that hold codes.
    random_state : int, Generator, RandomState or None
        Seeds the folds, and every estimator that has no seed of its own.
    n_jobs : int or None
        Workers, under joblib. Only the times depend on their number.
    cache : str, path or None
        A folder that keeps each finished fit, for any later run with the same code and rows.
    progress : bool
        Whether to show progress on standard error.

    Returns
    -------
    Comparison
        A DataFrame with one row an entry. An entry that fails has its message under ``error``.
    """
    request = Request(
        representations, baselines, method, cv, scoring, class_weight, max_regions, random_state
    )
    only = plan(request, X, y, groups, categorical)
    return Comparison.of(run({"": only}, n_jobs, cache, progress)[""])
