"""Weka's ARFF, and KEEL's dialect of it.

liac-arff splits the rows. It is told that every attribute is a string, because it would truncate
1.5 in an integer attribute, and it knows neither dates nor KEEL's declarations.
"""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

import arff
import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from convexcover.storage.tables.grid import Column, Grid, Integers, first, tidy
from convexcover.storage.tables.options import check_shape
from convexcover.wording import quoted

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(
    rf"({_QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}}|(numeric|real|integer|string|date)\b)", re.IGNORECASE
)
_ITEM = re.compile(rf"{_QUOTED}|[^,\s][^,]*")


class _Attribute(NamedTuple):
    name: str
    type: str
    values: list[str]


def is_arff(text: str) -> bool:
    opening = r"(?:\s|%[^\n]*+)*+@(?:relation|attribute)\s"
    return re.match(opening, text, re.IGNORECASE) is not None


def read_arff(text: str) -> Grid:
    lines = ((number, line.strip()) for number, line in enumerate(text.split("\n"), 1))
    content = ((number, line) for number, line in lines if line and line[0] != "%")
    attributes, inputs, outputs = _declarations(content)
    body = dict(content)
    check_shape(len(body), len(attributes))
    rows = np.array(list(body), dtype=np.int64)
    columns = [
        _column(attribute, cells, rows)
        for attribute, cells in zip(
            attributes, zip(*_records(body, attributes), strict=True), strict=False
        )
    ]
    if columns and inputs:
        chosen = {Grid(columns).find(name, "@inputs") for name in inputs}
        columns = [c if c in chosen else attrs.evolve(c, unfit="not in @inputs") for c in columns]
    return Grid(columns, named=True, target=outputs[-1] if outputs else None)


def _declarations(
    lines: Iterator[tuple[int, str]],
) -> tuple[list[_Attribute], list[str], list[str]]:
    """Consume the lines up to @data. Return the attributes, and KEEL's inputs and outputs."""
    attributes: list[_Attribute] = []
    inputs: list[str] = []
    outputs: list[str] = []
    for number, line in lines:
        word = line.split()[0]
        keyword, rest = word.lower(), line.removeprefix(word).strip()
        if keyword == "@data" and attributes:
            return attributes, inputs, outputs
        if keyword == "@attribute" and (match := _ATTRIBUTE.match(rest)):
            name, values, kind = match.groups(default="")
            attributes.append(_Attribute(_unquoted(name), kind.lower(), _items(values)))
        elif keyword in ("@input", "@inputs"):
            inputs += _items(rest)
        elif keyword in ("@output", "@outputs"):
            outputs += _items(rest)
        elif keyword != "@relation":
            raise ValueError(
                f"Line {number} is {quoted(line)}, where an @attribute of numeric, nominal, "
                "string or date type, or @data, should be."
            )
    raise ValueError("The file has no @data line. It may be cut short.")


def _items(text: str) -> list[str]:
    return [_unquoted(item.strip()) for item in _ITEM.findall(text)]


def _unquoted(text: str) -> str:
    return tidy(re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text)


def _records(body: dict[int, str], attributes: list[_Attribute]) -> Iterator[list[str | None]]:
    header = ["@relation r", *(f"@attribute a{i} string" for i in range(len(attributes))), "@data"]
    sparse = all(line.startswith("{") for line in body.values())
    zeros = [attribute.values[0] if attribute.values else "0" for attribute in attributes]
    layout = arff.LOD_GEN if sparse else arff.DENSE_GEN
    records = arff.load([*header, *body.values()], return_type=layout)["data"]
    for number, line in body.items():
        try:
            record = next(records)
        except (arff.ArffException, csv.Error, ValueError, IndexError) as error:
            raise ValueError(
                f"Line {number} is {quoted(line)}, which is not {len(attributes)} values with "
                "commas between them. Mend or remove it."
            ) from error
        yield [record.get(i, zero) for i, zero in enumerate(zeros)] if sparse else record


def _column(attribute: _Attribute, cells: tuple[str | None, ...], rows: Integers) -> Column:
    text = pa.array(["" if c in (None, "<null>") else tidy(c or "") for c in cells], pa.string())
    column = Column(attribute.name, text, rows, heading=attribute.name)
    if attribute.type == "date":
        return attrs.evolve(column, unfit="dates or times")
    if attribute.type == "string":
        return column
    if attribute.type:
        return attrs.evolve(column, kind="numeric")
    stray = first(pc.invert(pc.is_in(text, pa.array(["", *attribute.values]))))
    if stray is not None:
        raise ValueError(f"{column.cite(stray)}, which its @attribute line does not list.")
    return attrs.evolve(column, kind="categorical")
