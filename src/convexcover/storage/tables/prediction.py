"""Reading rows for a fitted model, whose schema says what each column is."""

from typing import Unpack

import attrs
import pandas as pd

from convexcover.storage.tables.categorical import read_categories, read_labels
from convexcover.storage.tables.grid import Column, Grid, Integers, match_name
from convexcover.storage.tables.header import Hints
from convexcover.storage.tables.layout import read_columns
from convexcover.storage.tables.numeric import read_numbers
from convexcover.storage.tables.options import FileOptions, Key, Keys, Source
from convexcover.storage.tables.positions import goes_by_position, named_by_position
from convexcover.storage.tables.schema import FileSchema
from convexcover.wording import counted, listed, quoted, shortened

_REPAIR = "The model takes numbers there: mend or empty the cell, or use --skip-rows."


@attrs.frozen(eq=False)
class NewRows:
    """A file's rows, as a model takes them.

    Attributes
    ----------
    X : DataFrame of shape (n, d)
        The model's features, in its order.
    y : Series of shape (n,) or None
        The labels, spelled as in training, if they were asked for.
    kept : DataFrame of shape (n, k)
        The text of the columns in `keep`.
    row_numbers : ndarray of shape (n,)
        Where each row stands in the file, from 1.
    summary : str
        One line of plain text that says what was read.
    """

    X: pd.DataFrame
    y: pd.Series | None
    kept: pd.DataFrame
    row_numbers: Integers
    summary: str


def read_rows(
    source: Source,
    schema: FileSchema,
    *,
    labelled: bool = False,
    target: Key | None = None,
    keep: Keys = (),
    **options: Unpack[FileOptions],
) -> NewRows:
    """Read the columns of `schema` from a file, in any order, and ignore all others.

    Parameters
    ----------
    source : str or path
        Whatever `read_table` takes.
    schema : FileSchema
    labelled : bool
        Whether to read the labels too. Every row must then have one.
    target : str or int, optional
        The column of labels, if it is not called as in training. Implies `labelled`.
    keep : sequence of str or int
        Columns to return as text, by name or by position from 1.
    **options
        See `FileOptions`.
    """
    labelled = labelled or target is not None
    values = {str(v) for known in (schema.classes, *schema.categories.values()) for v in known}
    grid = read_columns(source, options, Hints([*schema.features], values))
    if goes_by_position(grid, schema):
        grid = named_by_position(grid, schema, labelled)
    columns = _find_features(grid, schema)
    numeric = [name for name in columns if name not in schema.categories]
    parsed = read_numbers(
        [columns[name] for name in numeric], options.get("decimal"), grid.separator, _REPAIR
    )
    numbers = dict(zip(numeric, parsed, strict=True))
    X = pd.DataFrame(
        {
            name: numbers[name] if name in numbers else read_categories(c, schema.categories[name])
            for name, c in columns.items()
        }
    )
    used = set(columns.values())
    labels = _find_target(grid, schema, target, used) if labelled else None
    kept = grid.find_all(keep, "--keep")
    return NewRows(
        X,
        None if labels is None else read_labels(labels, schema.classes),
        pd.DataFrame({c.name: c.text.to_pylist() for c in kept}, index=X.index, dtype=object),
        grid.rows,
        _summary(grid, X, labels, used.union(kept)) + _novelties(X, schema),
    )


def _find_features(grid: Grid, schema: FileSchema) -> dict[str, Column]:
    names = [column.name for column in grid.columns]
    exact = dict(zip(names, grid.columns, strict=True))
    # A column that training knew by its exact name cannot stand in for another.
    taken = {*schema.features, *schema.columns}
    spare = [name for name in names if name not in taken]
    found = {}
    for name in schema.features:
        if name in exact:
            found[name] = exact[name]
        elif (index := match_name(name, spare)) is not None:
            found[name] = exact[spare.pop(index)]
    if missing := [name for name in schema.features if name not in found]:
        raise ValueError(
            f"The file lacks {counted(len(missing), 'column')} that the model needs: "
            f"{listed(missing)}. It has {listed(names)}."
        )
    headings = {column.heading for column in found.values()}
    for name in spare:
        if (heading := exact[name].heading) and heading in headings:
            raise ValueError(f"More than one column is called {quoted(heading)}. Remove one.")
    return found


def _find_target(grid: Grid, schema: FileSchema, key: Key | None, features: set[Column]) -> Column:
    if key is not None:
        return grid.find(key, "--target")
    others = [c for c in grid.columns if c not in features and not c.is_padding]
    if schema.target is None and len(others) == 1:
        return others[0]
    index = match_name(schema.label_name, [column.name for column in others])
    if index is None:
        called = f" called {quoted(schema.target)}" if schema.target else ""
        raise ValueError(f"Found no column of labels{called}. Name it with --target.")
    return others[index]


def _summary(grid: Grid, X: pd.DataFrame, labels: Column | None, used: set[Column]) -> str:
    summary = (
        f"Read {counted(len(X), 'row')}, {counted(X.shape[1], 'feature')}, "
        f"{counted(int(X.isna().to_numpy().sum()), 'missing cell')}"
    )
    if labels is not None:
        summary += f"; target {quoted(labels.name)}"
    ignored = [c for c in grid.columns if c not in used and c is not labels and not c.is_padding]
    if omitted := [*grid.skipped, *(quoted(column.name) for column in ignored)]:
        summary += f"; left out {shortened(omitted)}"
    return summary + "."


def _novelties(X: pd.DataFrame, schema: FileSchema) -> str:
    """Name the categories that training never saw, since they are often misspelled."""
    new = [
        f"{quoted(str(value))} in {quoted(name)}"
        for name, known in schema.categories.items()
        for value in pd.Index(X[name].dropna().unique(), object).difference(known, sort=False)
    ]
    return f" Not seen in training: {shortened(new)}." if new else ""
