"""Columns of amounts that are all in one unit, such as 12 kg, $5 or 5%."""

import attrs
import pyarrow.compute as pc

from convexcover.storage.tables.cells import is_missing, is_number, unit_of
from convexcover.storage.tables.grid import Column


def common_unit(column: Column) -> str | None:
    """Return the unit that every cell has, but for the missing ones."""
    if column.kind is not None:
        return None
    cells = (text.strip() for text in column.cells[:8].to_pylist())
    if any(map(is_number, cells)):
        return None
    units = {unit_of(text) for text in column.levels[0] if not is_missing(text)}
    return units.pop() if len(units) == 1 else None


def without_unit(column: Column, unit: str) -> Column:
    """Take `unit` out of the cells that have it. An amount in brackets is negative."""
    texts, codes = column.levels
    bare = [_bare(text, unit) if unit_of(text) == unit else text for text in texts]
    return attrs.evolve(column, cells=pc.take(bare, codes))


def _bare(text: str, unit: str) -> str:
    before, _, after = text.partition(unit)
    number = before.strip() + after.strip()
    return f"-{number[1:-1]}" if number[0] + number[-1] == "()" else number
