"""The changes that a row may undergo, and what they cost.

The search holds a row as floats: its numbers, and then its category codes. Candidates for n rows
have the shape (n, k, n_columns).
"""

from collections.abc import Hashable, Mapping
from typing import Any, Self

import attrs
import numpy as np

from convexcover.features.schema import MAX_MAGNITUDE, Table
from convexcover.insight.arguments import Columns, find_category, find_columns, read_scale
from convexcover.model.cover_model import CoverModel
from convexcover.protocol import BoolArray, FloatArray, IndexArray
from convexcover.wording import quoted

#: An infinite bound counts as this many times the training range beyond it.
FAR = 100


@attrs.frozen(eq=False)
class Changes:
    """What may become of some rows.

    Attributes
    ----------
    origins, starts : ndarray of shape (n, n_columns)
        The rows as given, and after the changes that `bounds` and `integer` force.
    low, high, units, is_integer, fills : ndarray of shape (n_numeric,)
        `fills` is the value from which a missing number is taken to move.
    is_free : ndarray of shape (n_columns,)
    choices : list of ndarray
        The codes that each categorical column may change to.
    """

    origins: FloatArray
    starts: FloatArray
    low: FloatArray
    high: FloatArray
    units: FloatArray
    is_integer: BoolArray
    fills: FloatArray
    is_free: BoolArray
    choices: list[IndexArray]

    @classmethod
    def read(
        cls,
        model: CoverModel,
        table: Table,
        fixed: Columns,
        bounds: Mapping[Hashable, Any],
        integer: Columns,
        scale: Any,
    ) -> Self:
        """Check the arguments of `counterfactual`."""
        schema, summary, p = model.schema, model.summary, len(model.schema.numeric)
        order = np.concatenate([schema.numeric, schema.categorical])
        is_free = ~np.isin(order, find_columns(schema, fixed, "fixed"))
        is_integer = np.isin(schema.numeric, find_columns(schema, integer, "integer"))
        low, high = np.nan_to_num([summary.lowest, summary.highest], posinf=0, neginf=0)
        if scale is None:
            units = (high - low) / 4 if summary.deviations is None else summary.deviations
            # A column that was constant in training may still be moved by its bounds.
            units = np.where(units > 0, units, 1.0)
        else:
            units = read_scale(schema, scale)[order]
            is_free &= units != 0
            units = units[:p]
        choices = [np.arange(len(categories)) for categories in schema.categories]
        origins = np.hstack([table.numbers, table.codes])
        starts = origins.copy()
        for at, given in zip(find_columns(schema, bounds, "bounds"), bounds.values(), strict=True):
            slot, name = order.tolist().index(at), quoted(schema.names[at])
            if slot < p:
                low[slot], high[slot], least, most = _interval(given, low[slot], high[slot], name)
                starts[:, slot] = starts[:, slot].clip(least, most)
                continue
            values = [given] if isinstance(given, str) or not np.iterable(given) else given
            if not (codes := [find_category(schema, slot - p, value) for value in values]):
                raise ValueError(f"bounds allows column {name} no category.")
            choices[slot - p] = np.array(codes)
            starts[~np.isin(starts[:, slot], codes), slot] = codes[0]
        low, high = np.where(is_integer, [np.ceil(low), np.floor(high)], [low, high])
        if (is_empty := (low > high) & is_free[:p]).any():
            name = quoted(schema.names[schema.numeric[is_empty.argmax()]])
            raise ValueError(f"No whole number lies within the bounds of column {name}.")
        is_free[p:] &= np.array([len(codes) > 0 for codes in choices], dtype=bool)
        fills = np.clip([each.fill for each in model.embedding.scales], low, high)
        changes = cls(origins, origins, low, high, units, is_integer, fills, is_free, choices)
        starts[:, :p] = np.where(is_integer, starts[:, :p].round(), starts[:, :p])
        return attrs.evolve(changes, starts=changes.allowed(starts[:, None])[:, 0])

    def __getitem__(self, rows: IndexArray | slice) -> Self:
        return attrs.evolve(self, origins=self.origins[rows], starts=self.starts[rows])

    @property
    def n_numeric(self) -> int:
        return len(self.low)

    @property
    def anchors(self) -> FloatArray:
        """The numbers from which a move is measured, (n, n_numeric)."""
        numbers = self.starts[:, : self.n_numeric]
        return np.where(np.isnan(numbers), self.fills, numbers)

    def allowed(self, candidates: FloatArray) -> FloatArray:
        """Round and clip the cells that have changed, and restore those that may not."""
        starts, moved = self.starts[:, None], candidates.copy()
        numbers = moved[..., : self.n_numeric]
        numbers[..., self.is_integer] = numbers[..., self.is_integer].round()
        numbers.clip(self.low, self.high, out=numbers)
        is_kept = (candidates == starts) | np.isnan(candidates) | ~self.is_free
        return np.where(is_kept, starts, moved)

    def cost(self, candidates: FloatArray) -> FloatArray:
        """Sum the moves in their units, and 1 for each new category or filled cell, (n, k)."""
        p, origins = self.n_numeric, self.origins[:, None]
        numbers = candidates[..., :p]
        # fmax takes a cell that is still missing for 0.
        moves = np.fmax(np.abs(numbers - self.anchors[:, None]), 0)
        n_filled = (np.isnan(origins[..., :p]) & ~np.isnan(numbers)).sum(axis=-1)
        n_switched = (candidates[..., p:] != origins[..., p:]).sum(axis=-1)
        return moves @ (1 / np.where(self.units > 0, self.units, 1)) + n_filled + n_switched

    def as_table(self, candidates: FloatArray) -> Table:
        rows, p = candidates.reshape(-1, candidates.shape[-1]), self.n_numeric
        return Table(rows[:, :p], rows[:, p:].astype(np.intp))


def _interval(given: Any, low: float, high: float, name: str) -> tuple[float, float, float, float]:
    """Return where a column may move to, and then the bounds that every answer must keep."""
    try:
        least, most = given
        least, most = (
            float(-np.inf if least is None else least),
            float(np.inf if most is None else most),
        )
    except (TypeError, ValueError):
        least = most = np.nan
    if not (least <= most and least <= MAX_MAGNITUDE and most >= -MAX_MAGNITUDE):
        raise ValueError(f"The bounds of column {name} must be (low, high), and not {given!r}.")
    far = FAR * (high - low)
    lower = low if given[0] is None else low - far if least < -MAX_MAGNITUDE else least
    upper = high if given[1] is None else high + far if most > MAX_MAGNITUDE else most
    return min(lower, most), max(upper, least), least, most
