"""What a caller can say about a file, and how large the file may be."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import TypedDict

MAX_BYTES = 2**30
MAX_COLUMNS = 50_000
MAX_CELLS = 200_000_000
# A sheet is held as a full rectangle of Python objects.
MAX_SHEET_CELLS = 50_000_000

Source = str | PathLike[str]
#: A column's name, or its position from 1.
Key = str | int
Keys = Key | Iterable[Key] | None


class FileOptions(TypedDict, total=False):
    """Settings for a file that is ambiguous. One that is absent or None is found from the file.

    Attributes
    ----------
    separator : str
        One character, ``"tab"`` or ``"space"`` (any run of blanks).
    decimal : {".", ","}
    header : bool
        Whether the table starts with a row of column names.
    names : sequence of str
        Names for the columns. The file then has no header, unless `header` says that it has.
    skip_rows : sequence of int
        Rows to ignore, counted from 1 at the top of the file.
    encoding : str
    sheet : str or int
        A workbook's sheet, by name or by position from 1.
    """

    separator: str | None
    decimal: str | None
    header: bool | None
    names: Sequence[str] | None
    skip_rows: Sequence[int] | None
    encoding: str | None
    sheet: Key | None


def check_options(options: FileOptions) -> None:
    """Refuse an option that would otherwise be ignored or misread."""
    known = FileOptions.__annotations__
    if unknown := sorted(set(options) - set(known)):
        raise TypeError(f"Unknown option {unknown[0]!r}. The known ones are: {', '.join(known)}.")
    for name in ("names", "skip_rows"):
        if isinstance(options.get(name), str):
            raise TypeError(f"{name} takes a list, and not the text {options.get(name)!r}.")
    if options.get("decimal") not in (None, ".", ","):
        raise ValueError(f"--decimal takes '.' or ',', not {options['decimal']!r}.")


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"The file unpacks to more than the limit of {MAX_BYTES:,} bytes. Use a part of it."
        )


def check_shape(rows: int, columns: int, max_cells: int = MAX_CELLS) -> None:
    if columns > MAX_COLUMNS:
        raise ValueError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Use fewer."
        )
    if rows * columns > max_cells:
        raise ValueError(
            f"The table spans {rows:,} rows and {columns:,} columns, and the limit is "
            f"{max_cells:,} cells. Use a part of it."
        )
