"""The rows of sums and means that people put under a table."""

import math
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from convexcover.storage.tables.cells import rough_value
from convexcover.storage.tables.grid import Grid

_STATISTIC = re.compile(
    r"(grand )?(total[es]?|totaal|sum|summe|somme|gesamt\w*|mean|average|avg|mittelwert|moyenne"
    r"|median|min(imum)?|max(imum)?|sd|std|stdev|count)\b",
    re.IGNORECASE,
)
MOST_ROWS = 6
#: With fewer rows above it, a row may be their sum by chance, unless it says that it is one.
FEWEST_UNNAMED = 6


def without_totals(grid: Grid) -> Grid:
    """Leave out a last row that sums up those above it, or several that name their statistics."""
    count = len(grid.rows)
    start = max(2, count - MOST_ROWS)
    records = grid.records(start, MOST_ROWS)
    for offset, record in enumerate(records):
        if all(map(_is_named, records[offset + 1 :])) and _sums_up(grid, start + offset, record):
            return grid.without(np.arange(start + offset, count), "totals row")
    return grid


def _is_named(record: Sequence[str]) -> bool:
    return _STATISTIC.match(next(filter(None, record), "")) is not None


def _sums_up(grid: Grid, row: int, record: Sequence[str]) -> bool:
    """Whether at least half of the row's numbers sum up their columns."""
    is_named = _is_named(record)
    verdicts = [
        _sums_up_column(column.cells[:row], stated, is_named)
        for column, cell in zip(grid.columns, record, strict=True)
        if (stated := rough_value(cell))
    ]
    return any(verdicts) and 2 * sum(verdicts) >= len(verdicts)


def _sums_up_column(cells: pa.Array, stated: float, is_named: bool) -> bool:
    """Whether `stated` is the sum; or the mean, in a row that names a statistic."""
    if not is_named:  # Most rows are no sum, which the first few cells show.
        first = _values(cells[:30])
        if np.count_nonzero(first) < FEWEST_UNNAMED or stated < 2 * max(first):
            return False
    values = _values(cells)
    if len(set(values)) < 2:
        return False
    results = [sum(values), np.mean(values)] if is_named else [sum(values)]
    return any(math.isclose(stated, result, rel_tol=2e-3) for result in results)


def _values(cells: pa.Array) -> list[float]:
    return [value for cell in cells.to_pylist() if (value := rough_value(cell.strip())) is not None]
