"""Cross-validating representations and baselines side by side."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer, get_scorer_names

from convexcover.analysis.baselines import Brief
from convexcover.analysis.entries import Lineup, Named
from convexcover.analysis.folds import make_folds
from convexcover.analysis.methods import Method
from convexcover.analysis.progress import with_progress
from convexcover.analysis.result import Comparison
from convexcover.analysis.study import COSTS, SHARES, Study
from convexcover.analysis.trials import run_trials
from convexcover.engine.cover import RandomState, make_rng
from convexcover.estimators.labels import encode_labels
from convexcover.estimators.schema import Schema, as_columns
from convexcover.estimators.subclass import ClassWeight
from convexcover.wording import counted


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
    progress: bool = True,
) -> Comparison:
    """Cross-validate representations and baselines on the same folds.

    Parameters
    ----------
    X : array, or pandas or polars frame, of shape (n, d)
        It may hold categories and gaps.
    y : array of shape (n,)
    representations : list, dict or None
        Names, representations or whole estimators, in a list or by label. By default, every
        installed representation.
    baselines : list or dict
        Any of "majority", "logistic", "knn", "svm", "tree" and "forest", or estimators.
    method : {"tuned", "paper", "list"}
        Fit each shape by `SubclassClassifierCV`, `SubclassClassifier` or `DecisionListClassifier`.
    cv : int, splitter, or iterable of (train, test)
        A number means that many shuffled, stratified folds.
    groups : array of shape (n,), optional
        Rows of one group are never on both sides of a split.
    scoring : str, callable, list, dict or None
        scikit-learn scorers, of which the first ranks the entries. By default accuracy, or
        balanced accuracy under ``class_weight="balanced"``.
    class_weight : dict, "balanced" or None
        Goes to the shapes, and to the named baselines that take it.
    max_regions : int or None
        The most regions that each shape may keep.
    categorical : list of str or int, or None
        Numeric columns that hold codes.
    random_state : int, Generator, RandomState or None
        Seeds the folds, and every estimator that has no seed of its own.
    n_jobs : int or None
        Workers, under joblib. Only the times depend on their number.
    progress : bool
        Whether to show progress on standard error.

    Returns
    -------
    Comparison
        A DataFrame with one row an entry. An entry that fails has its message under ``error``.
    """
    X = as_columns(X)
    classes, labels = encode_labels(y, len(X))
    if len(classes) < 2:
        raise ValueError(f"A comparison needs two classes, and every label is '{classes[0]}'.")
    if categorical is not None:
        categorical = [categorical] if isinstance(categorical, str) else list(categorical)
    # Read here, so that a bad cell is one error with the right row, and not one for each fold.
    table = Schema.learn(X, categorical).read(X)
    is_plain = not (table.codes.size or np.isnan(table.numbers).any())
    scorers = _scorers(scoring, SHARES[class_weight == "balanced"])
    seed = _seed(random_state)
    y = classes[labels]
    folds = make_folds(cv, X, y, groups, seed)

    brief = Brief(
        n_rows=min(len(fold.train) for fold in folds),
        n_columns=X.shape[1],
        categorical=categorical,
        class_weight=_for_every_class(class_weight, classes.tolist()),
        seed=seed,
    )
    template = _template(method, brief, max_regions)
    entries = Lineup(brief, template, is_plain).entries(representations, baselines)
    extra = {name: scorer for name, scorer in scorers.items() if name not in SHARES}
    trials = run_trials(entries, X, y, folds, extra, n_jobs)
    outcomes = dict(with_progress(trials, len(entries), len(folds)) if progress else trials)

    kind = "stratified" if groups is None else "grouped"
    study = Study(
        X=X.copy(),
        classes=classes,
        labels=labels,
        folds=folds,
        entries={entry.label: entry for entry in entries},
        outcomes={e.label: [outcomes[e.label, n] for n in range(len(folds))] for e in entries},
        scoring=tuple(scorers),
        design=counted(len(folds), f"{kind} fold" if isinstance(cv, Integral) else "split"),
        method=type(template).__name__,
    )
    return Comparison.of(study)


def _template(method: str, brief: Brief, max_regions: int | None) -> Any:
    if method not in list(Method):
        raise ValueError(f"method must be one of {', '.join(Method)}, not {method!r}.")
    model = Method(method).classifier(categorical=brief.categorical, random_state=brief.seed)
    for name, value in {"class_weight": brief.class_weight, "max_regions": max_regions}.items():
        if value is not None:
            if name not in model.get_params():
                raise ValueError(f"The method {method!r} takes no {name}. Choose another.")
            model.set_params(**{name: value})
    return model


def _seed(random_state: RandomState) -> int:
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    return int(make_rng(random_state).integers(2**32))


def _scorers(scoring: Any, default: str) -> dict[str, Any]:
    if isinstance(scoring, Mapping):
        named = {str(name): scorer for name, scorer in scoring.items()}
    else:
        several = scoring if isinstance(scoring, list | tuple) else [scoring or default]
        named = {each if isinstance(each, str) else "score": each for each in several}
        if len(named) < len(several):
            raise ValueError("Several scorers need a name each: give scoring as a dict.")
    for name, scorer in named.items():
        if not callable(scorer) and scorer not in get_scorer_names():
            raise ValueError(
                f"Unknown scoring {scorer!r}. Name a scikit-learn scorer, such as "
                "accuracy, balanced_accuracy, f1_macro or roc_auc."
            )
        if name in (*SHARES, *COSTS, "kind", "p_value", "error") and scorer != name:
            raise ValueError(f"The column {name!r} is taken. Give that scorer another name.")
    return {name: get_scorer(scorer) for name, scorer in (named or {default: default}).items()}


def _for_every_class(class_weight: ClassWeight, classes: list[Any]) -> ClassWeight:
    """Complete the weights, or scikit-learn refuses them in a fold that lacks a class."""
    if class_weight is None or class_weight == "balanced":
        return class_weight
    if not isinstance(class_weight, Mapping):
        raise ValueError(f'class_weight must be a dict, "balanced" or None, not {class_weight!r}.')
    if unknown := [name for name in class_weight if name not in classes]:
        raise ValueError(f"class_weight names {unknown[0]!r}, which is not a class.")
    return {name: class_weight.get(name, 1.0) for name in classes}
