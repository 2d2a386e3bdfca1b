"""Sections of text and tables, laid out as plain text or as HTML."""

import re
import textwrap
from html import escape
from typing import NamedTuple

import pandas as pd

from convexcover.wording import aligned, printable

WIDTH = 100


class Section(NamedTuple):
    """A title, then a table of text or entries that have a heading and lines, then notes."""

    title: str
    table: pd.DataFrame | None = None
    entries: tuple[tuple[str, list[str]], ...] = ()
    notes: tuple[str, ...] = ()


def as_text(sections: list[Section]) -> str:
    paragraphs = []
    for title, table, entries, notes in sections:
        lines = _wrap(title, 0)
        if table is not None:
            lines += [f"  {line}" for line in aligned([table.columns, *table.to_numpy()])]
        for heading, conditions in entries:
            lines += _wrap(heading, 2) + [line for c in conditions for line in _wrap_rule(c)]
        paragraphs.append("\n".join(lines + [line for note in notes for line in _wrap(note, 2, 0)]))
    return "\n\n".join(paragraphs)


def as_html(sections: list[Section]) -> str:
    parts = []
    for title, table, entries, notes in sections:
        parts.append(f"<h4>{_markup(title)}</h4>")
        if table is not None:
            parts.append(table.map(printable).to_html(index=False, border=0, escape=True))
        if entries:
            items = (
                f"<dt><b>{_markup(heading)}</b></dt><dd>{'<br>'.join(map(_markup, lines))}</dd>"
                for heading, lines in entries
            )
            parts.append(f"<dl>{''.join(items)}</dl>")
        parts += [f"<p><small>{_markup(note)}</small></p>" for note in notes]
    # The last two classes keep a notebook from typesetting $x$.
    return f'<div class="description tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _markup(text: str) -> str:
    return escape(printable(text))


def _wrap_rule(condition: str) -> list[str]:
    """Break a condition only between terms: before a sign, or after a comma."""
    # No printable text has a NUL, so that stands for a space that does not break.
    joined = re.sub(r"(?<!,) (?![+−] )", "\0", printable(condition))
    return [line.replace("\0", " ") for line in _lines(joined, 6, 2)]


def _wrap(text: str, indent: int, hang: int = 2) -> list[str]:
    return _lines(printable(text), indent, hang)


def _lines(text: str, indent: int, hang: int) -> list[str]:
    first, later = " " * indent, " " * (indent + hang)
    return textwrap.wrap(
        text, WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False
    )
