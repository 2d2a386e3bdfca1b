"""From a file to a grid of cells. The content tells the format, since extensions often lie."""

import codecs
import gzip
import io
import json
import re
import zlib
from os import PathLike
from pathlib import Path

import attrs
from bs4 import UnicodeDammit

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
from convexcover.storage.writing import user_path

_FORMATS = "CSV, TSV, ARFF, KEEL, xlsx or Parquet"
#: How text that is no table begins, and what to do with it.
_OTHER_TEXT = {
    r'\s*(\[?\s*\{\s*"|<\?xml|<!doctype|<html)': f"JSON, XML or HTML. Save it as {_FORMATS}",
    r"((#.*\n|[-+\d. ]*\n)*+[-+\d.,]+([ \t]+(qid|\d+):[-+\d.e]+)++[ \t]*(#.*)?(\n|$)){2}": (
        "in LIBSVM format. Read it with scikit-learn's load_svmlight_file, or save it as CSV"
    ),
}


def read_grid(source: Source, options: FileOptions) -> Grid:
    """Read the cells of a file, or of one of scikit-learn's tables."""
    check_options(options)
    if not isinstance(source, str | PathLike):
        raise TypeError(
            f"A table is read from a path, and not from a {type(source).__name__}. "
            "A data frame or an array needs no reading: pass it to fit."
        )
    path = user_path(source)
    if str(source) in LOADERS and not path.is_file():
        return read_bundled(str(source))
    data = _unpacked(path)
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, options)
    if re.match(rb"PAR1[\x00-\x08\x0e-\x1f]", data):
        return read_parquet(data)
    text, notes = _decoded(data, options.get("encoding"))
    del data
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    for opening, what in _OTHER_TEXT.items():
        if re.match(opening, text[:1_000_000], re.IGNORECASE):
            raise ValueError(f"The file is {what}.")
    skipped = set(options.get("skip_rows") or ())
    if is_arff(text):
        grid = read_arff(text, skipped)
    else:
        grid = read_delimited(text, options.get("separator"), skipped)
    return attrs.evolve(grid, notes=notes + grid.notes)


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


def _decoded(data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """Return the text, and a note if its encoding is a guess."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), []
        except (UnicodeError, LookupError) as error:
            raise ValueError(f"The file cannot be read as {encoding}: {error}.") from error
    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return "", []  # UnicodeDammit takes no text for a failure.
    # The first that decodes is taken. Latin-1 decodes anything, so no detector is ever asked.
    found = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252", "latin-1"])
    text = found.unicode_markup or ""
    controls = re.findall(r"[\0-\x08\x0e-\x19]", text[:10_000])
    if found.original_encoding == "latin-1" or len(controls) > 2 + len(text[:10_000]) / 50:
        raise ValueError(f"The file is not {_FORMATS}. If it is text, give its --encoding.")
    return text, ["The text is taken as Windows-1252."] * (found.original_encoding == "cp1252")
