"""Reading a portfolio: each record's headings, group and weight."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import partial
from itertools import chain, groupby, pairwise
from pathlib import Path

import msgspec
import numpy as np
from scipy.sparse import csr_array

from meshtag.analysis.amounts import Amounts
from meshtag.analysis.groups import Grouping, Groups
from meshtag.analysis.place import RowPlace
from meshtag.analysis.scores import HeadingRows
from meshtag.arrays import Array, batched
from meshtag.citation import Citation
from meshtag.errors import InputError
from meshtag.formats import reviewed_headings
from meshtag.formats.cells import Cells
from meshtag.formats.cleaning import printable
from meshtag.formats.reading import Located
from meshtag.formats.tables.columns import fold, listing
from meshtag.mesh import Vocabulary
from meshtag.threads import map_in_order

Scorer = Callable[[list[Citation]], csr_array]
_BATCH = 192
_LONGEST_TITLE = 200


class Origin(Enum):
    """Whose headings a record is counted by."""

    INDEXED = "indexed now"
    STORED = "an earlier run's"
    REVIEWED = "a reviewer's"
    OWN = "its own"
    NONE = "none"


@dataclass(frozen=True)
class Request:
    own: bool = False  # count the records' own headings, not suggestions
    by: str | None = None
    weight: str | None = None
    by_year_if_possible: bool = False  # without `by`
    with_titles: bool = False


@dataclass(frozen=True)
class Portfolio:
    files: list[str]
    origins: list[Origin]
    known: csr_array  # records by descriptors
    scores: csr_array
    stored_ranges: list[slice]  # the records of each file that holds an earlier run's scores
    by: str | None
    grouping: Grouping
    amounts: Amounts | None
    weights: Array
    ids: list[str]
    titles: list[str]  # empty unless they were asked for
    with_own: int  # the records that were indexed now although they have headings
    unknown: Counter[str]


class PortfolioReader:
    def __init__(self, request: Request, vocabulary: Vocabulary) -> None:
        self._request, self._vocabulary = request, vocabulary
        self._known, self._scores = HeadingRows(vocabulary), HeadingRows(vocabulary)
        by = request.by or ("year" if request.by_year_if_possible else None)
        self._groups = Groups(by) if by else None
        self._amounts = Amounts(request.weight) if request.weight else None
        asked = (by, self._groups), (request.weight, self._amounts)
        self._columns = [(name, column) for name, column in asked if name and column]
        self._by_names: set[str] = set()  # what the files call that column
        self._files: list[str] = []
        self._starts: list[int] = []
        self._origins: list[Origin] = []
        self._ids: list[str] = []
        self._titles: list[str] = []
        self._with_own = 0
        self._seen: set[str] = set()
        self._doubts: list[tuple[str, InputError]] = []

    def read(self, records: Iterable[Located], load_scorer: Callable[[], Scorer], jobs: int = 1) -> Portfolio:
        """The model is loaded only if a record needs it."""
        files = groupby(records, key=lambda record: record.file)
        batches = batched(chain.from_iterable(self._read_file(*file) for file in files), _BATCH)
        if first := next(batches, None):
            for rows, scores in map_in_order(partial(_scored, load_scorer()), chain([first], batches), jobs):
                self._scores.add_matrix(rows, scores)
        for name, error in self._doubts:
            if name not in self._seen:
                raise error
        size, starts = len(self._origins), pairwise([*self._starts, len(self._origins)])
        grouping = self._grouping()
        return Portfolio(
            files=self._files,
            origins=self._origins,
            known=self._known.matrix(size),
            scores=self._scores.matrix(size),
            stored_ranges=[slice(a, b) for a, b in starts if Origin.STORED in self._origins[a:b]],
            by=self._groups.column if self._groups and grouping else None,
            grouping=grouping or Grouping([None], np.zeros(size, np.intp)),
            amounts=self._amounts,
            weights=self._amounts.values() if self._amounts else np.ones(size),
            ids=self._ids,
            titles=self._titles,
            with_own=self._with_own,
            unknown=self._known.unknown + self._scores.unknown,
        )

    def _grouping(self) -> Grouping | None:
        if not self._groups or self._request.by:
            return self._groups.grouping() if self._groups else None
        try:
            found = self._groups.grouping()
        except InputError:  # nobody asked for this column
            return None
        return found if found.is_time and len(found.labels) > 1 else None

    def _read_file(self, file: str, records: Iterable[Located]) -> Iterator[tuple[int, Citation]]:
        """Takes note of each record, and yields those that the model has to score."""
        self._files.append(file)
        self._starts.append(len(self._origins))
        unseen = {name for name in (self._request.by, self._request.weight) if name}
        previous, names = "", tuple[str, ...]()
        for _, line, citation in records:
            cells, row = Cells(citation), len(self._origins)
            place, names = RowPlace(file, line, row - self._starts[-1] + 1), cells.names
            number = cells.record_number
            if number and number == previous:  # a further row of the long layout
                if self._origins[-1] is Origin.STORED:
                    self._add_stored(row - 1, cells, place)
                continue
            previous = number
            if place.record == 1:
                self._name_groups(cells)
            for name, column in self._columns:
                cell = cells.get(name)
                if cell is msgspec.UNSET and fold(name) == "file":
                    cell = Path(file).name
                if cell is not msgspec.UNSET:
                    unseen.discard(name)
                column.add(None if cell is msgspec.UNSET else cell, place)
            if unseen and cells.is_table_row:
                break
            self._origins.append(self._add_headings(row, citation, cells, place))
            self._ids.append(citation.id or "")
            if self._request.with_titles:
                self._titles.append((citation.title or citation.abstract)[:_LONGEST_TITLE])
            if self._origins[-1] is Origin.INDEXED:
                yield row, citation
        if unseen:
            found = f"; found: {listing(names)}" if names else ""
            error = InputError(file, printable(f"no column is named {min(unseen)!r}{found}"))
            if len(self._origins) - self._starts[-1] != 1:
                raise error
            self._doubts.append((min(unseen), error))  # one document of a folder may lack what others have
        self._seen.update({name for name, _ in self._columns} - unseen)
        if self._amounts:
            self._amounts.end_file()

    def _name_groups(self, cells: Cells) -> None:
        """As the files do, while they agree."""
        if self._groups:
            asked = self._columns[0][0]
            self._by_names.add(own := cells.column_name(asked))
            self._groups.column = own if len(self._by_names) == 1 else asked

    def _add_headings(self, row: int, citation: Citation, cells: Cells, place: RowPlace) -> Origin:
        reviewed = reviewed_headings(citation, self._vocabulary) if cells.may_be_reviewed else None
        if reviewed is not None:
            self._known.add(row, [heading.ui or heading.name for heading in reviewed])
            return Origin.REVIEWED
        if self._request.own and citation.headings:
            self._known.add(row, [heading.ui or heading.name for heading in citation.headings])
            return Origin.OWN
        if self._add_stored(row, cells, place):
            return Origin.STORED
        self._with_own += bool(citation.headings)
        has_text = citation.title or citation.abstract
        return Origin.INDEXED if has_text and not self._request.own else Origin.NONE

    def _add_stored(self, row: int, cells: Cells, place: RowPlace) -> bool:
        try:
            suggestions = cells.suggestions()
        except ValueError as error:
            cause = f"the headings of an earlier run cannot be read ({error}); index the file again"
            raise InputError(place.file, printable(cause), place.line) from error
        if suggestions:
            self._scores.add(row, *suggestions)
        return suggestions is not None


def _scored(score: Scorer, batch: list[tuple[int, Citation]]) -> tuple[list[int], csr_array]:
    return [row for row, _ in batch], score([citation for _, citation in batch])
