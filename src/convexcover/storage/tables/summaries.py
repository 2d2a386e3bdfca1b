"""The line that says what was read, and what in it deserves a look."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from convexcover.storage.tables.cells import NO_CATEGORY
from convexcover.storage.tables.grid import Grid
from convexcover.storage.tables.schema import FileSchema
from convexcover.wording import counted, listed, quoted, shortened


def training_summary(
    grid: Grid, X: pd.DataFrame, y: pd.Series, schema: FileSchema, left_out: Mapping[str, str]
) -> str:
    n_coded = len(schema.categories)
    kinds = f" ({X.shape[1] - n_coded:,} numeric, {n_coded:,} categorical)"
    target = f"{quoted(y.name)} with {counted(len(schema.classes), 'class')}"
    if doubtful := NO_CATEGORY.intersection(schema.classes):
        target += f", including {listed(sorted(doubtful))}"
    counts = y.value_counts(sort=False)
    lone = counts.index[counts == 1] if counts.max() >= 10 else []
    spellings = [schema.classes, *schema.categories.values()]
    return (
        _opening(grid, X, kinds, schema.decimal, target, omissions(left_out))
        + _remark("Classes of one row", [quoted(str(label)) for label in lone])
        + _remark("Kept apart by case alone", [text for v in spellings for text in _twins(v)])
    )


def rows_summary(
    grid: Grid, X: pd.DataFrame, schema: FileSchema, target: str | None, ignored: Iterable[str]
) -> str:
    """Also name the categories that training never saw, since they are often misspelled."""
    new = [
        f"{quoted(str(value))} in {quoted(name)}"
        for name, known in schema.categories.items()
        for value in pd.Index(X[name].dropna().unique(), object).difference(known, sort=False)
    ]
    opening = _opening(grid, X, "", None, target and quoted(target), [*map(quoted, ignored)])
    return opening + _remark("Not seen in training", new)


def omissions(left_out: Mapping[str, str]) -> list[str]:
    return [f"{quoted(name)} ({reason})" for name, reason in left_out.items()]


def _opening(
    grid: Grid,
    X: pd.DataFrame,
    kinds: str,
    decimal: str | None,
    target: str | None,
    omitted: list[str],
) -> str:
    gaps = counted(int(X.isna().to_numpy().sum()), "missing cell")
    parts = [
        f"Read {counted(len(X), 'row')}, {counted(X.shape[1], 'feature')}{kinds}, {gaps}",
        grid.encoding and f"text taken as {grid.encoding}",
        decimal == "," and "decimal commas",
        target and f"target {target}",
        (omitted := [*grid.skipped, *omitted]) and f"left out {shortened(omitted)}",
    ]
    return "; ".join(part for part in parts if isinstance(part, str) and part) + "."


def _remark(heading: str, items: list[str]) -> str:
    return f" {heading}: {shortened(items)}." if items else ""


def _twins(values: Iterable[Any]) -> list[str]:
    """Name the words that differ only by case. Single letters often mean to."""
    alike = defaultdict(list)
    for value in values:
        if isinstance(value, str) and len(value) > 1:
            alike[value.casefold()].append(quoted(value))
    return [" and ".join(words) for words in alike.values() if len(words) > 1]
