"""The routes of the page that drafts and checks a search. They keep nothing: each call brings its seeds.

They serve that page alone, and are no part of the public API.
"""

import asyncio
import io
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import Annotated, Literal, TypeVar

import msgspec
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import Meta, Struct

from meshtag.errors import UsageError
from meshtag.formats import read
from meshtag.search.checking import CheckResult, check_strategy
from meshtag.search.display.page import draft_page
from meshtag.search.draft import Draft, SearchConcept, lines_of
from meshtag.search.drafting import draft_search, typed_concepts
from meshtag.search.grid import cell_text, heading_grid
from meshtag.search.reading import read_strategy
from meshtag.search.report import report_draft
from meshtag.search.seeds import MOST_SEEDS, Seed, SeedSet, seeds_of
from meshtag.search.syntax import SYNTAXES
from meshtag.search.thesaurus import Thesaurus
from meshtag.server.batcher import IndexOptions
from meshtag.server.guards import SEARCH, reviewer_only
from meshtag.server.services import Services
from meshtag.server.store import ReadingNotes

T = TypeVar("T")
Seeds = Annotated[list[Seed], Meta(min_length=1, max_length=MOST_SEEDS)]
SyntaxName = Literal["pubmed", "ovid", "cochrane", "ebsco"]

router = APIRouter(prefix=SEARCH, include_in_schema=False, dependencies=[Depends(reviewer_only)])
_thesaurus = lru_cache(1)(Thesaurus)


class _DraftRequest(Struct):
    seeds: Seeds
    added: Annotated[list[str], Meta(max_length=100)] = []


class _LinesRequest(Struct):
    concepts: tuple[SearchConcept, ...]
    syntax: SyntaxName


class _CheckRequest(Struct):
    seeds: Seeds
    strategy: str


class _ExportRequest(_LinesRequest):
    seeds: Seeds
    misfits: tuple[int, ...]
    format: Literal["html", "xlsx"]


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


async def _answer(request: Request, kind: type[T], work: Callable[[T], object]) -> Response:
    try:
        body = msgspec.json.decode(await request.body(), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UsageError(f"the body is not as expected: {error}") from error
    return _json(await run_in_threadpool(work, body))


@router.post("/seeds")
async def read_seeds(
    request: Request, services: Services, name: Annotated[str, Query(min_length=1, max_length=300)] = "upload"
) -> Response:
    """The body is a file of seed papers."""
    notes, stream = ReadingNotes(), io.BytesIO(await request.body())
    records = islice(read(stream, name=name, on_error=notes.skip, on_warning=notes.warn), MOST_SEEDS + 1)
    citations = await run_in_threadpool(list, records)
    if len(citations) > MOST_SEEDS:
        raise UsageError(f"{name}: a search takes at most {MOST_SEEDS:,} seeds")
    headings = await asyncio.gather(*(services.batcher.suggest(each, IndexOptions()) for each in citations))
    thesaurus = _thesaurus(services.indexer.vocabulary)
    seeds = await run_in_threadpool(seeds_of, zip(citations, headings, strict=True), thesaurus)
    return _json({"seeds": seeds, "problems": [*notes.problems, *notes.warnings]})


@router.post("/draft")
async def draft(request: Request, services: Services) -> Response:
    """The draft, the grid, and a concept for each term that the searcher added."""

    def work(body: _DraftRequest) -> object:
        seeds = SeedSet(body.seeds, _thesaurus(services.indexer.vocabulary))
        grid = [
            {"name": row.name, "cells": {seed: cell_text(heading) for seed, heading in row.cells.items()}}
            for row in heading_grid(body.seeds, seeds.thesaurus)
        ]
        return {"draft": draft_search(seeds), "added": typed_concepts(seeds, body.added), "grid": grid}

    return await _answer(request, _DraftRequest, work)


@router.post("/lines")
async def lines(request: Request) -> Response:
    """The strategy that the ticked terms make."""

    def work(body: _LinesRequest) -> object:
        syntax, made = SYNTAXES[body.syntax], lines_of(Draft(body.concepts).required)
        written = [
            {
                "label": syntax.label.format(line.number),
                "text": syntax.write(line.node),
                "found": len(line.seeds),
            }
            for line in made
        ]
        return {"lines": written, "query": syntax.write(made[-1].query) if made else ""}

    return await _answer(request, _LinesRequest, work)


@router.post("/check")
async def check(request: Request, services: Services) -> Response:
    def work(body: _CheckRequest) -> CheckResult:
        seeds = SeedSet(body.seeds, _thesaurus(services.indexer.vocabulary))
        return check_strategy(read_strategy(body.strategy, "the strategy"), seeds)

    return await _answer(request, _CheckRequest, work)


@router.post("/export")
async def export(request: Request, services: Services) -> Response:
    """The file, as a JSON string in Base64."""

    def work(body: _ExportRequest) -> bytes:
        from meshtag.search.display.workbook import draft_workbook

        if any(not 0 <= seed < len(body.seeds) for concept in body.concepts for seed in concept.seeds()):
            raise UsageError("a term names a seed that is not there")
        report = report_draft(Draft(body.concepts, body.misfits), body.seeds, body.syntax)
        grid = heading_grid(body.seeds, _thesaurus(services.indexer.vocabulary))
        return draft_workbook(report, grid) if body.format == "xlsx" else draft_page(report, grid).encode()

    return await _answer(request, _ExportRequest, work)
