"""Grouping records by a column. A column of dates, however they are typed, groups them by year."""

import re
from array import array
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TypeAlias

import numpy as np

from meshtag.analysis.place import RowPlace
from meshtag.arrays import Array
from meshtag.formats.cleaning import is_absent, one_line
from meshtag.formats.record import Cell
from meshtag.formats.tables.columns import cell_text

Label: TypeAlias = str | int | None

_EMPTY = ("", "nan", "null", "#n/a", "<na>", "nat")  # but "NA" and "None" may be a region or a phase
_Y, _YY = r"(1[5-9]\d\d|2[01]\d\d)", r"(1[5-9]\d\d|2[01]\d\d|'?\d\d)"
_M, _D = r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?"
_NAME = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|märz|apr(?:il)?|ma[yi]|jun[ei]?|jul[yi]?|aug(?:ust)?"
    r"|sep(?:t|tember)?|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?|spring|summer|fall|autumn|winter)"
)
_GAP, _TIME = r"[-/., ]{1,2}", r"(?:(?:t|,? )\d\d?:\d\d.*)?"
_DATES = [
    re.compile(pattern + _TIME)
    for pattern in (
        rf"{_Y}(?:\.0+| ?fy)?",
        rf"(?:f?fy|cy|fiscal year|fiscal)[-_ ]?{_YY}",
        rf"{_Y}{_GAP}(?:{_M}{_GAP}{_D}|{_NAME}(?:{_GAP}(?:{_D}|{_NAME}))?)",
        rf"{_Y}(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])",
        rf"(?:{_D}{_GAP}(?:{_M}|{_NAME})|(?:{_M}|{_NAME}){_GAP}{_D}|{_NAME}){_GAP}{_YY}",
    )
]
# Alone in a column these are periods of their own, such as the financial year 2011-12.
_MONTHS = [re.compile(rf"{_Y}[-/]{_M}"), re.compile(rf"{_M}[-/.]{_Y}")]
_PERIOD = re.compile(rf"(?:fy ?)?{_Y}[-–/ ]?(?:\d\d|\d{{4}}|[qh][1-4])")
_FISCAL = r"(?:fy ?)?"
_SPAN = re.compile(rf"{_FISCAL}{_YY} ?[-–/] ?{_YY}")
_QUARTERS = [
    re.compile(rf"{_FISCAL}(?P<year>{_YY})[-/ ]?(?P<part>[qh][1-4])"),
    re.compile(rf"(?P<part>[qh][1-4])[-/ ]?{_FISCAL}(?P<year>{_YY})"),
]
_DATE_NAME = re.compile(r"(?i:(?<![a-z])date)|Date")  # start_date or startDate, but not candidate
_WHOLE = re.compile(r"0|-?[1-9]\d{0,14}")


def _year(text: str, patterns: list[re.Pattern[str]]) -> int | None:
    found = next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None)
    return _full_year(found[1]) if found else None


def _serial_year(text: str) -> int | None:
    """Of a date that a spreadsheet wrote as its number of days."""
    found = re.fullmatch(r"([1-6]\d{4})(?:[.,]\d+)?", text)
    return (date(1899, 12, 30) + timedelta(int(found[1]))).year if found else None


def _full_year(digits: str) -> int:
    year = int(digits.lstrip("'"))
    return year if year > 99 else year + (1900 if year >= 69 else 2000)  # as strptime does


def _period(text: str) -> tuple[int, str] | None:
    """The year and the part of a quarter such as Q1 2020, or of a financial year such as 2019/20."""
    if span := _SPAN.fullmatch(text):
        start, end = map(_full_year, span.groups())
        is_year = len(span[1]) == 4 or text.startswith("fy")  # 18-19 may be ages
        return (start, "") if is_year and (end - start) % 100 == 1 and end <= start + 1 else None
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _QUARTERS)), None)
    return (_full_year(found["year"]), found["part"]) if found else None


