"""Joins concurrent requests into one call of the model, which costs far less a record."""

import asyncio
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from msgspec.structs import replace

from meshtag.citation import Citation, Headings
from meshtag.indexer import Indexer

BATCH = 64
WORTH_A_THREAD = 8  # A call has a high fixed cost, so fewer than this wait for the batch that is running.
MOST_CHARACTERS = 100_000  # of a field; a whole book would hold up every other request


class IndexOptions(NamedTuple):
    limit: int | None = None
    threshold: float | None = None
    explain: bool = False


class _Waiting(NamedTuple):
    citation: Citation
    options: IndexOptions
    result: asyncio.Future[Headings]


class Batcher:
    """Nothing waits for a timer: a batch is whatever arrived while the model was busy."""

    def __init__(self, indexer: Indexer, jobs: int) -> None:
        self._indexer = indexer
        self._jobs = jobs
        self._threads = ThreadPoolExecutor(jobs, "meshtag-model")
        self._queue: deque[_Waiting] = deque()
        self._running: set[asyncio.Task[None]] = set()

    def suggest(self, citation: Citation, options: IndexOptions) -> asyncio.Future[Headings]:
        loop = asyncio.get_running_loop()
        title, abstract = citation.title[:MOST_CHARACTERS], citation.abstract[:MOST_CHARACTERS]
        text = replace(citation, title=title, abstract=abstract)
        waiting = _Waiting(text, options, loop.create_future())
        self._queue.append(waiting)
        loop.call_soon(self._start_batches)  # not at once: the caller may have more to add
        return waiting.result

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _start_batches(self) -> None:
        self._running = {batch for batch in self._running if not batch.done()}
        while len(self._running) < self._jobs and len(self._queue) >= (
            WORTH_A_THREAD if self._running else 1
        ):
            batch = asyncio.create_task(self._settle(self._take()))
            batch.add_done_callback(lambda _: self._start_batches())
            self._running.add(batch)

    def _take(self) -> list[_Waiting]:
        """The oldest request, and those behind it that ask for the same."""
        options = self._queue[0].options
        batch: list[_Waiting] = []
        others: list[_Waiting] = []
        while self._queue and len(batch) < BATCH:
            waiting = self._queue.popleft()
            (batch if waiting.options == options else others).append(waiting)
        self._queue.extendleft(reversed(others))
        return batch

    async def _settle(self, batch: list[_Waiting]) -> None:
        try:
            results = await asyncio.get_running_loop().run_in_executor(self._threads, self._index, batch)
        except Exception as error:
            if len(batch) > 1:  # One request's failure must not become the others'.
                for waiting in batch:
                    await self._settle([waiting])
            elif not batch[0].result.cancelled():
                batch[0].result.set_exception(error)
            return
        for waiting, headings in zip(batch, results, strict=True):
            if not waiting.result.cancelled():
                waiting.result.set_result(headings)

    def _index(self, batch: list[_Waiting]) -> list[Headings]:
        limit, threshold, explain = batch[0].options
        citations = [waiting.citation for waiting in batch]
        indexed = self._indexer.index(citations, limit=limit, threshold=threshold, explain=explain)
        return [headings for _, headings in indexed]
