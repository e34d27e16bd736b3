"""Amounts of money as people type them: $1,200, 1.200,50 €, (300), 1.5M."""

import math
import re
import unicodedata
from array import array
from dataclasses import dataclass

import numpy as np

from meshtag.analysis.place import RowPlace
from meshtag.arrays import Array
from meshtag.formats.cleaning import is_absent
from meshtag.formats.record import Cell

_LARGEST = 1e18
_SYMBOLS = {"$": "USD", "US$": "USD", "€": "EUR", "EURO": "EUR", "EUROS": "EUR", "£": "GBP", "₹": "INR"}
_CURRENCY = (
    r"[a-z]{0,3}\$|[€£¥₹₩₪₺₽]|euros?|usd|eur|gbp|chf|cad|aud|nzd|jpy|cny|rmb|inr|sek|nok|dkk|pln|czk|huf|brl"
    r"|mxn|zar|krw|sgd|hkd|ils|kr\.?|zł|kč"
)
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "mn": 1e6, "mio": 1e6, "million": 1e6}
_SCALES |= {"b": 1e9, "bn": 1e9, "billion": 1e9}
_AMOUNT = re.compile(
    rf"(?P<sign>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[-(]?) ?(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)"
    rf"(?:e(?P<power>[-+]?\d\d?)|[.,]-|\.)? ?(?P<scale>{'|'.join(_SCALES)})?\.? ?"
    rf"(?P<after>{_CURRENCY})?(?P<end>\)?)",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"\d{1,15}")
_DOLLARS = re.compile(r"\$[1-9]\d{0,2}(?:,\d{3})+(?:\.\d\d)?")
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # its mark may set off decimals or thousands
_DIGITS = re.compile(
    r"(?P<whole>\d*|[1-9]\d{0,2}(?P<thousands>[.,' ])(?:\d{2,3}(?P=thousands))*\d{3})"
    r"(?:(?!(?P=thousands))(?P<point>[.,])(?P<decimals>\d+))?"
)


@dataclass(frozen=True)
class _Undecided:
    row: int
    mark: str
    as_thousands: float
    text: str
    place: RowPlace


class Amounts:
    """The numbers in a column. What a mark means in `1.200` is settled by the rest of its file's column."""

    def __init__(self, column: str) -> None:
        self.column = column
        self.missing = 0
        self.currencies: dict[str, str] = {}  # each one's first spelling
        self._values = array("d")
        self._undecided: list[_Undecided] = []
        self._points: set[str] = set()
        self._thousands: set[str] = set()

    def add(self, cell: Cell, place: RowPlace) -> None:
        if isinstance(cell, int | float) and not isinstance(cell, bool):
            value = float(cell)
        elif _PLAIN.fullmatch(text := str(cell)):
            value = float(text)
        elif _DOLLARS.fullmatch(text):  # the commonest case, quickly
            value = float(text[1:].replace(",", ""))
            self.currencies.setdefault("USD", "$")
            self._thousands.add(",")
        elif cell is None or is_absent(text.strip("$€£ ")):
            self.missing += 1
            value = 0
        else:
            value = self._parse(text, place)
        if not abs(value) < _LARGEST:
            raise place.error(self.column, cell, "is not an amount")
        self._values.append(value)

    def _parse(self, text: str, place: RowPlace) -> float:
        """NaN if it is no amount."""
        plain = " ".join(unicodedata.normalize("NFKC", text[:200]).split()).replace("’", "'")
        plain = re.sub("[−–]", "-", plain)
        found = _AMOUNT.fullmatch(re.sub(r"^([^-]*\d)-$", r"-\1", plain))  # ledgers put the minus last
        if not found or (found["sign"] + found["inner"] == "(") != bool(found["end"]):
            return math.nan
        if found["sign"] and found["inner"]:
            return math.nan
        if currency := found["before"] or found["after"]:
            self.currencies.setdefault(_SYMBOLS.get(currency.upper(), currency.upper()), currency)
        factor = _SCALES.get((found["scale"] or "").lower(), 1) * 10.0 ** int(found["power"] or 0)
        factor *= -1 if found["sign"] + found["inner"] in ("-", "(") else 1
        if (either := _EITHER.fullmatch(found["digits"])) and not found["power"]:
            value = float(either[0].replace(either[1], "")) * factor
            # A sum of money has no three decimals, but dollars and pounds have no dots for thousands.
            if currency and not found["scale"] and not (either[1] == "." and currency in ("$", "£")):
                self._thousands.add(either[1])
            else:
                self._undecided.append(_Undecided(len(self._values), either[1], value, text, place))
            return value
        if not (digits := _DIGITS.fullmatch(found["digits"])):
            return math.nan
        self._points.update(digits["point"] or "")
        self._thousands.update(digits["thousands"] or "")
        whole = digits["whole"].replace(digits["thousands"] or " ", "")
        return float(f"{whole or 0}.{digits['decimals'] or 0}") * factor

    def end_file(self) -> None:
        for cell in self._undecided:
            other = "," if cell.mark == "." else "."
            is_point = cell.mark in self._points or other in self._thousands
            is_thousands = cell.mark in self._thousands or other in self._points
            if is_point and not is_thousands and not self._thousands:
                self._values[cell.row] = cell.as_thousands / 1000
            elif cell.mark not in self._thousands if is_point else not is_thousands and cell.mark == ".":
                size = abs(cell.as_thousands)
                cause = f"may mean {size:.0f} or {size / 1000:g}; write it without a mark for thousands"
                raise cell.place.error(self.column, cell.text, cause)
        self._undecided, self._points, self._thousands = [], set(), set()

    def values(self) -> Array:
        return np.array(self._values)