def _periods(texts: list[str | None]) -> tuple[list[Label], list[Label]] | None:
    """If all are periods: each by its period's first spelling, and those in the order of time."""
    periods = {text: _period(text.casefold()) for text in texts if text and not is_absent(text)}
    spellings = {period: text for text, period in reversed(periods.items()) if period}
    if not periods or None in periods.values():
        return None
    labels: list[Label] = [spellings[found] if (found := periods.get(text or "")) else None for text in texts]
    return labels, [*map(spellings.get, sorted(spellings)), *[None] * (None in labels)]


@dataclass(frozen=True)
class Grouping:
    labels: list[Label]  # in order, with None last
    numbers: Array  # of each record's label
    is_time: bool = False
    from_dates: bool = False  # whether the labels are the years of dates


class Groups:
    """The values in a column. Those that differ only in letter case or spaces are one group."""

    def __init__(self, column: str) -> None:
        self.column = column
        self._numbers = array("i")
        self._typed: dict[str, int] = {}
        self._seen: dict[str, int] = {}  # the same values, in lower case
        self._first: list[tuple[str, RowPlace]] = []

    def add(self, cell: Cell, place: RowPlace) -> None:
        if (number := self._typed.get(typed := cell_text(cell))) is None:
            text = one_line(typed)
            number = self._typed[typed] = self._seen.setdefault(text.casefold(), len(self._first))
            if number == len(self._first):
                self._first.append((text, place))
        self._numbers.append(number)

    def _years(self) -> list[Label] | None:
        """Each value's year, if most of the records that have a value have a date."""
        name, sizes = self.column, np.bincount(self._numbers, minlength=len(self._seen))
        filled = [not is_absent(text) and text != "nat" for text in self._seen]
        years = [_year(text, _DATES) for text in self._seen]
        if _DATE_NAME.search(name):
            years = [year or _serial_year(text) for year, text in zip(years, self._seen, strict=True)]
        if any(years) or _DATE_NAME.search(name):
            years = [year or _year(text, _MONTHS) for year, text in zip(years, self._seen, strict=True)]
        is_of_time = _DATE_NAME.search(name) or re.search("(?i)year|fy", name)
        are_codes = all(map(_WHOLE.fullmatch, filter(None, self._seen))) and not is_of_time
        if 2 * sizes[list(map(bool, years))].sum() < max(sizes[filled].sum(), 1):
            return None
        for (text, place), year, is_filled in zip(self._first, years, filled, strict=True):
            if is_filled and not year:
                if are_codes:
                    return None
                raise place.error(
                    self.column, text, "is not a year or a date, as the column's other values are"
                )
        return list(years)

    def grouping(self) -> Grouping:
        texts = [None if text.casefold() in _EMPTY else text for text, _ in self._first]
        periods = _periods(texts)
        years = None if periods else self._years()
        given = list(filter(None, texts))
        labels: list[Label] = years or list(texts)
        if not years and all(map(_WHOLE.fullmatch, given)):
            labels = [text and int(text) for text in texts]
        labels, ordered = periods or (labels, sorted(dict.fromkeys(labels), key=_order))
        numbers = {label: number for number, label in enumerate(ordered)}
        return Grouping(
            ordered,
            np.array([numbers[label] for label in labels])[self._numbers],
            is_time=bool(years or periods) or all(_PERIOD.fullmatch(text.casefold()) for text in given),
            from_dates=bool(years) and any(map(_is_date, given)),
        )


def _is_date(text: str) -> bool:
    """Of a value in a column of years and dates."""
    return not is_absent(text) and not _year(text.casefold(), _DATES[:2])


def _order(label: Label) -> tuple[bool, int, str]:
    """Phase 2 comes before Phase 10."""
    if isinstance(label, str):
        return False, 0, re.sub(r"\d+", lambda digits: digits[0].zfill(12), label.casefold())
    return label is None, label or 0, ""
