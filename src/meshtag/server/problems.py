"""Every failure leaves the server as `application/problem+json` (RFC 9457)."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from meshtag.errors import MeshtagError

MEDIA_TYPE = "application/problem+json"
MOST_FAULTS = 3


class NotFound(MeshtagError):
    """No file or record has this id."""


class Conflict(MeshtagError):
    """A review was based on a revision that has since been replaced."""


_STATUSES: dict[type, int] = {NotFound: 404, Conflict: 409}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


# Naming 4XX also keeps FastAPI from documenting a 422 that is never sent.
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"description": description, "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
    for status, description in {
        "4XX": "The request is refused; `detail` says why",
        "503": "The model or the reviews file has failed",
    }.items()
}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    # ASCII, because `detail` may quote a lone surrogate from the request.
    return Response(json.dumps(body.model_dump()), status, headers, MEDIA_TYPE)


def _describe(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"the body is not JSON: {fault['ctx']['error']}"
    if isinstance(fault.get("input"), bytes):
        return "the body must be JSON, sent as application/json"
    return f"{'.'.join(map(str, fault['loc']))[:200] or 'body'}: {fault['msg']}"


def answer_with_problems(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return problem(400, "; ".join(map(_describe, error.errors()[:MOST_FAULTS])))

    @app.exception_handler(MeshtagError)
    async def unusable(request: Request, error: MeshtagError) -> Response:
        return problem(_STATUSES.get(type(error), 400), str(error))
