"""Columns that are no features: row names, IDs, dates, free text and empty ones.

Each function returns the reason to leave a column out, or None.
"""

import re

import numpy as np

from convexcover.protocol import FloatArray
from convexcover.storage.tables.cells import NO_CATEGORY, is_date, is_missing, is_number
from convexcover.storage.tables.grid import Column
from convexcover.wording import quoted

_ID = re.compile(r"(.* )?(id|uuid|guid|identifier)( \d+| no| number)?|id .*")
_ROW_NAMES = re.compile(r"|unnamed \d+( \d+)?|row ?names?")
# These name an ID only above values that hardly repeat.
_SERIAL = re.compile(
    r"index|idx|row|no|nr|key|name|serial|obs|(row|serial|s|sl|sr|sample|case|record|patient"
    r"|subject|customer|user|account|order|hospital|passenger) ?(id|(code )?(code|number|no|nr))"
)
# These name one only above whole numbers that rise from row to row.
_NUMBERED = re.compile(
    r".*(nummer|number| no| nr| num|code)|(mrn|sample|ticket|invoice|order|subject|patient|case"
    r"|respondent|participant|cust|customer|client|member|emp|employee|user|item|product)(id)?"
)


def names_rows(heading: str | None) -> bool:
    """Whether the heading of a first column alone says that it holds IDs or row names."""
    return heading is not None and any(p.fullmatch(_words(heading)) for p in (_ID, _ROW_NAMES))


def screen_name(column: Column, is_first: bool) -> str | None:
    """Judge by the heading, so that an ID is left out even where it would not parse."""
    if column.heading is None:
        return None
    name = _words(column.heading)
    unnamed = _ROW_NAMES.fullmatch(name) and (is_first or name)
    if not (unnamed or _ID.fullmatch(name) or _SERIAL.fullmatch(name)):
        return None
    texts = column.levels[0]
    if any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", text) for text in texts[:1000]):
        return None  # Fractions are measured: an inner diameter, a refractive index.
    repeats = not _hardly_repeats(len(texts), len(column.rows))
    if _ID.fullmatch(name):
        # Such as has_id or id_type.
        is_about_ids = len(set(texts) - NO_CATEGORY) <= 2 or not re.search(
            r"\d", "".join(texts[:99])
        )
        return None if repeats and is_about_ids and name != "id" else "ID"
    if repeats and not (unnamed and name):
        return None
    return "row names" if unnamed else "ID"


def screen_text(column: Column) -> str | None:
    texts, codes = column.levels
    present = np.array([text not in NO_CATEGORY for text in texts])
    words = [text for text in texts if text not in NO_CATEGORY]
    count = int(present[codes].sum())
    sample = [word for word in words[:1000] if not is_missing(word)]
    if not words:
        return "empty"
    if column.kind is None and 3 * sum(map(is_date, sample)) > 2 * len(sample):
        return "dates or times"
    if 2 * len(words) > count and sum(word.count(" ") for word in sample) > 4 * len(sample):
        return "free text"
    if count >= 10 and _hardly_repeats(len(words), count) and not all(map(is_number, sample)):
        return "ID or names"
    return None


def screen_numbers(column: Column, values: FloatArray, is_first: bool) -> str | None:
    if np.isnan(values).all():
        return "empty"
    if not (values[:100] % 1 == 0).all() or not (values % 1 == 0).all():
        return None
    unnamed = is_first and column.heading is None
    count = len(values)
    if np.ptp(values) == count - 1 and len(np.unique(values)) == count:
        # A short run can be real, such as years or doses. A long one is a counter.
        from_start = is_first and values.min() in (0, 1)
        if count >= (5 if unnamed else 20 if from_start else 200):
            return "row numbers"
    if unnamed and count >= 10:
        return _screen_serial(column, values)
    if count < 30 or not _counts_up(values):
        return None
    if _NUMBERED.fullmatch(_words((column.heading or "").replace("#", " no"))):
        return "ID"
    if is_first and (np.ptp(values) >= count or values[0] < 100):
        raise _doubt(column)
    return "row numbers" if is_first else None


def _counts_up(values: FloatArray) -> bool:
    """Whether whole numbers rise as IDs do, which give away the class in a file sorted by it.

    Years rise too, and so do the even steps of an experiment.
    """
    steps = np.diff(values)
    are_years = values[0] >= 1000 and values[-1] <= 2200 and values[-1] >= 1900
    is_designed = steps.min() == steps.max() > 1 or np.mean(values % 5 == 0) > 0.5
    return bool((steps > 0).all() and values[0] >= 0 and not are_years and not is_designed)


def _screen_serial(column: Column, values: FloatArray) -> str | None:
    """Judge a first column of whole numbers that has no name to go by.

    IDs are long and not round, and they hardly repeat. So are populations and prices, and it
    takes one more sign: IDs are issued in batches of rising order, or come back when a case is
    seen again, though the numbers lie too far apart to meet by chance.
    """
    distinct, counts = np.unique(values, return_counts=True)
    if values.min() < 10_000 or len(distinct) < 0.8 * len(values) or np.mean(values % 5 == 0) > 0.5:
        return None
    steps = np.diff(values)
    is_sorted = (steps >= 0).all()
    by_chance = len(distinct) / np.median(np.diff(distinct))
    recurs = np.count_nonzero(counts > 1) > max(2 + 3 * by_chance, 0.03 * len(distinct))
    if recurs or (len(values) >= 30 and not is_sorted and np.mean(steps >= 0) > 0.75):
        return "ID"
    equally_long = len(str(int(distinct[0]))) == len(str(int(distinct[-1]))) >= 7
    if is_sorted or equally_long:
        raise _doubt(column)
    return None


def _doubt(column: Column) -> ValueError:
    name = quoted(column.name)
    return ValueError(
        f"{column.cite(0)} and could be an ID or a measurement. "
        f"Say which with --drop {name} or --include {name}."
    )


def _words(heading: str) -> str:
    """Spell ``PatientID``, ``patient_id`` and ``Patient.Id`` alike."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading))).lower()


def _hardly_repeats(distinct: int, count: int) -> bool:
    return distinct >= 0.9 * count
