"""What the routes share."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import Depends, Request

from meshtag.indexer import Indexer
from meshtag.mesh.search import Search
from meshtag.server.batcher import Batcher
from meshtag.server.certainty import Scorer
from meshtag.server.store import Store


@dataclass(frozen=True)
class Shared:
    indexer: Indexer
    trained: datetime | None
    batcher: Batcher
    search: Search
    store: Store
    scorer: Scorer


async def _of(request: Request) -> Shared:
    services: Shared = request.app.state.services
    return services


Services = Annotated[Shared, Depends(_of)]
