"""Our own routes that keep nothing."""

from typing import Annotated

from fastapi import APIRouter, Query

from meshtag import __version__
from meshtag.labels import LABEL_SPACES, LabelSpace
from meshtag.server.batcher import IndexOptions
from meshtag.server.descriptors import describe
from meshtag.server.schema import Health, SearchResult, Suggestions, SuggestRequest
from meshtag.server.services import Services

router = APIRouter(prefix="/api", tags=["Indexing"])


@router.get("/health")
async def health(services: Services) -> Health:
    """Answers once the model is loaded."""
    indexer = services.indexer
    return Health(version=__version__, mesh_year=indexer.vocabulary.year, threshold=indexer.threshold)


@router.get("/label-spaces")
async def label_spaces() -> list[LabelSpace]:
    """The kinds of label. Each has its own list, under its `key`, in suggestions."""
    return list(LABEL_SPACES)


@router.post("/suggest")
async def suggest_headings(question: SuggestRequest, services: Services) -> Suggestions:
    """Headings with their stars, qualifiers and evidence, best first; concepts, types and warnings."""
    options = IndexOptions(question.limit, question.threshold, question.explain)
    return Suggestions.of(await services.batcher.suggest(question.citation(), options))


@router.get("/mesh")
def search_mesh(
    q: Annotated[
        str, Query(max_length=200, description="Words of a name or entry term, a UI or a tree number")
    ],
    services: Services,
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
    supplementary: Annotated[bool, Query(description="Whether to find supplementary concepts too")] = False,
) -> list[SearchResult]:
    """Descriptors, best match first."""
    vocabulary = services.indexer.vocabulary
    hits = services.search.find(q, limit=limit, supplementary=supplementary)
    found = ((describe(vocabulary, hit.ui), hit.term) for hit in hits)
    return [SearchResult(**dict(label), term=term) for label, term in found if label]
