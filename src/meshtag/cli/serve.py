"""`meshtag serve`."""

import re
import secrets
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import click

from meshtag.cli import options
from meshtag.errors import UsageError, needs_extra

TOKEN = re.compile(r"[A-Za-z0-9._~+/=-]{16,}")


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, metavar="H", help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=5000,
    show_default=True,
    metavar="P",
    help="0: any free one.",
)
@options.model
@click.option("--profile", default="default", metavar="NAME", help="default or accurate, as in index.")
@options.mesh
@click.option(
    "--reviews", type=options.PATH, help="The SQLite file of decisions.  [default: in your data folder]"
)
@click.option(
    "--token",
    envvar="MESHTAG_TOKEN",
    show_envvar=True,
    help="The secret that opens the reviews. Beyond loopback, one is made up if none is given.",
)
@options.jobs
def command(
    host: str,
    port: int,
    model: Path | None,
    profile: str,
    mesh: Path | None,
    reviews: Path | None,
    token: str | None,
    jobs: int,
) -> None:
    """Serve the review page and Annif's REST API."""
    with needs_extra("server"):
        from meshtag.server import listening
        from meshtag.server.app import create_app
        from meshtag.server.store import Store
    from platformdirs import user_data_path
    from threadpoolctl import threadpool_limits

    from meshtag.indexer import Indexer
    from meshtag.mesh import BUNDLED_MODEL
    from meshtag.models.storage import MANIFEST_FILE
    from meshtag.progress import Progress

    if token is not None and not TOKEN.fullmatch(token):
        raise UsageError("--token needs at least 16 characters, each a letter, a digit or one of -._~+/=")
    reviews = reviews or user_data_path("meshtag", appauthor=False) / "reviews.sqlite"
    with listening.listen(host, port) as listener, closing(Store(reviews)) as store:
        page = address = listening.address(listener)
        if token is None and not listening.is_private(listener):
            token = secrets.token_urlsafe(24)
            page = f"{address}#token={token}"
        indexer = Indexer.load(model, mesh=mesh, profile=profile, progress=Progress(visible=True))
        # What a model builds on first use is built now, and not during someone's request.
        indexer.suggest("Asthma in children", explain=True)
        trained = datetime.fromtimestamp(((model or BUNDLED_MODEL) / MANIFEST_FILE).stat().st_mtime, UTC)
        app = create_app(indexer, store, token=token, jobs=jobs, trained=trained)
        click.echo(f"Review page: {page}\nAnnif API:   {address}v1/\nReviews:     {reviews}", err=True)
        with threadpool_limits(1):  # The cores are shared out by batch.
            listening.server(app).run([listener])
