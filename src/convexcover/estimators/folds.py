"""Folds for choosing settings, in which no class ever goes missing from training."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from convexcover.estimators.schema import Table
from convexcover.protocol import IndexArray

#: Up to this share of the rows, copies hardly move a score.
FEW_COPIES = 0.02
#: Copying repeats many rows, and none this many times as often as is usual.
FEWEST_ORIGINALS, COMMON = 8, 5


def group_codes(groups: Any, n_rows: int) -> IndexArray:
    """Number the `groups`, which give a value of any type for each row."""
    codes = pd.factorize(column_or_1d(np.asarray(groups, dtype=object)), sort=True)[0]
    if len(codes) != n_rows:
        raise ValueError(f"X has {n_rows} rows, and groups has {len(codes)} values.")
    if (codes < 0).any():
        raise ValueError(f"The group of row {codes.argmin()} (counting from 0) is missing.")
    return codes


def copies_in(table: Table) -> IndexArray | None:
    """Number the rows so that copies share a number, if a fold could otherwise leak through them.

    Return None if they could not. Rows that repeat of themselves are no copies, since new rows
    will repeat them too: those of columns with few values, and the odd one that is far commoner
    than the rest, such as a row of zeros.
    """
    cells = pd.DataFrame(np.hstack([table.numbers, table.codes]), copy=False)
    codes = pd.factorize(pd.util.hash_pandas_object(cells, index=False))[0]
    counts = np.bincount(codes)
    if np.count_nonzero(counts > 1) < FEWEST_ORIGINALS:
        return None
    is_common = counts > COMMON * np.median(counts[counts > 1])
    if (counts[~is_common] - 1).sum() <= FEW_COPIES * len(codes):
        return None
    if _meet_by_chance(cells.iloc[np.unique(codes, return_index=True)[1]]):
        return None
    return pd.factorize(np.where(is_common[codes], -1 - np.arange(len(codes)), codes))[0]


def _meet_by_chance(distinct: pd.DataFrame) -> bool:
    """Whether two of so many rows would be equal, if the columns were independent."""
    meetings = len(distinct) ** 2 / 2
    for _, column in distinct[:: 1 + len(distinct) // 2000].items():
        meetings *= np.square(column.value_counts(normalize=True, dropna=False)).sum()
        if meetings < 1:
            return False
    return True


def dealt_splits(
    labels: IndexArray, groups: IndexArray | None, n_parts: int, rng: np.random.Generator
) -> Iterator[tuple[IndexArray, IndexArray]]:
    """Deal each class out into parts, and yield the rest and each part; then deal again, for ever.

    Groups are dealt whole, as members of their rarest class. Unlike StratifiedKFold, this takes
    classes of any size: the only row or group of a class is never held out. A part may be empty.
    """
    units = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
    rarest_first = np.bincount(labels)[labels].argsort(kind="stable")
    classes = labels[rarest_first[np.unique(units[rarest_first], return_index=True)[1]]]
    is_alone = np.bincount(classes)[classes] == 1
    while True:
        parts = np.empty(len(classes), dtype=np.intp)
        parts[np.lexsort((rng.random(len(classes)), classes))] = np.arange(len(classes)) % n_parts
        parts = np.where(is_alone, -1, parts)[units]
        for part in range(n_parts):
            yield np.flatnonzero(parts != part), np.flatnonzero(parts == part)
