"""Names and counts as people read them. `--help` imports this, so it needs no numpy."""

import re
from collections.abc import Iterable, Sequence

#: Control codes, line breaks and overrides of direction, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str, *, keep_layout: bool = False) -> str:
    """Spell out what a terminal or a page would obey. `keep_layout` spares tabs and newlines."""
    kept = "\t\n" if keep_layout else ""
    return _UNPRINTABLE.sub(lambda at: at[0] if at[0] in kept else ascii(at[0])[1:-1], text)


def clipped(name: object, longest: int = 32) -> str:
    """Make a user's name printable, and short enough for a table or a figure."""
    return _cut(printable(str(name)), longest)


def quoted(text: str) -> str:
    """Show a user's text in a message."""
    return repr(_cut(text, 60))


def listed(names: Iterable[str], most: int = 12) -> str:
    """Quote the first few `names`, and count the rest."""
    return shortened([quoted(name) for name in names], most)


def shortened(items: Sequence[str], most: int = 12) -> str:
    """Join the first few `items`, and count the rest."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"


def aligned(rows: Iterable[Iterable[object]], n_left: int = 1) -> list[str]:
    """Lay out a table in lines, its first `n_left` columns to the left and the others right."""
    from rich.cells import cell_len

    texts = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]

    def padded(place: int, cell: str) -> str:
        room = " " * (widths[place] - cell_len(cell))  # a Chinese character takes two cells
        return cell + room if place < n_left else room + cell

    return ["  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in texts]


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."
