"""From an array or a data frame to numbers and category codes."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Literal, Self

import attrs
import numpy as np
import pandas as pd
from pandas.api import types

from convexcover.exceptions import DataWarning
from convexcover.features.categories import as_text, match_categories
from convexcover.features.invariants import are_indices, require
from convexcover.protocol import FloatArray, IndexArray
from convexcover.wording import listed, quoted

Missing = Literal["fill", "error"]

MAX_COLUMNS = 10_000
MAX_CATEGORIES = 1_000
#: Beyond this, squared distances overflow.
MAX_MAGNITUDE = 1e100
#: The codes of an empty cell, and of a category that training never saw.
MISSING, UNSEEN = -1, -2
#: A larger share of unseen cells in a column is more likely a misspelling than news.
MAX_UNSEEN_SHARE = 1 / 3

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal"}
_CATEGORIES = {"string", "boolean", "bytes", "categorical", "mixed", "mixed-integer"}


@attrs.frozen(eq=False)
class Table:
    """Rows as a `Schema` reads them.

    Attributes
    ----------
    numbers : ndarray of shape (n, n_numeric)
        With NaN for a missing cell.
    codes : ndarray of shape (n, n_categorical)
        Positions among the column's categories, or MISSING, or UNSEEN.
    """

    numbers: FloatArray
    codes: IndexArray

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice | IndexArray) -> "Table":
        return Table(self.numbers[rows], self.codes[rows])


@attrs.frozen(eq=False)
class Schema:
    """The columns that a model was trained on.

    Attributes
    ----------
    names : tuple of str
        Every column, in order. Those of an array are called x0, x1 and so on.
    numeric, categorical : ndarray of int
        Positions in `names`.
    categories : tuple of tuple of str
        For each categorical column, its categories as text.
    """

    names: tuple[str, ...]
    numeric: IndexArray
    categorical: IndexArray
    categories: tuple[tuple[str, ...], ...]
    allows_missing: bool

    def __attrs_post_init__(self) -> None:
        parts, texts = [self.numeric, self.categorical], [self.names, *self.categories]
        require(
            all(are_indices(part, len(self.names)) for part in parts)
            and sorted(np.concatenate(parts)) == list(range(len(self.names)))
            and len(self.categories) == len(self.categorical)
            and all(isinstance(text, str) for each in texts for text in each),
            "the columns",
        )

    @classmethod
    def learn(
        cls, X: Any, categorical: Iterable[Hashable] | None = None, missing: Missing = "fill"
    ) -> Self:
        """Tell numbers from categories in `X`, which went through `as_columns`."""
        if missing not in ("fill", "error"):
            raise ValueError(f'missing must be "fill" or "error", not {missing!r}.')
        if X.shape[1] > MAX_COLUMNS:
            raise ValueError(f"X has {X.shape[1]:,} columns, and the limit is {MAX_COLUMNS:,}.")
        frame = pd.DataFrame(X, copy=False)
        names = _names(frame)
        is_categorical = np.zeros(len(names), dtype=bool)
        is_categorical[_positions(categorical, list(frame.columns), names)] = True
        for position, dtype in enumerate(frame.dtypes):
            if not is_categorical[position] and dtype.kind not in "iuf":
                column = frame.iloc[:, position]
                # An array has one type for all its columns, so numbers may have come as text.
                if isinstance(X, np.ndarray) and _spells_numbers(column):
                    continue
                is_categorical[position] = _holds_categories(column, names[position])
        positions = np.flatnonzero(is_categorical)
        categories = tuple(_categories(frame.iloc[:, at], names[at]) for at in positions)
        return cls(names, np.flatnonzero(~is_categorical), positions, categories, missing == "fill")

    def read(self, X: Any) -> Table:
        """Read `X`, which went through `as_columns`, or name the first cell that is wrong."""
        if isinstance(X, pd.DataFrame):
            self._check_order(_names(X))
        elif X.dtype == object or len(self.categorical):
            X = pd.DataFrame(X, copy=False)
        codes = np.empty((len(X), len(self.categorical)), dtype=np.intp)
        for slot, position in enumerate(self.categorical):
            codes[:, slot] = _encode(
                X.iloc[:, position], self.categories[slot], self.names[position]
            )
        numbers = self._numbers(X)
        if not (np.abs(numbers) <= MAX_MAGNITUDE).all():
            huge = f"is infinite or beyond ±{MAX_MAGNITUDE:g}"
            self._refuse(np.abs(numbers) > MAX_MAGNITUDE, self.numeric, huge)
        if not self.allows_missing:
            fault = 'is missing (NaN), and missing="error" refuses to fill it'
            self._refuse(np.isnan(numbers), self.numeric, fault)
            self._refuse(codes == MISSING, self.categorical, fault)
        return Table(numbers, codes)

    def _check_order(self, names: tuple[str, ...]) -> None:
        """scikit-learn checks only the names that are text."""
        if names != self.names and set(names) == set(self.names):
            raise ValueError("The columns must be in the same order as they were in fit.")

    def _numbers(self, X: Any) -> FloatArray:
        if isinstance(X, np.ndarray):
            return np.asarray(X, dtype=np.float64)
        if len(self.categorical):
            X = X.iloc[:, self.numeric]
        if all(dtype.kind in "biuf" for dtype in X.dtypes):
            return X.to_numpy(dtype=np.float64, na_value=np.nan)
        cells = X.astype(object)
        numbers = cells.apply(pd.to_numeric, errors="coerce").to_numpy(np.float64, na_value=np.nan)
        self._refuse(np.isnan(numbers) & cells.notna().to_numpy(), self.numeric, "is not a number")
        return numbers

    def _refuse(self, wrong: Any, positions: IndexArray, fault: str) -> None:
        if wrong.any():
            row, slot = np.argwhere(wrong)[0]
            raise ValueError(
                f"The cell in column {self.names[positions[slot]]!r}, row {row} "
                f"(counting from 0) {fault}."
            )


def _names(frame: pd.DataFrame) -> tuple[str, ...]:
    prefix = "x" if frame.columns.dtype.kind == "i" else ""
    return tuple(f"{prefix}{name}" for name in frame.columns.tolist())


def _spells_numbers(column: pd.Series) -> bool:
    is_text = types.infer_dtype(column) == "string"
    return is_text and pd.to_numeric(column, errors="coerce").count() == column.count()


def _positions(
    wanted: Iterable[Hashable] | None, labels: Sequence[Hashable], names: Sequence[str]
) -> list[int]:
    """Find columns given by name, by position, or by a mask."""
    columns = [] if wanted is None else [wanted] if isinstance(wanted, str | int) else list(wanted)
    if len(columns) == len(names) and all(map(types.is_bool, columns)):
        return [position for position, chosen in enumerate(columns) if chosen]
    known: dict[Hashable, int] = {position: position for position in range(len(names))}
    for spelling in (names, labels):
        known |= {column: position for position, column in enumerate(spelling)}
    if unknown := [column for column in columns if column not in known]:
        raise ValueError(f"categorical names {unknown[0]!r}, which is not a column of X.")
    return [known[column] for column in columns]


def _holds_categories(column: pd.Series, name: str) -> bool:
    if column.count() == 0:  # as in a fold; whatever it holds later is then merely unseen
        return True
    if (kind := types.infer_dtype(column)) in _NUMBERS:
        return False
    if kind not in _CATEGORIES:
        raise ValueError(f"Column {name!r} holds {kind} values: turn them into numbers or text.")
    if kind not in ("categorical", "boolean"):
        values = pd.Series(column.dropna().astype(str).unique())
        is_number = pd.to_numeric(values, errors="coerce").notna()
        if is_number.sum() > max(10, 0.8 * len(values)):
            stray = "".join(f", and also {value!r}" for value in values[~is_number][:1])
            raise ValueError(
                f"Column {name!r} holds numbers as text{stray}. Convert it to numbers, or name it "
                "in categorical= if they are codes."
            )
    return True


def _categories(column: pd.Series, name: str) -> tuple[str, ...]:
    categories = set(_factorize(column)[1])
    if len(categories) > MAX_CATEGORIES:
        raise ValueError(
            f"Column {name!r} has {len(categories):,} categories, and the limit is "
            f"{MAX_CATEGORIES:,}. Drop it if it is an ID or free text, or merge the rare ones."
        )
    return tuple(sorted(categories))


def _encode(column: pd.Series, categories: tuple[str, ...], name: str) -> IndexArray:
    positions, texts = _factorize(column)
    matches = match_categories(texts, categories)
    codes = np.array([*(UNSEEN if at is None else at for at in matches), MISSING])[positions]
    n_unseen, n_present = np.count_nonzero(codes == UNSEEN), np.count_nonzero(codes != MISSING)
    if categories and n_unseen > MAX_UNSEEN_SHARE * n_present:
        unseen = (text for text, at in zip(texts, matches, strict=True) if at is None)
        warnings.warn(
            f"Column {quoted(name)} holds categories that training never saw in {n_unseen:,} of "
            f"{n_present:,} cells: {listed(unseen, 3)}. The model knows {listed(categories, 5)}.",
            DataWarning,
            stacklevel=2,
        )
    return codes


def _factorize(column: pd.Series) -> tuple[IndexArray, list[str]]:
    """Return each cell's position among the distinct values (-1 if missing), and their text."""
    positions, values = pd.factorize(column)
    return positions, [as_text(value) for value in np.asarray(values)]
