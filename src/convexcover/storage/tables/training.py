"""Reading a labelled table, with nothing known about it beforehand."""

from typing import Any, Unpack

import attrs
import numpy as np
import pandas as pd

from convexcover.storage.tables.categorical import read_categories, read_labels
from convexcover.storage.tables.cells import NO_CATEGORY, rough_value
from convexcover.storage.tables.grid import Column, Grid, Integers
from convexcover.storage.tables.header import Hints
from convexcover.storage.tables.layout import read_columns
from convexcover.storage.tables.numeric import is_numeric, read_numbers
from convexcover.storage.tables.options import FileOptions, Key, Keys, Source
from convexcover.storage.tables.schema import FileSchema
from convexcover.storage.tables.screening import screen_name, screen_numbers, screen_text
from convexcover.wording import counted, listed, quoted, shortened

_REPAIR = "Mend the cell, use --skip-rows, or give the column to --categorical or --drop."


@attrs.frozen(eq=False)
class TrainingTable:
    """A labelled table, and how it was read.

    Attributes
    ----------
    X : DataFrame of shape (n, d)
    y : Series of shape (n,)
    left_out : dict of str to str
        The columns that are no features, each with its reason.
    schema : FileSchema
        What `read_rows` needs to read other files alike.
    summary : str
        One line of plain text: rows, features, target, and what was left out.
    """

    X: pd.DataFrame
    y: pd.Series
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
        source, target, drop=drop, categorical=categorical, include=include, **options
    )
    return table.X, table.y


def load_table(
    source: Source,
    target: Key | None = None,
    *,
    drop: Keys = (),
    categorical: Keys = (),
    include: Keys = (),
    **options: Unpack[FileOptions],
) -> TrainingTable:
    """Read a file as `read_table` does, and also say what was read."""
    grid = read_columns(source, options, Hints(names=[target] if isinstance(target, str) else []))
    dropped = set(grid.find_all(drop, "--drop"))
    as_categories = set(grid.find_all(categorical, "--categorical"))
    wanted = as_categories | set(grid.find_all(include, "--include"))
    columns = [column for column in grid.columns if not column.is_padding]
    labels = _find_target(grid, target, [c for c in columns if c not in dropped])
    y = read_labels(labels, literal=labels in as_categories)

    candidates = [column for column in columns if column is not labels]
    reasons = {
        c: "dropped" if c in dropped else None if c in wanted else _screen_early(c, columns[0])
        for c in candidates
    }
    remaining = [column for column in candidates if not reasons[column]]
    numeric = [c for c in remaining if c not in as_categories and is_numeric(c)]
    parsed = read_numbers(numeric, options.get("decimal"), grid.separator, _REPAIR)
    numbers = dict(zip(numeric, parsed, strict=True))
    for c in remaining:
        if c not in wanted:
            is_first = c is columns[0]
            reasons[c] = screen_numbers(c, numbers[c], is_first) if c in numbers else screen_text(c)
    features = {
        c.name: numbers[c] if c in numbers else read_categories(c)
        for c in candidates
        if not reasons[c]
    }
    left_out = {column: reason for column, reason in reasons.items() if reason}
    return _assemble(grid, features, y, left_out, [column.name for column in columns])


def _screen_early(column: Column, first: Column) -> str | None:
    return column.unfit or screen_name(column, column is first)


def _find_target(grid: Grid, key: Key | None, columns: list[Column]) -> Column:
    if len(grid.columns) < 2 or not columns:
        raise ValueError(
            "The table needs a column of labels and at least one other. "
            "Check --separator and --drop."
        )
    key = grid.target if key is None else key
    target = columns[-1] if key is None else grid.find(key, "--target")
    if target not in columns and not target.is_padding:
        raise ValueError(f"Column {quoted(target.name)} is the target, so --drop cannot take it.")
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
    if is_id or len(texts) > (20 if measured else max(20, count / 2)):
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


def _assemble(
    grid: Grid,
    features: dict[str, Any],
    y: pd.Series,
    left_out: dict[Column, str],
    columns: list[str],
) -> TrainingTable:
    omitted = [f"{quoted(column.name)} ({reason})" for column, reason in left_out.items()]
    if not features:
        raise ValueError(
            f"No feature is left beside the target. Left out: {shortened(omitted) or 'nothing'}. "
            "Use --include to keep a column."
        )
    X = pd.DataFrame(features)
    _check_no_notes(X, y, grid.rows)
    categories = {n: v.categories for n, v in features.items() if isinstance(v, pd.Categorical)}
    shortest = {c.name: c.shortest for c in left_out}
    schema = FileSchema(features, categories, y.name, np.sort(y.unique()), columns, shortest)
    summary = (
        f"Read {counted(len(X), 'row')}, {counted(len(features), 'feature')} "
        f"({len(features) - len(categories):,} numeric, {len(categories):,} categorical), "
        f"{counted(int(X.isna().to_numpy().sum()), 'missing cell')}; "
        f"target {quoted(y.name)} with {counted(len(schema.classes), 'class')}"
    )
    if doubtful := NO_CATEGORY.intersection(schema.classes):
        summary += f", including {listed(sorted(doubtful))}"
    if omitted or grid.skipped:
        summary += f"; left out {shortened([*grid.skipped, *omitted])}"
    return TrainingTable(
        X, y, {c.name: reason for c, reason in left_out.items()}, schema, summary + "."
    )
