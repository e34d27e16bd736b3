"""Fetching a year of MeSH."""

from datetime import date
from pathlib import Path

from meshtag.errors import InputError
from meshtag.files import writing
from meshtag.mesh.nlm_files import read_xml
from meshtag.nlm.http import Client, NotOnServer, TransientError, base_url, is_html
from meshtag.progress import SILENT, Progress


def download_mesh(folder: Path, year: int | None = None, progress: Progress = SILENT) -> int:
    """Put `descYEAR.gz` and `qualYEAR.xml` in `folder`, and return the year: by default the newest."""
    base, now = base_url("MESHTAG_MESH_URL"), date.today().year
    if year is None:  # a year's MeSH appears late in the year before
        places = [("MESH_FILES", candidate) for candidate in (now + 1, now, now - 1)]
    else:
        places = [("MESH_FILES", year), ("1999-2010" if year <= 2010 else str(year), year)]
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with Client(progress) as client:
        for place, candidate in places:
            url = f"{base}/{place}/xmlmesh"
            try:
                _fetch(client, f"{url}/qual{candidate}.xml", folder, "Qualifier")
                _fetch(client, f"{url}/desc{candidate}.gz", folder, "Descriptor")
            except NotOnServer:
                continue
            return candidate
    raise NotOnServer(f"{base}: no MeSH files for {year or f'{now - 1} to {now + 1}'}")


def _fetch(client: Client, url: str, folder: Path, record: str) -> None:
    def check(part: Path) -> None:
        # NLM publishes no checksums for these, so they are read to the end instead.
        with part.open("rb") as stream:
            if is_html(stream.read(512)):
                raise NotOnServer(url)
        try:
            count = len(read_xml(part, record).records)
        except InputError as error:
            raise TransientError(error.cause) from error
        client.progress.note(f"{path}: {count:,} {record.lower()}s")

    path = folder / url.rpartition("/")[2]
    client.download(url, path, check)
