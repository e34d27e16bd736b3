"""Annif's REST API, with the model as its one project."""

import asyncio
from datetime import datetime
from typing import Annotated, Any, Literal, NoReturn
from urllib.parse import unquote_plus

import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError

from meshtag import __version__
from meshtag.citation import Citation, Headings
from meshtag.formats import from_text
from meshtag.mesh.vocabulary import URI_PREFIX
from meshtag.server.batcher import MOST_CHARACTERS, IndexOptions
from meshtag.server.services import Services, Shared

PROJECT = "mesh"
MOST_HITS = 1000
MOST_FIELDS = 1000
_MOST_ESCAPED = 12 * MOST_CHARACTERS  # A character takes up to four escapes.
FORM = "application/x-www-form-urlencoded"

router = APIRouter(prefix="/v1", tags=["Annif"])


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
    text: str
    metadata_title: str = ""


class DocumentMetadata(msgspec.Struct, frozen=True, gc=False):
    title: str = ""


class AnnifDocument(msgspec.Struct, gc=False):
    text: str
    document_id: str | None = None
    metadata: DocumentMetadata = DocumentMetadata()


class Documents(msgspec.Struct):
    documents: Annotated[list[AnnifDocument], msgspec.Meta(max_length=32)]


_STRING = {"type": "string"}
_DOCUMENT = {
    "type": "object",
    "required": ["text"],
    "properties": {
        "text": _STRING,
        "document_id": {"type": ["string", "null"]},
        "metadata": {"type": "object", "additionalProperties": _STRING},
    },
}
_DOCUMENTS = {
    "type": "object",
    "required": ["documents"],
    "properties": {"documents": {"type": "array", "maxItems": 32, "items": _DOCUMENT}},
}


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
    fields = (await request.body()).split(b"&", MOST_FIELDS)
    if len(fields) > MOST_FIELDS:
        raise HTTPException(400, f"the form has more than {MOST_FIELDS} fields")
    # Decoding takes hundreds of bytes for each escape, so only what will be read is decoded.
    values = {_decoded(name[:100]): value for name, _, value in (field.partition(b"=") for field in fields)}
    try:
        return Form.model_validate(
            {name: _decoded(values[name][:_MOST_ESCAPED]) for name in Form.model_fields if name in values}
        )
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error


def _decoded(escaped: bytes) -> str:
    return unquote_plus(escaped.decode(errors="replace"))


async def _documents(request: Request) -> list[AnnifDocument]:
    """Not FastAPI's parsing, which builds every object of a body before it checks any."""
    try:
        return msgspec.json.decode(await request.body(), type=Documents).documents
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HTTPException(400, f"the body is not a batch of documents in JSON: {error}") from error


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


@router.post(
    "/projects/{project_id}/suggest-batch",
    response_model=list[DocumentHits],
    openapi_extra={
        "requestBody": {"required": True, "content": {"application/json": {"schema": _DOCUMENTS}}}
    },
)
async def suggest_batch(
    project_id: str, request: Request, asked: Annotated[Parameters, Query()], services: Services
) -> Response:
    _require(project_id)
    documents = await _documents(request)
    hits = await asyncio.gather(*(_hits(services, d.text, d.metadata.title, asked) for d in documents))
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
