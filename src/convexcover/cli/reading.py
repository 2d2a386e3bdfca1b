"""The flags that say how to read a table."""

import csv
import functools
import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from convexcover.cli.options import Command, SkipUnlabelled, Target, columns_option


def _file_options(
    separator: Annotated[
        str | None, Option(metavar="CHAR", help="One character, tab or space.")
    ] = None,
    decimal: Annotated[str | None, Option(metavar="CHAR", help="The decimal mark: . or ,")] = None,
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether column names come first.")
    ] = None,
    names: Annotated[
        str | None, Option(metavar="A,B,...", help="Column names; with --header, in its place.")
    ] = None,
    skip_rows: Annotated[
        list[str] | None, Option(metavar="ROWS", help="Rows to ignore, from 1: 2 or 1-3,40.")
    ] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="Such as shift-jis.")] = None,
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="A workbook's sheet, by name or position.")
    ] = None,
) -> dict[str, Any]:
    return {
        "separator": separator,
        "decimal": decimal,
        "header": header,
        "names": None if names is None else next(csv.reader([names], skipinitialspace=True)),
        "skip_rows": skip_rows and _row_numbers(",".join(skip_rows)),
        "encoding": encoding,
        "sheet": sheet,
    }


def _column_options(
    target: Target = None,
    drop: Annotated[list[str] | None, columns_option("Leave a column out.")] = None,
    categorical: Annotated[list[str] | None, columns_option("Read as categories.")] = None,
    include: Annotated[
        list[str] | None, columns_option("Use though it looks like an ID, a date or free text.")
    ] = None,
    missing: Annotated[
        list[str] | None,
        Option(metavar="VALUE", help="Also a missing cell, such as -999. May repeat."),
    ] = None,
    skip_unlabelled: SkipUnlabelled = False,
    groups: Annotated[
        str | None,
        Option(metavar="COL", help="Keep rows with the same value here in one fold. No feature."),
    ] = None,
) -> dict[str, Any]:
    return {
        "target": target,
        "drop": drop,
        "categorical": categorical,
        "include": include,
        "missing": missing,
        "skip_unlabelled": skip_unlabelled,
        "groups": groups,
    }


def reads_rows(command: Command) -> Command:
    """Add the flags for an ambiguous file. `command` gets `reading`, keywords for `read_rows`."""
    return _with_options(command, _file_options)


def reads_table(command: Command) -> Command:
    """Add the flags for a training table. `command` gets `reading`, keywords for `load_table`."""
    return _with_options(command, _column_options, _file_options)


def _with_options(command: Command, *groups: Callable[..., dict[str, Any]]) -> Command:
    """Show typer the parameters of the `groups` in place of the keyword `reading`."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        reading: dict[str, Any] = {}
        for group in groups:
            reading |= group(**{p.name: arguments.pop(p.name) for p in _parameters(group)})
        command(**arguments, reading=reading)

    shown = [p for each in (command, *groups) for p in _parameters(each) if p.name != "reading"]
    vars(run)["__signature__"] = inspect.Signature(shown)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return run


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return [p.replace(kind=p.KEYWORD_ONLY) for p in inspect.signature(function).parameters.values()]


def _row_numbers(text: str) -> list[int]:
    rows: list[int] = []
    for part in text.split(","):
        span = re.fullmatch(r"([0-9]+)(?:-([0-9]+))?", part.strip())
        first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
        if not 1 <= first <= last < first + 10**6:
            raise ValueError(
                f"--skip-rows takes row numbers from 1, as in 2 or 1-3,40, and ranges of up to a "
                f"million rows, not {part!r}."
            )
        rows += range(first, last + 1)
    return rows
