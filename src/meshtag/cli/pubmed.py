"""`--pmid` and `--search`: citations fetched from PubMed."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from meshtag.citation import Citation
from meshtag.errors import InputError, MeshtagError, UsageError
from meshtag.progress import Progress

pmid = click.option(
    "--pmid",
    "pmids",
    multiple=True,
    metavar="PMID...",
    help="Fetch these from PubMed: numbers, or a file of them.",
)
search = click.option("--search", metavar="QUERY", help="Fetch all that this search finds in PubMed.")

_LABEL = re.compile(r"(?i)\bpmids?\b\s*[:-]?|\bpmid(?=\d)|(https?:/+)?[\w.]*ncbi\.nlm\.nih\.gov/(pubmed/)?")


def _words(text: str) -> list[str]:
    return re.findall(r"""[^\s,;/"']+""", _LABEL.sub(" ", text))


def _is_pmid(word: str) -> bool:
    return re.fullmatch(r"0*[1-9][0-9]{0,8}", word) is not None


def _lists_pmids(text: str) -> bool:
    """Whether an argument is PMIDs rather than the name of a file."""
    words = _words(text)
    return bool(words) and all(map(_is_pmid, words))


def parse_pmids(values: Iterable[str]) -> list[str]:
    """Each PMID once, in order. A value holds PMIDs or PubMed addresses, or names a file of them."""
    found = []
    for value in values:
        if _lists_pmids(value):
            found += _words(value)
        elif len(value) < 255 and Path(value).is_file():
            found += _from_file(Path(value))
        else:
            wrong = (word for word in _words(value) if not _is_pmid(word))
            named = value if "." in value else next(wrong, value)
            raise UsageError(f"--pmid: {named!r} is neither a PMID nor a file")
    return list(dict.fromkeys(word.lstrip("0") for word in found))


def _from_file(path: Path) -> list[str]:
    try:
        lines = [_words(line) for line in path.read_text("utf-8-sig").splitlines()]
    except UnicodeDecodeError as error:
        raise InputError(path, "not UTF-8 text; save it as UTF-8") from error
    for number, words in enumerate(lines, 1):
        for word in words:
            if not _is_pmid(word):
                raise InputError(path, f"{word[:40]!r} is not a PMID", number)
    if not any(lines):
        raise InputError(path, "lists no PMIDs")
    return [word for words in lines for word in words]


def fetched(values: Iterable[str], query: str | None) -> Iterator[Citation]:
    """The citations of these `--pmid` values, then those that the query finds."""
    from meshtag.nlm.eutils import Eutils
    from meshtag.nlm.http import Client

    if query is not None and not query.strip():
        raise UsageError("--search needs a query")
    pmids, progress = parse_pmids(values), Progress(visible=True)
    missing: list[str] = []
    with Client(progress) as client:
        eutils = Eutils(client)
        wanted = list(dict.fromkeys([*pmids, *(eutils.search(query) if query else ())]))
        yield from eutils.fetch(wanted, missing.append)
    if not wanted:
        raise MeshtagError(f"PubMed finds nothing for {query!r}")
    if len(missing) == len(wanted):
        raise MeshtagError(f"not found in PubMed: {', '.join(missing)}")
    if missing:
        progress.note(f"warning: {len(missing):,} not found in PubMed: {', '.join(missing)}")
