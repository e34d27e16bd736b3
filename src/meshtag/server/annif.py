"""Annif's REST API, with the model as its one project."""

import asyncio
from datetime import datetime
from typing import Annotated, Any, Literal, NoReturn
from urllib.parse import parse_qsl

import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError

from meshtag import __version__
from meshtag.citation import Citation, Headings
from meshtag.formats import from_text
from meshtag.mesh.vocabulary import URI_PREFIX
from meshtag.server.batcher import MOST_CHARACTERS, IndexOptions
from meshtag.server.guards import ANNIF_BODY_LIMIT
from meshtag.server.services import Services, Shared

PROJECT = "mesh"
MOST_HITS = 1000
FORM = "application/x-www-form-urlencoded"

router = APIRouter(prefix="/v1", tags=["Annif"])

# Any constraint makes pydantic refuse lone surrogates too.
String = Annotated[str, Field(max_length=ANNIF_BODY_LIMIT)]


class Info(BaseModel):
    title: str = "Annif REST API"
    version: str = __version__


class Vocab(BaseModel):
    vocab_id: str = PROJECT
    languages: list[str] = ["en"]
    size: int
    loaded: bool = True


class Project(BaseModel):
    project_id: str = PROJECT
    name: str
    language: str = "en"
    backend: dict[str, str] = {"backend_id": "meshtag"}
    vocab: Vocab
    vocab_language: str = "en"
    is_trained: bool = True
    modification_time: datetime | None


class Parameters(BaseModel):
    limit: int = Field(10, ge=0, lt=2**31)
    threshold: float = Field(0, ge=0, le=1)
    language: Literal["en", ""] = "en"


class Form(Parameters):
    text: String
    metadata_title: String = ""


class Document(BaseModel):
    text: String
    document_id: String | None = None
    metadata: dict[str, String] = {}


class Documents(BaseModel):
    documents: list[Document] = Field(max_length=32)


class AnnifHit(BaseModel):
    uri: str
    label: str
    notation: str | None
    score: float


class AnnifHits(BaseModel):
    results: list[AnnifHit]


class DocumentHits(AnnifHits):
    document_id: str | None


def _require(project_id: str) -> None:
    if project_id != PROJECT:
        raise HTTPException(404, f"Project '{project_id}' not found; this server has only '{PROJECT}'")


def _vocab(services: Shared) -> Vocab:
    return Vocab(size=len(services.indexer.vocabulary))


def _project(services: Shared) -> Project:
    name = f"MeSH {services.indexer.vocabulary.year or ''}".strip()
    return Project(name=f"{name} (meshtag)", vocab=_vocab(services), modification_time=services.trained)


async def _hits(services: Shared, text: str, title: str, asked: Parameters) -> list[dict[str, Any]]:
    headings = Headings()
    if asked.limit:
        options = IndexOptions(min(asked.limit, MOST_HITS), asked.threshold)
        citation = (
            Citation(title=title, abstract=text) if title.strip() else from_text(text[:MOST_CHARACTERS])
        )
        headings = await services.batcher.suggest(citation, options)
    return [
        {"uri": URI_PREFIX + heading.ui, "label": heading.name, "notation": None, "score": heading.score}
        for heading in headings
        if heading.score > 0
    ]


def _json(content: object) -> Response:
    return Response(msgspec.json.encode(content), media_type="application/json")


async def _form(request: Request) -> Form:
    if request.headers.get("content-type", FORM).partition(";")[0].strip().lower() != FORM:
        raise HTTPException(415, f"send the text as {FORM}")
    body = (await request.body()).decode(errors="replace")
    try:
        return Form.model_validate(dict(parse_qsl(body, keep_blank_values=True, max_num_fields=1000)))
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
    except ValueError as error:
        raise HTTPException(400, "the form has more than 1000 fields") from error


@router.get("/")
async def show_info() -> Info:
    return Info()


@router.get("/vocabs")
async def list_vocabs(services: Services) -> dict[Literal["vocabs"], list[Vocab]]:
    return {"vocabs": [_vocab(services)]}


@router.get("/projects")
async def list_projects(services: Services) -> dict[Literal["projects"], list[Project]]:
    return {"projects": [_project(services)]}


@router.get("/projects/{project_id}")
async def show_project(project_id: str, services: Services) -> Project:
    _require(project_id)
    return _project(services)


# FastAPI's own form fields would take an empty `text` for a missing one, which Annif does not.
@router.post(
    "/projects/{project_id}/suggest",
    response_model=AnnifHits,
    openapi_extra={
        "requestBody": {"required": True, "content": {FORM: {"schema": Form.model_json_schema()}}}
    },
)
async def suggest(project_id: str, request: Request, services: Services) -> Response:
    _require(project_id)
    form = await _form(request)
    return _json({"results": await _hits(services, form.text, form.metadata_title, form)})


@router.post("/projects/{project_id}/suggest-batch", response_model=list[DocumentHits])
async def suggest_batch(
    project_id: str, body: Documents, asked: Annotated[Parameters, Query()], services: Services
) -> Response:
    _require(project_id)
    documents = body.documents
    hits = await asyncio.gather(
        *(_hits(services, d.text, d.metadata.get("title", ""), asked) for d in documents)
    )
    return _json([{"results": h, "document_id": d.document_id} for d, h in zip(documents, hits, strict=True)])


@router.post("/projects/{project_id}/learn", response_model=None, status_code=403)
async def learn(project_id: str) -> NoReturn:
    """Switched off. Export the reviews as a corpus, and give that to `meshtag train`."""
    _require(project_id)
    raise HTTPException(403, f"Project '{project_id}' is not configured to allow learning via API")


@router.post("/detect-language", response_model=None, status_code=400)
async def detect_language() -> NoReturn:
    """Not offered. Answers as Annif does for languages that it cannot detect."""
    raise HTTPException(400, "unsupported candidate languages: this server does not detect languages")
