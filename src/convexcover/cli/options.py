"""The arguments and options that several commands share."""

import csv
import functools
import inspect
import math
import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

Command = Callable[..., None]

#: The default, so that the same command gives the same result twice.
SEED = 0


def _check_jobs(jobs: int) -> int:
    if jobs == 0:
        raise BadParameter("give 1 or more, or -1 for one worker a core")
    return jobs


Data = Annotated[
    str, Argument(metavar="DATA", help="A table's file, or iris, wine, breast-cancer or digits.")
]
Target = Annotated[
    str | None,
    Option(metavar="COL", help="The column of labels, by name or by position from 1."),
]
Seed = Annotated[
    int, Option(min=0, max=2**32 - 1, metavar="N", help="Another seed makes other random choices.")
]
Jobs = Annotated[
    int,
    Option(
        metavar="N",
        callback=_check_jobs,
        help="Workers; -1 for one a core. The result does not depend on it.",
    ),
]
MaxRegions = Annotated[
    int | None, Option(min=1, metavar="N", help="Keep at most this many regions.")
]
ClassWeight = Annotated[
    list[str] | None,
    Option(metavar="WEIGHT", help="balanced, or LABEL=WEIGHT, which may repeat. Others weigh 1."),
]


def columns_option(purpose: str) -> Any:
    """Make an option that takes columns."""
    return Option(metavar="COL", help=f"{purpose} May repeat, or list several with commas.")


def _file_options(
    separator: Annotated[
        str | None, Option(metavar="CHAR", help="One character, tab or space.")
    ] = None,
    decimal: Annotated[str | None, Option(metavar="CHAR", help="The decimal mark: . or ,")] = None,
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether column names come first.")
    ] = None,
    names: Annotated[
        str | None, Option(metavar="A,B,...", help="Column names for a file without a header.")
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
) -> dict[str, Any]:
    return {"target": target, "drop": drop, "categorical": categorical, "include": include}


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


def names_in(given: list[str] | None) -> list[str]:
    """Return the distinct names `given` to a flag that may repeat, or list them with commas."""
    return list(dict.fromkeys(name.strip() for text in given or () for name in text.split(",")))


def class_weights(given: list[str] | None, classes: Iterable[Any]) -> Any:
    """Turn what --class-weight was `given` into the `class_weight` of an estimator."""
    if not given or given == ["balanced"]:
        return given[0] if given else None
    labels = {str(label): label for label in classes}
    weights = dict.fromkeys(labels.values(), 1.0)
    for text in given:
        # A label may hold commas, so they separate pairs only where the whole names no class.
        for pair in [text] if text.rpartition("=")[0] in labels else text.split(","):
            name, _, number = map(str.strip, pair.rpartition("="))
            if name not in labels:
                known = ", ".join(map(repr, list(labels)[:12]))
                raise ValueError(
                    f"--class-weight takes balanced or LABEL=WEIGHT, not {pair!r}. "
                    f"The labels include {known}."
                )
            weights[labels[name]] = _weight(number)
    return weights


def _weight(text: str) -> float:
    try:
        weight = float(text)
    except ValueError:
        weight = math.nan
    if not 0 < weight < math.inf:
        raise ValueError(f"A weight in --class-weight must be a positive number, not {text!r}.")
    return weight
