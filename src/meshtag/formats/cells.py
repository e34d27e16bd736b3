"""What a record holds besides its citation: any column by its name, and the results of an earlier run."""

import re
from collections.abc import Sequence
from functools import lru_cache

import msgspec

from meshtag.citation import Citation
from meshtag.formats.json.counting import is_result
from meshtag.formats.json.objects import cell_of
from meshtag.formats.json.results import REVIEWED_KEY, json_values
from meshtag.formats.notation import REVIEWED
from meshtag.formats.record import Cell, Original, first
from meshtag.formats.tables.columns import cell_text, columns_named, fold, layout_of
from meshtag.formats.tables.long import RECORD_COLUMN

_ROLES = ("year", "journal", "language")  # names that serve in every format


class _Suggestion(msgspec.Struct, gc=False):
    ui: str
    score: float


_suggestions = msgspec.json.Decoder(list[_Suggestion]).decode


@lru_cache(maxsize=256)
def _places(name: str, columns: tuple[str, ...]) -> Sequence[int]:
    named = columns_named(name, columns)
    return named or (layout_of(columns).get(fold(name), [])[:1] if fold(name) in _ROLES else [])


def _items(text: str) -> list[str]:
    """Of a list as we write one, or as pandas does: `['D1', 'D2']` or `[0.9 0.8]`."""
    if text.startswith("["):
        return re.findall(r"[^\s,'\"\[\]]+", text)
    return text.replace(" ", "").replace(",", ".").split(";")


class Cells:
    """The columns of a table's row, the keys of a JSON object, or the tags of a tagged record."""

    __slots__ = ("_citation", "_original", "_values", "names")

    def __init__(self, citation: Citation) -> None:
        self._citation = citation
        self._original = original = citation.original or Original("")
        self._values: dict[str, msgspec.Raw] = {}
        if original.text and original.format in ("jsonl", "csv"):
            self._values = original.place or json_values(original.text)
        self.names: tuple[str, ...] = original.columns or tuple(self._values)

    @property
    def is_table_row(self) -> bool:
        """If so, every record of its file or sheet has the same columns."""
        return self._original.format == "csv" and not self._values

    def _at(self, place: int) -> Cell:
        if self._original.columns:
            return self._original.cells[place]
        raw = self._values[self.names[place]]
        try:
            value = msgspec.json.decode(raw)
        except ValueError:  # a huge number, or half a surrogate pair
            return bytes(raw).decode()
        return value if isinstance(value, str) else cell_of(value)

    def get(self, name: str) -> Cell | msgspec.UnsetType:
        """The value in this column, or UNSET if there is no such column."""
        if places := _places(name, self.names):
            if len(places) == 1:
                return self._at(places[0])
            return next((cell for cell in map(self._at, places) if cell not in (None, "")), None)
        role = fold(name)
        value = getattr(self._citation, role, None) or first(self._original.fields, role)
        return value if role in _ROLES and value else msgspec.UNSET

    def column_name(self, name: str) -> str:
        """What the file calls the column that `get` reads: `year` may be its Fiscal Year."""
        places = _places(name, self.names)
        return self.names[places[0]].strip() if places else name

    def _ours(self, name: str) -> str:
        places = _places(name, self.names)
        return cell_text(self._at(places[0])).strip() if places else ""

    @property
    def record_number(self) -> str:
        """In the long layout, what the rows of one record share. Otherwise it is empty."""
        return self._ours(RECORD_COLUMN)

    @property
    def may_be_reviewed(self) -> bool:
        original = self._original
        if original.format in ("jsonl", "csv", "bibtex"):
            return REVIEWED_KEY in self._values or REVIEWED_KEY in self.names
        return REVIEWED in original.text or any("[meshtag]" in str(cell) for cell in original.cells)

    def suggestions(self) -> tuple[list[str], list[float]] | None:
        """The UIs and scores that an earlier run gave, or None. A `ValueError` says what is wrong."""
        if is_result(self._values):
            found = _suggestions(self._values["headings"])
            uis, scores = [one.ui for one in found], [one.score for one in found]
        else:
            plural = "" if _places(RECORD_COLUMN, self.names) else "s"
            listed = self._ours(f"meshtag_ui{plural}")
            if not listed:
                return ([], []) if self._ours("meshtag_mesh_year") or self.record_number else None
            if not _places(f"meshtag_score{plural}", self.names):
                return None
            uis, scores = _items(listed), list(map(float, _items(self._ours(f"meshtag_score{plural}"))))
            if len(uis) != len(scores):
                raise ValueError(f"meshtag_ui{plural} and meshtag_score{plural} differ in length")
        if scores and not (min(scores) >= 0 and max(scores) <= 1 and sum(scores) >= 0):  # NaN fails the last
            raise ValueError("a score is not between 0 and 1")
        return uis, scores
