"""Reading the arguments that name a model's columns, categories and classes."""

from collections.abc import Hashable, Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from convexcover.features.categories import as_text, match_categories
from convexcover.features.schema import MISSING, Schema
from convexcover.model.cover_model import CoverModel
from convexcover.protocol import FloatArray
from convexcover.wording import clipped, listed, quoted, shortened

Columns = str | int | Iterable[Hashable] | None


def find_columns(schema: Schema, columns: Columns, argument: str) -> list[int]:
    """Return the positions of columns that are given by name or by position."""
    given = [columns] if isinstance(columns, str | Integral) else [] if columns is None else columns
    known: dict[Hashable, int] = {position: position for position in range(len(schema.names))}
    known |= {name: position for position, name in enumerate(schema.names)}
    positions = []
    for column in given:  # type: ignore[union-attr]
        # A number is a frame's own label before it is a position. A mask is neither.
        position = known.get(f"x{column}") if isinstance(column, Integral) else None
        position = known.get(column) if position is None else position
        if position is None or pd.api.types.is_bool(column):
            raise ValueError(
                f"{argument} names {clipped(repr(column))}, which is not a column. "
                f"The columns are {listed(schema.names)}."
            )
        positions.append(position)
    return positions


def find_category(schema: Schema, slot: int, value: Any) -> int:
    """Return the code of a value of the categorical column at `slot`."""
    if pd.isna(value) and schema.allows_missing:
        return MISSING
    (code,) = match_categories([as_text(value)], schema.categories[slot])
    if code is None:
        raise ValueError(
            f"Column {quoted(schema.names[schema.categorical[slot]])} has no category "
            f"{quoted(as_text(value))}. It has {listed(schema.categories[slot])}."
        )
    return code


def find_class(model: CoverModel, label: Any) -> int:
    """Return the position of a label among the model's classes."""
    classes = pd.Series(model.classes).tolist()
    if np.ndim(label) or label not in classes:
        known = shortened([clipped(repr(each)) for each in classes])
        raise ValueError(f"{clipped(repr(label))} is not a class. The classes are {known}.")
    return classes.index(label)


def read_scale(schema: Schema, scale: Any) -> FloatArray:
    """Return each column's unit, from one number, a sequence or a mapping.

    A categorical column needs none, and then has NaN.
    """
    units = np.full(len(schema.names), np.nan)
    columns: Any = schema.numeric
    if hasattr(scale, "items"):
        named = dict(scale.items())
        columns, scale = find_columns(schema, named, "scale"), list(named.values())
        if absent := [schema.names[at] for at in schema.numeric if at not in columns]:
            raise ValueError(f"scale lacks {listed(absent)}. Give 0 to a column that cannot move.")
    elif np.shape(scale) == units.shape:
        columns = slice(None)
    elif np.shape(scale) not in ((), schema.numeric.shape):
        raise ValueError(
            f"scale needs one number, or one for each of the {len(schema.numeric)} numeric "
            f"columns, and has shape {np.shape(scale)}."
        )
    units[columns] = scale
    if not ((units >= 0) & (units < np.inf))[schema.numeric].all():
        raise ValueError("Each number in scale must be finite and at least 0.")
    return units
