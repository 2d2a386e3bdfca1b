"""Choosing a training table's features, and reading each as numbers or as categories."""

from typing import Any, NamedTuple, Self

import numpy as np

from convexcover.storage.tables.categorical import read_categories
from convexcover.storage.tables.grid import Column, Grid
from convexcover.storage.tables.numeric import Notation, is_numeric, read_numbers
from convexcover.storage.tables.options import Key, Keys
from convexcover.storage.tables.screening import screen_name, screen_numbers, screen_text
from convexcover.storage.tables.summaries import omissions
from convexcover.storage.tables.units import common_unit
from convexcover.wording import shortened

_REPAIR = "Mend the cell, or use --missing, --skip-rows, --categorical or --drop."


class Wishes(NamedTuple):
    """What the user says of columns, by name. Those that are `wanted` are not screened."""

    left_out: dict[str, str]
    categorical: set[str]
    wanted: set[str]
    missing: list[str]

    @classmethod
    def of(
        cls,
        grid: Grid,
        drop: Keys,
        categorical: Keys,
        include: Keys,
        missing: Any,
        groups: Key | None,
    ) -> Self:
        left_out = {column.name: "dropped" for column in grid.find_all(drop, "--drop")}
        if groups is not None:
            left_out[grid.find(groups, "--groups").name] = "groups"
        coded = {column.name for column in grid.find_all(categorical, "--categorical")}
        included = {column.name for column in grid.find_all(include, "--include")}
        texts = [str(each) for each in ([missing] if np.isscalar(missing) else missing or ())]
        return cls(left_out, coded, coded | included, texts)


class Features(NamedTuple):
    """Each feature's values, each other column's reason, and how the numbers were written."""

    values: dict[str, Any]
    left_out: dict[str, str]
    decimal: str | None
    units: dict[str, str]


def choose_features(
    columns: list[Column], wishes: Wishes, first: str, decimal: str | None, separator: str | None
) -> Features:
    """Read those of `columns` that are features. `first` names the file's first column."""
    columns = [column.emptied(wishes.missing) for column in columns]
    screened = [c for c in columns if c.name not in wishes.wanted]
    # By heading first, since an ID need not parse.
    reasons = {c.name: c.unfit or screen_name(c, c.name == first) for c in screened}
    reasons |= wishes.left_out
    remaining = [column for column in columns if not reasons.get(column.name)]
    numeric = [c for c in remaining if c.name not in wishes.categorical and is_numeric(c)]
    units = {column.name: unit for column in numeric if (unit := common_unit(column))}
    notation = Notation(decimal, separator, units, wishes.missing)
    parsed, decimal = read_numbers(numeric, notation, _REPAIR)
    numbers = dict(zip(numeric, parsed, strict=True))
    for c in screened:
        reasons[c.name] = reasons[c.name] or (
            screen_numbers(c, numbers[c], c.name == first) if c in numbers else screen_text(c)
        )
    left_out = {c.name: reason for c in columns if (reason := reasons.get(c.name))}
    kept = [column for column in columns if column.name not in left_out]
    if not kept:
        raise ValueError(
            "No feature is left beside the target. Left out: "
            f"{shortened(omissions(left_out)) or 'nothing'}. Use --include to keep a column."
        )
    values = {c.name: numbers[c] if c in numbers else read_categories(c) for c in kept}
    return Features(values, left_out, decimal, units)
