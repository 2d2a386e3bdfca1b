"""Reading a labelled table, with nothing known about it beforehand."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

import attrs
import numpy as np
import pandas as pd

from convexcover.storage.tables.categorical import read_categories, read_labels, without_unlabelled
from convexcover.storage.tables.cells import rough_value
from convexcover.storage.tables.features import Wishes, choose_features
from convexcover.storage.tables.grid import Column, Grid, Integers
from convexcover.storage.tables.header import Hints
from convexcover.storage.tables.layout import read_columns
from convexcover.storage.tables.options import FileOptions, Key, Keys, Source
from convexcover.storage.tables.schema import FileSchema
from convexcover.storage.tables.screening import screen_name
from convexcover.storage.tables.summaries import training_summary
from convexcover.wording import quoted


@attrs.frozen(eq=False)
class TrainingTable:
    """A labelled table, and how it was read.

    Attributes
    ----------
    X : DataFrame of shape (n, d)
    y : Series of shape (n,)
    groups : Categorical of shape (n,) or None
    left_out : dict of str to str
        The columns that are no features, each with its reason.
    schema : FileSchema
        What `read_rows` needs to read other files alike.
    summary : str
        One line of plain text: rows, features, target, and what was left out.
    """

    X: pd.DataFrame
    y: pd.Series
    groups: pd.Categorical | None
    left_out: dict[str, str]
    schema: FileSchema
    summary: str


def read_table(
    source: Source,
    target: Key | None = None,
    *,
    drop: Keys = (),
    categorical: Keys = (),
    include: Keys = (),
    missing: Iterable[Any] = (),
    skip_unlabelled: bool = False,
    **options: Unpack[FileOptions],
) -> tuple[pd.DataFrame, pd.Series]:
    """Read features and labels from a file.

    Parameters
    ----------
    source : str or path
        A CSV, TSV, UCI .data, ARFF, KEEL, xlsx or Parquet file, which may be gzipped, or one of
        ``"iris"``, ``"wine"``, ``"breast-cancer"`` and ``"digits"``.
    target : str or int, optional
        The column of labels, by name or by position from 1. By default the last.
    drop : sequence of str or int
        Columns to leave out.
    categorical : sequence of str or int
        Columns to read as categories, whatever they hold.
    include : sequence of str or int
        Columns to keep as features though they look like IDs, dates or free text.
    missing : sequence of str or numbers
        Further values that stand for a missing cell in a feature, such as -999.
    skip_unlabelled : bool
        Leave out the rows that have no label, which are otherwise an error.
    **options
        `separator`, `decimal`, `header`, `names`, `skip_rows`, `encoding` and `sheet`, for a file
        that is ambiguous. See `FileOptions`.

    Returns
    -------
    X : DataFrame of shape (n, d)
        Numeric columns are float64 with NaN for a missing cell; the others are categories.
    y : Series of shape (n,)
        The labels as they are spelled: integers if all are plain whole numbers, else text.

    Raises
    ------
    ValueError
        If the file is damaged, ambiguous or too large. The message names the repair.
    OSError
        If it cannot be opened.
    """
    table = load_table(
        source,
        target,
        drop=drop,
        categorical=categorical,
        include=include,
        missing=missing,
        skip_unlabelled=skip_unlabelled,
        **options,
    )
    return table.X, table.y


def load_table(
    source: Source,
    target: Key | None = None,
    *,
    drop: Keys = (),
    categorical: Keys = (),
    include: Keys = (),
    missing: Iterable[Any] = (),
    skip_unlabelled: bool = False,
    groups: Key | None = None,
    **options: Unpack[FileOptions],
) -> TrainingTable:
    """Read a file as `read_table` does, and also say what was read.

    `groups` is a column that says which rows belong together. It is no feature.
    """
    grid = read_columns(source, options, Hints(names=[target] if isinstance(target, str) else []))
    wishes = Wishes.of(grid, drop, categorical, include, missing, groups)
    label_name = _find_target(grid, target, wishes.left_out).name
    literal = label_name in wishes.categorical
    if skip_unlabelled:
        grid = without_unlabelled(grid, label_name, literal=literal)
    y = read_labels(grid.find(label_name, "--target"), literal=literal)

    columns = [column for column in grid.columns if not column.is_padding]
    candidates = [column for column in columns if column.name != label_name]
    features = choose_features(
        candidates, wishes, columns[0].name, options.get("decimal"), grid.separator
    )
    X = pd.DataFrame(features.values)
    _check_no_notes(X, y, grid.rows)
    schema = FileSchema(
        features=X.columns,
        categories={name: X[name].cat.categories for name in X.select_dtypes("category")},
        target=label_name,
        classes=np.sort(y.unique()),
        columns=[column.name for column in columns],
        left_out={c.name: c.shortest for c in candidates if c.name in features.left_out},
        decimal=features.decimal,
        units=features.units,
        missing=wishes.missing,
    )
    summary = training_summary(grid, X, y, schema, features.left_out)
    return TrainingTable(X, y, _read_groups(grid, groups), features.left_out, schema, summary)


def _read_groups(grid: Grid, key: Key | None) -> pd.Categorical | None:
    if key is None:
        return None
    column = grid.find(key, "--groups")
    groups = read_categories(column)
    for index in np.flatnonzero(groups.isna())[:1]:
        raise ValueError(
            f"{column.cite(index)}, which is no group. Fill it in, or use --skip-rows."
        )
    return groups


def _find_target(grid: Grid, key: Key | None, left_out: Mapping[str, str]) -> Column:
    columns = [c for c in grid.columns if not c.is_padding and c.name not in left_out]
    if len(grid.columns) < 2 or not columns:
        raise ValueError(
            "The table needs a column of labels and at least one other. "
            "Check --separator and --drop."
        )
    key = grid.target if key is None else key
    target = columns[-1] if key is None else grid.find(key, "--target")
    if target.name in left_out:
        raise ValueError(
            f"Column {quoted(target.name)} is the target, so --drop and --groups cannot take it."
        )
    if target.heading and sum(column.heading == target.heading for column in columns) > 1:
        raise ValueError(
            f"More than one column is called {quoted(target.heading)}, like the target. "
            "Give the position of the other to --drop."
        )
    if key is None:
        _check_default_target(target)
    return target


def _check_default_target(column: Column) -> None:
    """Refuse a last column that is an ID or a measurement."""
    texts, count = column.levels[0], len(column.rows)
    measured = any((rough_value(text) or 0) % 1 for text in texts[:100])
    is_id = len(texts) == count and screen_name(column, is_first=False)
    if is_id or len(texts) > (np.clip(count / 2, 5, 20) if measured else max(20, count / 2)):
        raise ValueError(
            f"The last column, {quoted(column.name)}, has {len(texts):,} different values in "
            f"{count:,} rows, so it hardly holds classes. Name the labels with --target."
        )


def _check_no_notes(X: pd.DataFrame, y: pd.Series, rows: Integers) -> None:
    """Refuse a note or a row of units, whose text would become a class of its own."""
    measurements = X.select_dtypes(float)
    bare = (measurements if measurements.shape[1] > 2 else X).isna().all(axis=1).to_numpy()
    if X.shape[1] > 1 and bare.any():
        for index in np.flatnonzero(bare & ~y.duplicated(keep=False).to_numpy())[:1]:
            raise ValueError(
                f"Row {rows[index]} has no measurements, and its label {quoted(str(y[index]))} "
                f"occurs nowhere else. If it is a note, give --skip-rows {rows[index]}."
            )
