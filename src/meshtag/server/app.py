"""Puts the routes, the guards and the page together."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from pathlib import Path

from fastapi import FastAPI
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from meshtag import __version__
from meshtag.indexer import Indexer
from meshtag.indexer.lookup import heading_search
from meshtag.server import annif, exports, guards, lookup, problems, reviews, search_page, uploads
from meshtag.server.batcher import Batcher
from meshtag.server.certainty import Scorer
from meshtag.server.services import Shared
from meshtag.server.store import Store

STATIC = Path(__file__).parent / "static"


def create_app(
    indexer: Indexer,
    store: Store,
    *,
    token: str | None = None,
    jobs: int = 1,
    trained: datetime | None = None,
) -> FastAPI:
    """`trained` is the time that the Annif routes give for the model."""
    batcher = Batcher(indexer, jobs)
    scorer = Scorer(store, batcher, indexer.threshold)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        scoring = asyncio.create_task(scorer.run())
        yield
        scoring.cancel()
        batcher.close()

    app = FastAPIOffline(
        title="meshtag",
        summary="Medical Subject Headings for titles and abstracts",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        servers=[{"url": "."}],
        lifespan=lifespan,
        responses=problems.DOCUMENTED,
    )
    app.state.token = token
    app.state.services = Shared(
        indexer, trained, batcher, heading_search(indexer.stored, indexer.vocabulary), store, scorer
    )
    for module in (annif, lookup, uploads, reviews, exports, search_page):
        app.include_router(module.router)

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    # Every address is relative, so that a proxy may serve all of this under a path prefix.
    @app.get("/docs", include_in_schema=False)
    async def reference() -> HTMLResponse:
        return get_swagger_ui_html(
            openapi_url="openapi.json",
            title="meshtag API",
            swagger_js_url="static-offline-docs/swagger-ui-bundle.js",
            swagger_css_url="static-offline-docs/swagger-ui.css",
            swagger_favicon_url="static/icon.svg",
        )

    # Windows' registry may call it plain text, which a browser will not run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=STATIC))

    problems.answer_with_problems(app)
    # The last is outermost, so that refusals carry the safety and CORS headers too.
    app.add_middleware(guards.BodyLimit, upload_path=f"{guards.REVIEWS}/files")
    app.add_middleware(guards.Replies)
    app.add_middleware(guards.AnnifCors)
    return app
