"""Writing files: whole or not at all, and with users' text kept as text."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TextIO

if TYPE_CHECKING:
    import pandas as pd

Destination = str | os.PathLike[str]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|\t")
#: A signed number, or signs alone: labels such as -1 and +, in which there is nothing to run.
_INERT = re.compile(r"[+-]([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?%?|[+-]+")


def check_destination(path: Destination, inputs: Iterable[Destination] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or is one of the `inputs`."""
    target = Path(path).expanduser()
    refusal = f"Cannot write {str(path)!r}"
    if target.is_dir():
        raise IsADirectoryError(f"{refusal}: it is a folder. Name a file.")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(f"{refusal}: it is read-only. Name another file.")
    if _is_device(target):
        return
    folder = Path(os.path.realpath(target)).parent
    if not folder.is_dir():
        raise FileNotFoundError(f"{refusal}: there is no folder {str(folder)!r}.")
    if not os.access(folder, os.W_OK):
        raise PermissionError(f"{refusal}: its folder is read-only. Name another.")
    sources = (Path(source).expanduser() for source in inputs)
    if target.exists() and any(each.exists() and each.samefile(target) for each in sources):
        raise ValueError(f"{refusal}: it is also an input, which would be lost. Name another file.")


@contextmanager
def atomic_write(path: Destination) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` only once it is complete.

    A file that exists keeps its permissions, and a symbolic link stays one.
    """
    check_destination(path)
    target = Path(path).expanduser()
    if _is_device(target):
        with target.open("wb") as file:
            yield file
        return
    target = target.resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        draft.unlink(missing_ok=True)


def _is_device(path: Path) -> bool:
    """Whether this is a pipe, or such as /dev/null, which must be written and not replaced."""
    return path.exists() and not path.is_file()


def write_csv(frame: "pd.DataFrame", destination: Destination | TextIO) -> None:
    """Write `frame`, without its index, to a path (as UTF-8) or a text stream.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.
    """
    safe = frame.set_axis(range(frame.shape[1]), axis="columns")
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufc":
            safe[position] = safe[position].astype(object).map(inert, na_action="ignore")
    header = [inert(name) for name in frame.columns]
    if isinstance(destination, str | os.PathLike):
        with atomic_write(destination) as file:
            safe.to_csv(file, header=header, index=False, lineterminator="\n")
    else:
        safe.to_csv(destination, header=header, index=False, lineterminator="\n")


def inert(cell: Any) -> str:
    """Spell a cell so that a spreadsheet takes it as text, and never runs it."""
    # Before Python 3.13 a lone carriage return may go unquoted, and then starts a new row.
    text = re.sub(r"\r\n?", "\n", str(cell))
    return f"'{text}" if _FORMULA.match(text) and not _INERT.fullmatch(text) else text
