"""PubMed's baseline and update files: listing them, and boiling one down to what a corpus needs."""

import gzip
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from meshtag.arrays import Array
from meshtag.corpus.filters import Selection
from meshtag.files import atomic_file
from meshtag.formats import corpus_line
from meshtag.formats.xml.pubmed import changes
from meshtag.nlm.http import Client, ServiceError, TransientError, base_url
from meshtag.progress import Progress

# What became of a record; only the WANTED ones have a line in the extract.
UNWANTED, WANTED, DELETED = 0, 1, 2
RECORD = np.dtype([("pmid", np.int32), ("version", np.int32), ("state", np.int32), ("year", np.int32)])


@dataclass(frozen=True)
class PubmedFile:
    url: str
    is_update: bool

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


def list_files(client: Client, *, updates: bool) -> list[PubmedFile]:
    """This year's files, newest first. The year and the count change every winter."""
    base = base_url("MESHTAG_PUBMED_URL")
    baseline = _listing(client, f"{base}/baseline/", may_be_empty=False)
    year = max(baseline)[0]
    numbered = {number: PubmedFile(url, False) for of, number, url in baseline if of == year}
    if updates:
        listed = _listing(client, f"{base}/updatefiles/", may_be_empty=True)
        numbered |= {number: PubmedFile(url, True) for of, number, url in listed if of == year}
    if gaps := set(range(min(numbered), max(numbered))) - numbered.keys():
        raise ServiceError(f"{base}: file {min(gaps)} is not listed; NLM may be replacing the baseline")
    return [numbered[number] for number in sorted(numbered, reverse=True)]


def _listing(client: Client, url: str, *, may_be_empty: bool) -> list[tuple[int, int, str]]:
    def attempt() -> list[tuple[int, int, str]]:
        page = client.once(url).decode(errors="replace")
        names = re.finditer(r"pubmed(\d\d)n(\d{4,})\.xml\.gz", page)
        files = [(int(name[1]), int(name[2]), url + name[0]) for name in names]
        if not (files or (may_be_empty and "index of" in page.lower())):
            raise TransientError("the page lists no PubMed files")
        return files

    return client.retry(url, attempt)


@dataclass(frozen=True)
class Extract:
    """One file's wanted records as corpus lines, and a table of all that it adds or deletes."""

    file: PubmedFile
    folder: Path

    @property
    def lines(self) -> Path:
        return self.folder / f"{self.file.name}.jsonl.gz"

    @property
    def _table(self) -> Path:
        return self.folder / f"{self.file.name}.safetensors"

    def records(self) -> Array:
        """A `RECORD` for each, in file order."""
        return load_file(self._table)["records"].view(RECORD)

    def make(self, selection: Selection, progress: Progress) -> "Extract":
        """Download, check and read the file, unless an earlier run has. The file itself is not kept."""
        source = self.folder / self.file.name
        if not (self._table.exists() and self.lines.exists()):
            if not source.exists():
                _download(self.file.url, source, progress)
            self._read(source, selection, progress)
        source.unlink(missing_ok=True)
        return self

    def _read(self, source: Path, selection: Selection, progress: Progress) -> None:
        rows = []
        with atomic_file(self.lines) as stream, gzip.GzipFile("", "wb", 1, stream) as lines:
            for change in changes(
                source, on_error=lambda error: progress.note(f"warning: {error}"), originals=False
            ):
                if not change.pmid.isdecimal():
                    continue
                citation, state = change.citation, UNWANTED
                if citation is None:
                    state = DELETED
                elif citation.headings and (citation.title or citation.abstract) and selection(citation):
                    state = WANTED
                    lines.write(corpus_line(citation))
                rows.append((int(change.pmid), change.version, state, (citation and citation.year) or 0))
        with atomic_file(self._table) as stream:
            stream.write(save({"records": np.array(rows, RECORD).view(np.int32)}))


def _download(url: str, path: Path, progress: Progress) -> None:
    def published() -> str:
        if digest := re.search(rb"\b[0-9a-f]{32}\b", client.once(f"{url}.md5").lower()):
            return digest[0].decode()
        raise TransientError("the reply holds no MD5 checksum")

    def check(part: Path) -> None:
        with part.open("rb") as stream:
            found = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
        if found != client.retry(f"{url}.md5", published):
            raise TransientError("its MD5 checksum is not the published one")

    with Client(progress) as client:
        client.download(url, path, check)
