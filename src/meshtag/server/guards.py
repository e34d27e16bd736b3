"""What stands between the network and the routes."""

import ipaddress
import logging
import re
import secrets
import sqlite3
from collections.abc import Mapping
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from meshtag.server.problems import problem

logger = logging.getLogger(__name__)

REVIEWS = "/api/reviews"
SEARCH = "/api/search"

MEGABYTE = 1_000_000
BODY_LIMIT = 2 * MEGABYTE
ANNIF_BODY_LIMIT = 20 * MEGABYTE
FILE_LIMIT = 500 * MEGABYTE

_POLICY = b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_DOCS_POLICY = _POLICY + b"; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"
_DOCS_POLICY += b"; img-src 'self' data:"

# Forwarded and the X-Forwarded family, Via, and the likes of X-Real-IP and CF-Connecting-IP.
_PROXY_HEADER = re.compile(r"forwarded|^via$|-ip$|^x-original-")


def _is_annif(path: str) -> bool:
    return path == "/v1" or path.startswith("/v1/")


class AnnifCors:
    """Lets any site call the Annif routes, which keep nothing, and no others."""

    def __init__(self, app: ASGIApp) -> None:
        self._closed = app
        self._open = CORSMiddleware(app, ["*"], allow_methods=["GET", "POST"], allow_headers=["*"])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._open if _is_annif(scope.get("path", "")) else self._closed)(scope, receive, send)


class BodyLimit:
    """Refuses a body by its declared length, or as soon as a chunked one outgrows the limit."""

    def __init__(self, app: ASGIApp, upload_path: str) -> None:
        self._app, self._upload_path = app, upload_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path = scope["path"]
        has_many = _is_annif(path) or path.startswith(f"{SEARCH}/")
        limit = FILE_LIMIT if path == self._upload_path else ANNIF_BODY_LIMIT if has_many else BODY_LIMIT
        detail = f"the body is larger than the limit of {limit / MEGABYTE:g} MB"
        if int(Headers(scope=scope).get("content-length", 0)) > limit:
            return await problem(413, detail)(scope, receive, send)
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > limit:
                raise HTTPException(413, detail)
            return message

        return await self._app(scope, counted, send)


class Replies:
    """Adds the browser's safety headers, and answers a fault of our own with 503, as Annif does."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path, started = scope["path"], False

        async def with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                message["headers"] = [
                    *message["headers"],
                    (b"content-security-policy", _DOCS_POLICY if path == "/docs" else _POLICY),
                    (b"x-content-type-options", b"nosniff"),
                    (b"referrer-policy", b"same-origin"),
                    (b"cache-control", b"no-store" if path.startswith("/api/") else b"no-cache"),
                ]
            await send(message)

        try:
            await self._app(scope, receive, with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            if started:
                raise
            logger.exception("%s %r failed", scope["method"], path)
            detail = "the request could not be served; the server's log has the cause"
            if isinstance(error, sqlite3.Error):
                detail = f"the reviews file cannot be used: {error}"
            await problem(503, detail)(scope, receive, with_headers)
        return None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _addressed_to_loopback(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _from_another_site(headers: Mapping[str, str]) -> bool:
    # Browsers send Sec-Fetch-Site to HTTPS and loopback addresses. It stays true where a proxy rewrites Host.
    site, origin = headers.get("sec-fetch-site"), headers.get("origin")
    if site is not None:
        return site not in ("same-origin", "none")
    host = headers.get("host", "").lower()
    return origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")


_bearer = HTTPBearer(auto_error=False, description="Needed only where the server has a token.")


async def reviewer_only(
    request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> None:
    """Admit our own page and programs such as curl: with the token or, if there is none, through loopback."""
    if _from_another_site(request.headers):
        raise HTTPException(403, "another site's page may not use the reviews")
    token: str | None = request.app.state.token
    if token is None:
        # A site can point its own name at 127.0.0.1, and its page then counts as the same origin.
        if not _addressed_to_loopback(request.headers.get("host", "")):
            raise HTTPException(403, "open the reviews at 127.0.0.1 or localhost, or start with --token")
        if any(map(_PROXY_HEADER.search, request.headers)):
            raise HTTPException(403, "behind a proxy the reviews need a token: start with --token")
    elif given is None or not secrets.compare_digest(given.credentials.encode(), token.encode()):
        raise HTTPException(401, "the reviews need the server's token", {"WWW-Authenticate": "Bearer"})


def reviews_router() -> APIRouter:
    """A router whose every route is for reviewers only."""
    return APIRouter(prefix=REVIEWS, tags=["Reviews"], dependencies=[Depends(reviewer_only)])
