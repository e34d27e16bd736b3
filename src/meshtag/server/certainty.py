"""Scores uploaded records in the background, so that the least certain can be reviewed first."""

import asyncio
import logging
import sqlite3

from meshtag.citation import Headings
from meshtag.server.batcher import BATCH, Batcher, IndexOptions
from meshtag.server.store import Store

logger = logging.getLogger(__name__)

RETRY_SECONDS = 5


def candidates(threshold: float) -> IndexOptions:
    """The headings that a reviewer can bring into view by lowering the threshold."""
    return IndexOptions(limit=60, threshold=min(0.02, threshold))


def certainty(headings: Headings, threshold: float) -> float:
    """The F-score to expect of the headings above the threshold, if scores are probabilities."""
    chosen = [heading.score for heading in headings if heading.score >= threshold]
    if not chosen:
        return 0.0
    return round(2 * sum(chosen) / (len(chosen) + sum(heading.score for heading in headings)), 4)


class Scorer:
    """The work left is whatever the store has not scored, so a restart carries on with it."""

    def __init__(self, store: Store, batcher: Batcher, threshold: float) -> None:
        self._store, self._batcher, self._threshold = store, batcher, threshold
        self._work = asyncio.Event()

    def wake(self) -> None:
        self._work.set()

    async def run(self) -> None:
        while True:
            self._work.clear()
            try:
                while await self._score_some():
                    pass
            except sqlite3.Error as error:
                logger.error("scoring is paused: the reviews file cannot be used: %s", error)
                await asyncio.sleep(RETRY_SECONDS)
            else:
                await self._work.wait()

    async def _score_some(self) -> bool:
        records = await asyncio.to_thread(self._store.unscored, BATCH)
        if not records:
            return False
        options = candidates(self._threshold)
        asked = (self._batcher.suggest(record.citation, options) for record in records)
        certainties = []
        for record, result in zip(records, await asyncio.gather(*asked, return_exceptions=True), strict=True):
            if isinstance(result, BaseException):
                logger.error("record %d could not be scored", record.id, exc_info=result)
                result = Headings()
            certainties.append((certainty(result, self._threshold), record.id))
        await asyncio.to_thread(self._store.set_certainties, certainties)
        return True
