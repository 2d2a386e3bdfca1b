"""Splitting the rows once, so that every entry meets the same folds."""

import warnings
from collections.abc import Iterator
from numbers import Integral
from typing import Any, NamedTuple

import attrs
import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv
from sklearn.utils import column_or_1d

from convexcover.protocol import IndexArray


class Fold(NamedTuple):
    """Rows to fit and rows to test, by position."""

    train: IndexArray
    test: IndexArray


def make_folds(cv: Any, X: Any, y: Any, groups: Any, seed: int) -> list[Fold]:
    """Split by `cv`: a number of folds, a scikit-learn splitter, or (train, test) pairs."""
    codes = None if groups is None else _group_codes(groups, len(y))
    if isinstance(cv, Integral):
        pairs = _stratified(int(cv), y, codes, seed)
    else:
        pairs = list(check_cv(cv, y, classifier=True).split(X, y, groups))
    rows = np.arange(len(y))
    folds = [Fold(rows[train], rows[test]) for train, test in pairs if len(rows[test])]
    if not folds or not all(len(fold.train) for fold in folds):
        raise ValueError("cv must give at least one fold, with rows to fit and rows to test.")
    if codes is not None and any(np.isin(codes[test], codes[train]).any() for train, test in folds):
        raise ValueError(
            "cv puts rows of one group on both sides of a split. "
            "Give it a number of folds, or a splitter that heeds groups, such as GroupKFold."
        )
    return folds


def _group_codes(groups: Any, n_rows: int) -> IndexArray:
    codes, values = pd.factorize(column_or_1d(np.asarray(groups, dtype=object)), sort=True)
    if len(codes) != n_rows:
        raise ValueError(f"X has {n_rows} rows, and groups has {len(codes)} values.")
    if (codes < 0).any():
        raise ValueError(f"The group of row {codes.argmin()} (counting from 0) is missing.")
    if len(values) < 2:
        raise ValueError("All rows are in one group, so none can be held out.")
    return codes


def _stratified(count: int, y: Any, groups: IndexArray | None, seed: int) -> list[Any]:
    if count < 2:
        raise ValueError(f"cv must be at least 2 folds, not {count}.")
    largest = np.unique(y, return_counts=True)[1].max()
    if largest < 2:
        raise ValueError("Every row has a label of its own, so the target holds no classes.")
    count = min(count, largest, count if groups is None else groups.max() + 1)
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    with warnings.catch_warnings():  # the summary names the small classes
        warnings.filterwarnings("ignore", "The least populated class")
        return list(splitter(count, shuffle=True, random_state=seed).split(y, y, groups))


@attrs.frozen
class TuningFolds:
    """Three stratified folds of a sample, in which no class ever goes missing from training."""

    seed: int
    most_rows: int = 2000

    def get_n_splits(self, X: Any, y: Any, groups: Any = None) -> int:
        return len(list(self.split(X, y)))

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Fold]:
        rng = np.random.default_rng(self.seed)
        classes = [rng.permutation(np.flatnonzero(y == label)) for label in np.unique(y)]
        sample = [rows[: max(3, len(rows) * self.most_rows // len(y))] for rows in classes]
        rows = np.concatenate(sample)
        # A class of one row stays in training, unless there is nothing else to test on.
        testable = np.concatenate([np.full(len(each), len(each) > 1) for each in sample])
        if not testable.any():
            yield Fold(rows, rows)
        for turn in range(3):
            if (held := testable & (np.arange(len(rows)) % 3 == turn)).any():
                yield Fold(rows[~held], rows[held])
