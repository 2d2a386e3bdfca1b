"""Columns of numbers: which they are, and their values."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from convexcover.protocol import FloatArray
from convexcover.storage.tables.cells import (
    GROUP_MARKS,
    NO_NUMBER,
    is_missing,
    is_number,
    rough_value,
    unit_of,
)
from convexcover.storage.tables.decimals import SAMPLE, find_marks, matches, trusts_points
from convexcover.storage.tables.grid import Column, first
from convexcover.storage.tables.units import without_unit


def is_numeric(column: Column) -> bool:
    """Whether the column is meant to hold numbers, even if some cells are spoilt."""
    if column.kind is not None:
        return column.kind == "numeric"
    sample = column.cells.take(np.arange(0, len(column.rows), len(column.rows) // SAMPLE + 1))
    if _cast(sample) is not None:
        return True
    counts = Counter(text.strip() for text in sample.to_pylist())
    if all(map(is_missing, counts)):
        counts = Counter(column.levels[0])
    present = [text for text in counts if not is_missing(text)]
    numbers = [text for text in present if is_number(text)]
    # A few codes such as "4wd" are no quantities, but three amounts in one unit are.
    amounts = [text for text in present if unit_of(text)]
    units = Counter(map(unit_of, amounts))
    if len(numbers) > 1 or max(units.values(), default=0) > 2:
        numbers += amounts
    by_cells = 2 * sum(counts[t] for t in numbers) >= sum(counts[t] for t in present)
    return bool(numbers) and (by_cells or 2 * len(numbers) > len(present))


class Notation(NamedTuple):
    """What is known of how a file writes numbers.

    `decimal` is the user's word, and `habit` the mark of the training file. `units` are by column,
    and `missing` are the texts that stand for a gap, in any spelling of the same number.
    """

    decimal: str | None
    separator: str | None
    units: Mapping[str, str]
    missing: Sequence[str]
    habit: str | None = None


def read_numbers(
    columns: list[Column], notation: Notation, repair: str
) -> tuple[list[FloatArray], str | None]:
    """Parse `columns`, and also return the file's decimal mark if it shows one.

    `repair` ends the message about a spoilt cell.
    """
    decimal, separator, units, missing, habit = notation
    sentinels = [value for value in map(rough_value, missing) if value is not None]
    bare = [_bare(column, units.get(column.name), decimal) for column in columns]
    trusted = trusts_points(bare, separator, habit)
    plain = cache(_plain)  # A column that is tried here is not parsed again below.
    marks, common = ["."] * len(bare), None
    has_points = all(c.decimal == "." or (trusted and not c.decimal) for c in bare)
    if not has_points or any(plain(column, ".") is None for column in bare):
        marks, common = find_marks(bare, separator, habit)
    result = []
    for given, column, mark in zip(columns, bare, marks, strict=True):
        if (values := plain(column, mark)) is None:
            values = _parse(column, mark, repair)
        for index in np.flatnonzero(np.isinf(values))[:1]:
            raise ValueError(f"{column.cite(index)}, which is not finite. Mend or empty the cell.")
        if sentinels:
            values = np.where(np.isin(values, sentinels), np.nan, values)
        result.append(_as_shares(given, values) if units.get(column.name) == "%" else values)
    return result, decimal or common


def _bare(column: Column, unit: str | None, decimal: str | None) -> Column:
    """Return the column without its unit, and with its decimal mark if that is known."""
    if column.kind == "numeric":
        return attrs.evolve(column, decimal=".")
    column = without_unit(column, unit) if unit else column
    return attrs.evolve(column, decimal=decimal) if decimal else column


def _as_shares(column: Column, values: FloatArray) -> FloatArray:
    """Read 5% as 0.05, which is what a spreadsheet stores. In text, a bare 0.5 could be either."""
    has_sign = pc.match_substring(column.text, "%").to_numpy(zero_copy_only=False)
    most_bare = 1 if column.decimal or column.kind else 0
    for index in np.flatnonzero(~has_sign & (np.abs(values) > most_bare))[:1]:
        raise ValueError(f"{column.cite(index)}, where training had percentages. Add its % sign.")
    return np.where(has_sign, values / 100, values)


def _cast(cells: pa.Array) -> FloatArray | None:
    try:
        return pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _plain(column: Column, mark: str) -> FloatArray | None:
    """The fast path, for cells that are missing or written as a program writes numbers."""
    if mark == ",":
        if pc.match_substring(column.cells, ".").true_count:
            return None
        column = attrs.evolve(column, cells=pc.replace_substring(column.cells, ",", "."))
    # Arrow is slow to fail, so a few cells go first.
    values = None if _cast(column.cells[:SAMPLE]) is None else _cast(column.cells)
    if values is None and _cast(_present(column.text[:SAMPLE])) is not None:
        return _cast(_present(column.text))
    return values


def _present(text: pa.Array) -> pa.Array:
    missing = pc.is_in(pc.ascii_lower(text), pa.array(sorted(NO_NUMBER)))
    return pc.if_else(missing, None, text)


def _parse(column: Column, mark: str, repair: str) -> FloatArray:
    text = _present(column.text)
    if (index := first(pc.invert(matches(text, mark)))) is not None:
        cell = text[index].as_py()
        if not is_number(cell):
            raise ValueError(f"{column.cite(index)}, which is not a number. {repair}")
        if "inf" in cell.lower():
            raise ValueError(f"{column.cite(index)}, which is not finite. Mend or empty the cell.")
        raise ValueError(
            f"{column.cite(index)}, but the decimal mark is {mark!r} (see --decimal). {repair}"
        )
    thousands = "," if mark == "." else "."
    text = pc.replace_substring_regex(text, f"[{thousands}{GROUP_MARKS}]", "")
    text = pc.replace_substring(pc.replace_substring(text, "−", "-"), ",", ".")
    return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
