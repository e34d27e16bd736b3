"""Indexing the rows of a pandas or Polars data frame. Neither library is imported unless a frame is its."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from meshtag.citation import Citation, Headings
from meshtag.errors import UsageError
from meshtag.formats.tables.columns import TEXT_ROLES, fold, layout_of
from meshtag.indexer.inputs import as_citation, is_missing, joined

Columns: TypeAlias = str | Sequence[str] | None

# Each holds a list for each row: the type of its items, and how to get them.
_ADDED: dict[str, tuple[type, Callable[[Headings], list[Any]]]] = {
    "meshtag_headings": (str, lambda found: [heading.name for heading in found]),
    "meshtag_uis": (str, lambda found: [heading.ui for heading in found]),
    "meshtag_uris": (str, lambda found: [heading.uri for heading in found]),
    "meshtag_scores": (float, lambda found: [heading.score for heading in found]),
    "meshtag_major": (bool, lambda found: [heading.major for heading in found]),
    "meshtag_supplementary": (str, lambda found: [concept.name for concept in found.supplementary]),
    "meshtag_publication_types": (str, lambda found: found.publication_types),
    "meshtag_warnings": (str, lambda found: found.warnings),
}


def _is_of(library: str, frame: object) -> bool:
    return library in sys.modules and isinstance(frame, sys.modules[library].DataFrame)


def _places(names: list[Any], wanted: Columns) -> list[int]:
    places = []
    listed: list[Any] = (
        [] if wanted is None else list(wanted) if isinstance(wanted, list | tuple) else [wanted]
    )
    for name in listed:
        alike = [place for place, own in enumerate(names) if fold(own) == fold(name)]
        if not alike:
            raise UsageError(f"the frame has no column {name!r}; it has {names[:60]}")
        places.append(names.index(name) if name in names else alike[0])
    return places


def _texts(frame: Any, place: int) -> list[str]:
    column = frame.iloc[:, place] if _is_of("pandas", frame) else frame.to_series(place)
    texts = ["" if is_missing(value) else value for value in column.to_list()]
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise UsageError(f"column {column.name!r} must hold text, but row {row} is {type(text).__name__}")
    return texts


def frame_citations(frame: Any, title: Columns, abstract: Columns) -> Iterator[Citation]:
    """A citation for each row. A column that is not named is found as in a table; `[]` names none."""
    if not (_is_of("pandas", frame) or _is_of("polars", frame)):
        hint = "; call collect() first" if hasattr(frame, "collect") else ""
        raise UsageError(f"a pandas or Polars DataFrame is needed, not {type(frame).__name__}{hint}")
    names = list(frame.columns)
    named = {"title": title, "abstract": abstract}
    chosen = {role: _places(names, wanted) for role, wanted in named.items() if wanted is not None}
    taken = {place for places in chosen.values() for place in places}
    layout = layout_of(tuple("" if place in taken else str(name) for place, name in enumerate(names)))
    found = {role: layout.get(role, []) for role in (("title",) if "abstract" in chosen else TEXT_ROLES)}
    texts = {}
    for role, places in (found | chosen).items():
        if places:
            rows = zip(*(_texts(frame, place) for place in places), strict=True)
            is_joined = role in chosen or role == "more_text"
            texts[role] = [joined(row) if is_joined else next(filter(None, row), "") for row in rows]
    if more := texts.pop("more_text", None):
        texts["abstract"] = list(map(joined, zip(texts.get("abstract", more), more, strict=True)))
    if not texts:
        raise UsageError(f"no title or abstract column among {names[:60]}; name them as title= and abstract=")
    if not chosen and not {"title", "text"} & texts.keys():
        message = f"no title column among {names[:60]}, so only abstracts are read; name one as title="
        warnings.warn(message, stacklevel=3)
    return (as_citation(dict(zip(texts, row, strict=True))) for row in zip(*texts.values(), strict=True))


def with_headings(frame: Any, results: Iterable[tuple[Citation, Headings]]) -> Any:
    """A copy of the frame with our columns, which replace those of an earlier run."""
    found = [headings for _, headings in results]
    columns = {name: (kind, list(map(items, found))) for name, (kind, items) in _ADDED.items()}
    if _is_of("polars", frame):
        polars = sys.modules["polars"]
        return frame.with_columns(
            polars.Series(name, lists, polars.List(kind)) for name, (kind, lists) in columns.items()
        )
    series = sys.modules["pandas"].Series
    return frame.assign(
        **{name: series(lists, dtype=object).to_numpy() for name, (_, lists) in columns.items()}
    )
