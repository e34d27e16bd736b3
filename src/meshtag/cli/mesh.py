"""`meshtag mesh`."""

import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from meshtag.cli import options
from meshtag.errors import MeshtagError, UsageError
from meshtag.progress import Progress

if TYPE_CHECKING:
    from meshtag.mesh import Vocabulary
    from meshtag.mesh.search import Hit

_CODE = re.compile(r"[CDQ]\d{5,10}|[A-Z]\d\d(\.\d+)+|<?https?://\S+", re.IGNORECASE)
_json = click.option("--json", "as_json", is_flag=True, help="Write JSON.")


@click.group("mesh")
def command() -> None:
    """Look up headings; compare and download years of MeSH."""


def _label(year: int | None) -> str:
    return f"MeSH {year}" if year else "MeSH of unknown year"


def _vocabulary(mesh: Path | None) -> "Vocabulary":
    from meshtag.mesh import load_vocabulary

    bundled = load_vocabulary()
    if mesh is None:
        return bundled
    vocabulary = load_vocabulary(mesh, progress=Progress(visible=True))
    if not len(vocabulary.supplementary):
        vocabulary.supplementary = bundled.supplementary
    return vocabulary


def _find(vocabulary: "Vocabulary", mesh: Path | None, text: str, limit: int) -> list["Hit"]:
    """Ranked by the model that `mesh` names, or else by the bundled one."""
    from meshtag.indexer.lookup import heading_search
    from meshtag.mesh import BUNDLED_MODEL
    from meshtag.models.storage import MANIFEST_FILE, StoredModel

    stored = StoredModel.load(mesh if mesh and (mesh / MANIFEST_FILE).is_file() else BUNDLED_MODEL)
    return heading_search(stored, vocabulary).find(text, limit, supplementary=True)


@command.command()
@click.argument("words", metavar="HEADING", nargs=-1, required=True)
@options.mesh
@_json
def show(words: tuple[str, ...], mesh: Path | None, as_json: bool) -> None:
    """Show a heading or supplementary concept, given its UI, name, entry term or tree number."""
    from meshtag.mesh.entry import look_up

    text, vocabulary = " ".join(words), _vocabulary(mesh)
    if (entry := look_up(vocabulary, text)) is None:
        # No name is near a UI or an address that is unknown.
        hits = [] if _CODE.fullmatch(text.strip()) else _find(vocabulary, mesh, text, 5)
        near = "; ".join(hit.name for hit in hits)
        hint = f"; the nearest are: {near}" if near else ""
        raise MeshtagError(f"{_label(vocabulary.year)} has no heading {text!r}{hint}")
    click.echo(msgspec.json.encode(entry) if as_json else "\n".join(entry.lines()))


@command.command()
@click.argument("words", metavar="WORDS...", nargs=-1, required=True)
@click.option(
    "--limit", type=click.IntRange(min=1), default=20, metavar="N", show_default=True, help="Matches to list."
)
@options.mesh
@_json
def search(words: tuple[str, ...], limit: int, mesh: Path | None, as_json: bool) -> None:
    """Find headings and supplementary concepts by everyday words, or by the beginnings of their terms."""
    text, vocabulary = " ".join(words), _vocabulary(mesh)
    hits = _find(vocabulary, mesh, text, limit)
    if not hits:
        click.echo(f"nothing in {_label(vocabulary.year)} matches {text!r}", err=True)
    if as_json:
        click.echo(msgspec.json.encode([{"ui": h.ui, "name": h.name, "term": h.term} for h in hits]))
        return
    for hit in hits:
        click.echo(f"{hit.ui:<12}{hit.name}" + ("" if hit.term == hit.name else f"  ({hit.term})"))


@command.command()
@click.argument("old", type=options.PATH)
@click.argument("new", type=options.PATH)
@_json
def diff(old: Path, new: Path, as_json: bool) -> None:
    """List the new, renamed, deleted and moved headings from OLD to NEW.

    Each is a descriptor, qualifier or tree file, a folder of them, or a model.
    """
    from meshtag.mesh import load_vocabulary
    from meshtag.mesh.assembly import read_release
    from meshtag.mesh.changes import KINDS, compare

    before, after = (read_release(path, load_vocabulary) for path in (old, new))
    for path, release in ((old, before), (new, after)):
        if not release.records:
            raise UsageError(f"{path}: holds only supplementary concepts, which diff does not compare")
    if before.of_qualifiers != after.of_qualifiers:
        raise UsageError(f"{old} and {new}: qualifiers cannot be compared with descriptors")
    changes = compare(before.records, after.records)
    if as_json:
        click.echo(msgspec.json.encode({"old_year": before.year, "new_year": after.year, "changes": changes}))
    else:
        for change in changes:
            click.echo(change.line())
    counts = Counter(change.kind for change in changes)
    summary = ", ".join(f"{counts[kind]:,} {kind}" for kind in KINDS)
    click.echo(f"{_label(before.year)} to {_label(after.year)}: {summary}", err=True)


@command.command()
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    default="mesh",
    metavar="DIR",
    show_default=True,
    help="Where to put the files.",
)
@click.option("--year", type=click.IntRange(1999, 2099), metavar="YEAR", help="[default: the current MeSH]")
@click.option("--supplementary", is_flag=True, help="Fetch the supplementary concepts too.")
def download(output: Path, year: int | None, supplementary: bool) -> None:
    """Fetch the descriptors and qualifiers from NLM, for use with --mesh."""
    from meshtag.nlm.mesh import download_mesh

    progress = Progress(visible=True)
    year = download_mesh(output, year, progress, supplementary=supplementary)
    progress.note(f"{output}: MeSH {year}, courtesy of the U.S. National Library of Medicine")
