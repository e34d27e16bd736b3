"""Searching PubMed and fetching its records through E-utilities."""

import io
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from functools import partial
from typing import TypeVar

import msgspec

from meshtag.arrays import batched
from meshtag.citation import Citation
from meshtag.errors import InputError
from meshtag.formats.xml.pubmed import changes
from meshtag.nlm.http import Client, ServiceError, TransientError, base_url, is_html

T = TypeVar("T")

MOST_HITS = 9_999  # of one search, however it is paged
BATCH = 200
# NLM allows 3 requests a second, or 10 with a key; the margin is for requests that arrive bunched.
SPACING, SPACING_WITH_KEY = 0.36, 0.11

_EARLIEST = date(1700, 1, 1)
_HIGHEST_PMID = 2**27
_ERROR = re.compile(rb'(?i)\A\s*\{[^{]*"error"\s*:\s*"([^"]*)|<ERROR>([^<]*)')


class _Hits(msgspec.Struct):
    count: int = -1
    idlist: list[str] = []
    error: str = msgspec.field(default="", name="ERROR")
    errorlist: dict[str, list[str]] = {}
    warninglist: dict[str, list[str]] = {}


class _Reply(msgspec.Struct):
    esearchresult: _Hits


class Eutils:
    """Keeps within NLM's rate limit. `NCBI_API_KEY` and `NCBI_EMAIL` are sent if they are set."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._base = base_url("MESHTAG_EUTILS_URL")
        identity = {"api_key": os.environ.get("NCBI_API_KEY"), "email": os.environ.get("NCBI_EMAIL")}
        self._form = {"db": "pubmed", "tool": "meshtag"} | {k: v.strip() for k, v in identity.items() if v}
        self._spacing = SPACING_WITH_KEY if identity["api_key"] else SPACING
        self._next_request = 0.0

    def search(self, query: str) -> list[str]:
        """The PMID of every match."""
        hits = self._search(query)
        note = self._client.progress.note
        ignored = [p for said in hits.errorlist.values() for p in said]
        if ignored := ignored + hits.warninglist.get("quotedphrasesnotfound", []):
            note(f"warning: PubMed did not find, and may have ignored: {'; '.join(ignored)}")
        note(f"PubMed has {hits.count:,} citations for the search")
        if hits.count <= len(hits.idlist):
            return hits.idlist
        pmids = list(dict.fromkeys(self._by_date(query, _EARLIEST, date.today() + timedelta(366))))
        if len(pmids) < hits.count:
            raise ServiceError(
                f"PubMed counted {hits.count:,} citations but listed {len(pmids):,}; try again"
            )
        return pmids

    def count(self, query: str) -> int:
        """How many citations match. None of them is listed."""
        form = {"term": query, "retmax": "0", "retmode": "json"}
        return self._call("esearch", form, partial(_hits, listed=0)).count

    def fetch(self, pmids: Iterable[str], not_found: Callable[[str], None]) -> Iterator[Citation]:
        """The citations, in the order asked for. PubMed leaves out unknown PMIDs: they go to `not_found`."""
        for batch in batched(pmids, BATCH):
            found = self._call("efetch", {"id": ",".join(batch), "retmode": "xml"}, _citations)
            for pmid in batch:
                if pmid in found:
                    yield found[pmid]
                else:
                    not_found(pmid)

    def _by_date(self, query: str, first: date, last: date) -> Iterator[str]:
        """Halve the span, newest half first, until each part can be listed. A record has one entry date."""
        span = {"datetype": "edat", "mindate": f"{first:%Y/%m/%d}", "maxdate": f"{last:%Y/%m/%d}"}
        hits = self._search(query, **span)
        if hits.count <= len(hits.idlist):
            yield from hits.idlist
        elif first < last:
            middle = first + (last - first) // 2
            yield from self._by_date(query, middle + timedelta(1), last)
            yield from self._by_date(query, first, middle)
        else:
            yield from self._by_pmid(query, span, 1, _HIGHEST_PMID)

    def _by_pmid(self, query: str, span: dict[str, str], low: int, high: int) -> Iterator[str]:
        """The same by PMID, for a day on which too many entered."""
        hits = self._search(f"({query}) AND {low}:{high}[uid]", **span)
        if hits.count <= len(hits.idlist):
            yield from hits.idlist
        elif high - low >= MOST_HITS:
            middle = (low + high) // 2
            yield from self._by_pmid(query, span, middle + 1, high)
            yield from self._by_pmid(query, span, low, middle)
        else:
            raise ServiceError(f"PubMed cannot list all the matches of {span['mindate']}; narrow the search")

    def _search(self, query: str, **span: str) -> _Hits:
        form = {"term": query, "retmax": str(MOST_HITS), "retmode": "json", **span}
        return self._call("esearch", form, partial(_hits, listed=MOST_HITS))

    def _call(self, utility: str, form: dict[str, str], parse: Callable[[bytes], T]) -> T:
        """Always by POST: any number of PMIDs fit, and the key stays out of addresses and messages."""
        url = f"{self._base}/{utility}.fcgi"

        def attempt() -> T:
            time.sleep(max(0.0, self._next_request - time.monotonic()))
            self._next_request = time.monotonic() + self._spacing
            reply = self._client.once(url, self._form | form)
            if is_html(reply):
                raise TransientError("the reply is an HTML page")
            if error := _ERROR.search(reply):
                raise _reported((error[1] or error[2] or b"").decode(errors="replace"))
            return parse(reply)

        return self._client.retry(url, attempt)


def _reported(error: str) -> TransientError:
    """E-utilities report a busy server and a bad query in the same way, so both are tried again."""
    return TransientError(f"PubMed says: {' '.join(error.split())}")


def _hits(reply: bytes, listed: int) -> _Hits:
    try:
        # Its error messages hold raw line ends, which JSON does not allow.
        hits = msgspec.json.decode(reply.replace(b"\n", b" "), type=_Reply, strict=False).esearchresult
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise TransientError(f"the reply is not a search result ({error})") from error
    if hits.error:
        raise _reported(hits.error)
    if hits.count < 0 or len(hits.idlist) < min(hits.count, listed):
        raise TransientError("the reply is incomplete")
    return hits


def _citations(reply: bytes) -> dict[str, Citation]:
    try:
        found = sorted(changes(io.BytesIO(reply), name="the reply"), key=lambda change: change.version)
    except InputError as error:
        raise TransientError(str(error)) from error
    return {change.pmid: change.citation for change in found if change.citation}
