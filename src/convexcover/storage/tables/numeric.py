"""Columns of numbers: which they are, which decimal mark they use, and their values."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from convexcover.protocol import FloatArray
from convexcover.storage.tables.cells import (
    GROUP_MARKS,
    NO_NUMBER,
    NUMBERS,
    is_missing,
    is_number,
    is_quantity,
)
from convexcover.storage.tables.grid import Column, first

_SAMPLE = 1000


def is_numeric(column: Column) -> bool:
    """Whether the column is meant to hold numbers, even if some cells are spoilt."""
    if column.kind is not None:
        return column.kind == "numeric"
    sample = column.cells.take(np.arange(0, len(column.rows), len(column.rows) // _SAMPLE + 1))
    if _cast(sample) is not None:
        return True
    counts = Counter(text.strip() for text in sample.to_pylist())
    if all(map(is_missing, counts)):
        counts = Counter(column.levels[0])
    present = [text for text in counts if not is_missing(text)]
    numbers = [text for text in present if is_number(text)]
    # A few codes such as "4wd" are no quantities, but three amounts in one unit are.
    amounts = [text for text in present if is_quantity(text) and not is_number(text)]
    units = Counter(re.sub(r"[-+−\d.,\s]", "", text) for text in amounts)
    del units[""]  # Dates and versions, such as 1.2.3.
    if len(numbers) > 1 or max(units.values(), default=0) > 2:
        numbers += amounts
    by_cells = 2 * sum(counts[t] for t in numbers) >= sum(counts[t] for t in present)
    return bool(numbers) and (by_cells or 2 * len(numbers) > len(present))


def read_numbers(
    columns: list[Column], decimal: str | None, separator: str | None, repair: str
) -> list[FloatArray]:
    """Parse `columns` with one decimal mark. `repair` ends the message about a spoilt cell."""
    # Semicolons come from places where 1.234 may be a thousand and more.
    trust_points = decimal == "." or (decimal is None and separator != ";")
    plain = [_plain(c) if trust_points or _is_typed(c) else None for c in columns]
    usual = decimal or "."
    if decimal is None and any(values is None for values in plain):
        usual = _find_decimal([c for c in columns if not _is_typed(c)], trust_points)
    result = []
    for column, values in zip(columns, plain, strict=True):
        mark = usual
        if mark == "," and (_is_typed(column) or (decimal is None and _needs_points(column))):
            mark = "."
        if values is None or mark == ",":
            values = _parse(column, mark, repair)
        for index in np.flatnonzero(np.isinf(values))[:1]:
            raise ValueError(f"{column.cite(index)}, which is not finite. Mend or empty the cell.")
        result.append(values)
    return result


def _is_typed(column: Column) -> bool:
    return column.kind == "numeric"


def _needs_points(column: Column) -> bool:
    """Whether the cells make sense only with a decimal point, as after pasting from elsewhere."""
    text = _present(column.text)
    if not pc.match_substring(text, ".").true_count:
        return False
    return not _matches(text, ".").false_count and _matches(text, ",").false_count > 0


def _cast(cells: pa.Array) -> FloatArray | None:
    try:
        return pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _plain(column: Column) -> FloatArray | None:
    """The fast path, for cells that are missing or written as a program writes numbers."""
    # Arrow is slow to fail, so a few cells go first.
    values = None if _cast(column.cells[:_SAMPLE]) is None else _cast(column.cells)
    if values is None and _cast(_present(column.text[:_SAMPLE])) is not None:
        return _cast(_present(column.text))
    return values


def _present(text: pa.Array) -> pa.Array:
    missing = pc.is_in(pc.ascii_lower(text), pa.array(sorted(NO_NUMBER)))
    return pc.if_else(missing, None, text)


def _matches(text: pa.Array, mark: str) -> pa.Array:
    return pc.match_substring_regex(text, f"^{NUMBERS[mark]}$")


def _find_decimal(columns: list[Column], trust_points: bool) -> str:
    """Find the mark from a cell that is a number with one mark and not with the other."""
    for stop in (_SAMPLE, None):
        votes = {".": 0, ",": 0}
        for column in columns:
            point, comma = (_matches(column.text[:stop], mark) for mark in votes)
            votes["."] += pc.and_not(point, comma).true_count
            votes[","] += pc.and_not(comma, point).true_count
        if any(votes.values()):
            return max(votes, key=votes.__getitem__)
    for column in columns:
        marked = pc.match_substring_regex(column.text, "," if trust_points else "[.,]")
        if (index := first(pc.and_(marked, _matches(column.text, ".")))) is not None:
            raise ValueError(
                f"{column.cite(index)}, where the mark could stand before decimals or between "
                "thousands. Give the decimal mark with --decimal . or --decimal ,"
            )
    return "."


def _parse(column: Column, mark: str, repair: str) -> FloatArray:
    text = _present(column.text)
    if (index := first(pc.invert(_matches(text, mark)))) is not None:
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
