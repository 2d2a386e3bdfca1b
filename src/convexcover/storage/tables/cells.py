"""What one cell's text means: a missing value, a number, a date or a word."""

import re

#: Missing wherever they stand.
NO_LABEL = frozenset(
    {"", "?", "NaN", "nan", "<NA>", "\\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
#: Missing among words. Only the usual spellings count: "Na" and "None" are real categories.
NO_CATEGORY = NO_LABEL | {"NA", "N/A", "n/a", "NULL", "null", "NaT"}
#: Missing among numbers, in lower case.
NO_NUMBER = frozenset(
    {text.lower() for text in NO_CATEGORY} | {"none", "missing", "n.a.", "-", "--", "–", "—", "."}
)
#: What may stand between thousands, whichever the decimal mark.
GROUP_MARKS = " '’\u00a0\u2009\u202f"


def _number(decimal: str, thousands: str) -> str:
    whole = rf"(?:[1-9][0-9]{{0,2}}(?:[{thousands}{GROUP_MARKS}][0-9]{{3}})+|[0-9]+)"
    digits = rf"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return rf"[-+−]?{digits}(?:[eE][-+]?[0-9]+)?"


#: The pattern of a number, for each decimal mark.
NUMBERS = {".": _number(".", ","), ",": _number(",", ".")}

_NUMBER = re.compile(rf"{NUMBERS['.']}|{NUMBERS[',']}|[-+]?(?i:inf|infinity)")
_QUANTITY = re.compile(
    r"[-+−(]?(?:[$€£¥₹]|USD|EUR|GBP|CHF)? ?[-+−]?\d[\d.,]*+(?:\s\d{3}[\d.,]*+)*+"
    r"(?!st$|nd$|rd$|th$)\s?(?:[^\d\s]{1,8}[23]?)?"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|[-+]\d\d:?\d\d))?"
_DATE = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){{1,2}}"
    rf"|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[T, ]+{_TIME})?|{_TIME}",
    re.IGNORECASE,
)


def is_missing(text: str) -> bool:
    """Whether `text` would be a missing value among numbers."""
    return text.lower() in NO_NUMBER


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def is_word(text: str) -> bool:
    return not is_missing(text) and not is_number(text)


def is_quantity(text: str) -> bool:
    """Whether `text` is a number with a unit or a currency, such as ``12 kg`` or ``$5``."""
    return _QUANTITY.fullmatch(text) is not None


def is_date(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def rough_value(text: str) -> float | None:
    """Read a number with either decimal mark and no thousands marks, for comparisons only."""
    try:
        return float(text.replace(",", ".")) if is_number(text) else None
    except ValueError:
        return None
