"""Fetching a year of MeSH."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path

from meshtag.errors import InputError
from meshtag.files import writing
from meshtag.mesh.nlm_files import read_concepts, read_xml
from meshtag.nlm.http import Client, NotOnServer, TransientError, base_url, is_html
from meshtag.progress import SILENT, Progress

_COUNTS: dict[str, Callable[[Path], int]] = {
    "descriptors": lambda path: len(read_xml(path, "Descriptor").records),
    "qualifiers": lambda path: len(read_xml(path, "Qualifier").records),
    "supplementary concepts": lambda path: len(read_concepts(path).concepts),
}


def download_mesh(
    folder: Path,
    year: int | None = None,
    progress: Progress = SILENT,
    *,
    supplementary: bool = False,
    keep_existing: bool = False,
) -> int:
    """Put `descYEAR.gz`, `qualYEAR.xml` and, if asked for, `suppYEAR.gz` in `folder`.

    Returns the year: by default the newest. With `keep_existing`, a file that is there is not fetched again.
    """
    base, now = base_url("MESHTAG_MESH_URL"), date.today().year
    if year is None:  # a year's MeSH appears late in the year before
        places = [("MESH_FILES", candidate) for candidate in (now + 1, now, now - 1)]
    else:
        places = [("MESH_FILES", year), ("1999-2010" if year <= 2010 else str(year), year)]
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)

    def fetch(url: str, kind: str) -> None:
        path = folder / url.rpartition("/")[2]
        if not (keep_existing and path.exists()):
            _fetch(client, url, path, kind)

    with Client(progress) as client:
        for place, candidate in places:
            url = f"{base}/{place}/xmlmesh"
            try:
                fetch(f"{url}/desc{candidate}.gz", "descriptors")
            except NotOnServer:
                continue
            with suppress(NotOnServer):  # the descriptors name their qualifiers themselves
                fetch(f"{url}/qual{candidate}.xml", "qualifiers")
            try:
                if supplementary:
                    fetch(f"{url}/supp{candidate}.gz", "supplementary concepts")
            except NotOnServer as error:
                cause = f"no supplementary concepts for {candidate}; the descriptors are in {folder}"
                raise NotOnServer(f"{base}: {cause}") from error
            return candidate
    raise NotOnServer(f"{base}: no MeSH files for {year or f'{now - 1} to {now + 1}'}")


def _fetch(client: Client, url: str, path: Path, kind: str) -> None:
    def check(part: Path) -> None:
        # NLM publishes no checksums for these, so they are read to the end instead.
        with part.open("rb") as stream:
            if is_html(stream.read(512)):
                raise NotOnServer(url)
        try:
            count = _COUNTS[kind](part)
        except InputError as error:
            raise TransientError(error.cause) from error
        client.progress.note(f"{path}: {count:,} {kind}")

    client.download(url, path, check)
