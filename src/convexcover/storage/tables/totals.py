"""The rows of sums and means that people put under a table."""

import math
import re
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np
import pyarrow as pa

from convexcover.storage.tables.cells import rough_value
from convexcover.storage.tables.grid import Grid

_SUM = r"(grand )?total[es]?|totaal|sum|summe|somme|gesamt\w*"
_MEAN = r"mean|average|avg|mittelwert|moyenne"
_STATISTIC = rf"{_SUM}|{_MEAN}|median|min(imum)?|max(imum)?|sd|std|stdev|count"
MOST_ROWS = 6
#: With fewer rows above it, a row may be their sum by chance, unless it says that it is one.
FEWEST_UNNAMED = 6


def without_totals(grid: Grid) -> Grid:
    """Leave out a row that sums up those above it, if only other statistics follow."""
    count = len(grid.rows)
    start = max(2, count - MOST_ROWS)
    records = grid.records(start, MOST_ROWS)
    for row, record in enumerate(records, start):
        is_last = all(_is_called(_STATISTIC, later) for later in records[row - start + 1 :])
        if is_last and _sums_up(grid.take(np.arange(row)), record):
            return grid.without(np.arange(row, count), "totals row")
    return grid


def _is_called(names: str, record: Sequence[str]) -> bool:
    return re.match(rf"({names})\b", next(filter(None, record), ""), re.IGNORECASE) is not None


def _sums_up(above: Grid, record: Sequence[str]) -> bool:
    """One sum proves a row that says so. Means, and sums with no name, must be half its numbers."""
    pairs = [(column, cell) for column, cell in zip(above.columns, record, strict=True) if cell]
    numbers = [(column.cells, value) for column, cell in pairs if (value := rough_value(cell))]
    # A name that the rows above have too is a category, such as a size called Average.
    is_named = _is_called(f"{_SUM}|{_MEAN}", record) and pairs[0][1] not in pairs[0][0].levels[0]
    if is_named and _is_called(_SUM, record):
        return any(_gives(sum, *pair) for pair in numbers)
    if is_named:
        return 2 * sum(_gives(fmean, *pair) for pair in numbers) >= max(len(numbers), 1)
    found = sum(_may_be_sum(*pair) and _gives(sum, *pair) for pair in numbers)
    return found >= max(2, len(numbers) / 2)


def _may_be_sum(cells: pa.Array, stated: float) -> bool:
    """Most rows are no sum, which the first few cells show."""
    first = _values(cells[:30])
    return sum(map(bool, first)) >= FEWEST_UNNAMED and stated >= 2 * max(first)


def _gives(statistic: Callable[[list[float]], float], cells: pa.Array, stated: float) -> bool:
    values = _values(cells)
    return len(set(values)) > 1 and math.isclose(stated, statistic(values), rel_tol=2e-3)


def _values(cells: pa.Array) -> list[float]:
    return [value for cell in cells.to_pylist() if (value := rough_value(cell.strip())) is not None]
