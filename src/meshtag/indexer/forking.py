"""Indexing a long input in worker processes. Forking is for a command to decide on, and not a library."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, islice

import msgspec
from msgspec import msgpack

from meshtag.arrays import batched
from meshtag.citation import Citation, Heading, Headings
from meshtag.forking import CAN_FORK, Function, forked
from meshtag.indexer.indexer import Indexer, IndexRequest, batch_size
from meshtag.indexer.passages import Indexed, is_long
from meshtag.models.base import DEFAULT_PROFILE
from meshtag.text.language import load_identifier
from meshtag.threads import map_in_order

LEAST_RECORDS = 1536  # below this, threads finish as soon
_FIRST = 32  # records that are indexed before the fork


class _WorkerInput(msgspec.Struct, array_like=True, gc=False):
    title: str
    abstract: str
    journal: str | None
    year: int | None


class _WorkerOutput(msgspec.Struct, array_like=True, gc=False):
    headings: list[Heading]
    publication_types: list[str]
    supplementary: list[Heading]
    warnings: list[str]


class ForkingIndexer(Indexer):
    """Gives the same results as `Indexer`. Its workers get and send MessagePack."""

    def _batches(self, request: IndexRequest, records: Iterator[Citation], jobs: int) -> Iterator[Indexed]:
        # The sentence encoder's runtime has threads of its own, which a fork would lose.
        if jobs == 1 or not CAN_FORK or self._profile != DEFAULT_PROFILE:
            yield from super()._batches(request, records, jobs)
            return
        groups = batched(records, LEAST_RECORDS)
        first = next(groups, [])
        records = chain(first, chain.from_iterable(groups))
        if len(first) < LEAST_RECORDS:
            yield from super()._batches(request, records, jobs)
            return
        # What is loaded on first use is loaded before the fork, so that the workers share it.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(load_identifier)
            yield from self._batches(request, islice(records, _FIRST), 1)
        with forked(partial(self._answer, request), jobs) as ask:
            batches = batched(records, batch_size(jobs + 2))  # a worker needs more memory than a thread
            yield from map_in_order(partial(self._index_through, ask, request), batches, jobs + 1, jobs)

    def _index_through(self, ask: Function, request: IndexRequest, citations: list[Citation]) -> Indexed:
        texts = [_WorkerInput(c.title, c.abstract, c.journal, c.year) for c in citations if not is_long(c)]
        results = iter(msgpack.decode(ask(msgpack.encode(texts)), type=list[_WorkerOutput]))
        return [
            (c, self._index_long(request, c) if is_long(c) else self._headings(next(results)))
            for c in citations
        ]

    def _headings(self, result: _WorkerOutput) -> Headings:
        return Headings(**msgspec.structs.asdict(result), mesh_year=self.vocabulary.year)

    def _answer(self, request: IndexRequest, texts: bytes) -> bytes:
        citations = [
            Citation(**msgspec.structs.asdict(t)) for t in msgpack.decode(texts, type=list[_WorkerInput])
        ]
        return msgpack.encode(
            [
                _WorkerOutput(headings, headings.publication_types, headings.supplementary, headings.warnings)
                for batch in self._batches(request, iter(citations), 1)
                for _, headings in batch
            ]
        )
