"""From a file to a grid of cells. The content tells the format, since extensions often lie."""

import gzip
import io
import re
import zlib
from pathlib import Path

import attrs
import chardet

from convexcover.storage.tables.formats.bundled import LOADERS, read_bundled
from convexcover.storage.tables.formats.delimited import read_delimited
from convexcover.storage.tables.formats.parquet import read_parquet
from convexcover.storage.tables.formats.weka import is_arff, read_arff
from convexcover.storage.tables.formats.workbook import read_workbook
from convexcover.storage.tables.grid import Grid
from convexcover.storage.tables.options import (
    MAX_BYTES,
    FileOptions,
    Source,
    check_bytes,
    check_options,
)

#: With any more to choose from, chardet takes ordinary cp1252 files for them.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_FORMATS = "CSV, TSV, ARFF, KEEL, xlsx or Parquet"


def read_grid(source: Source, options: FileOptions) -> Grid:
    """Read the cells of a file, or of one of scikit-learn's tables."""
    check_options(options)
    path = Path(source).expanduser()
    if str(source) in LOADERS and not path.is_file():
        return read_bundled(str(source))
    data = _unpacked(path)
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, options)
    if re.match(rb"PAR1[\x00-\x08\x0e-\x1f]", data):
        return read_parquet(data)
    given = options.get("encoding")
    encoding = given or _detected(data)
    text = _decoded(data, encoding)
    del data
    is_guess = not given and not encoding.lower().startswith("utf") and not text.isascii()
    grid = _read_text(text, options.get("separator"))
    return attrs.evolve(grid, encoding=encoding if is_guess else None)


def _read_text(text: str, separator: str | None) -> Grid:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if is_arff(text):
        return read_arff(text)
    if re.match(r'\s*(\[?\s*\{\s*"|<\?xml|<!doctype|<html)', text, re.IGNORECASE):
        raise ValueError(f"The file is JSON, XML or HTML. Save the table as {_FORMATS}.")
    return read_delimited(text, separator)


def _unpacked(path: Path) -> bytes:
    if not path.exists():
        raise FileNotFoundError(
            f"There is no file {str(path)!r}. Give a path, or one of {', '.join(LOADERS)}."
        )
    check_bytes(path.stat().st_size)
    with path.open("rb") as file:
        # A pipe has no size to check beforehand.
        data = file.read() if path.is_file() else file.read(MAX_BYTES + 1)
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"The gzip file is damaged or cut short: {error}.") from error
    check_bytes(len(data))
    return data


def _detected(data: bytes) -> str:
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    if found["encoding"] is None:
        raise ValueError(f"The file is not {_FORMATS}. If it is text, give its --encoding.")
    return found["encoding"]


def _decoded(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"The file cannot be read as {encoding} ({error}). Give its --encoding."
        ) from error
