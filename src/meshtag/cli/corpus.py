"""`meshtag corpus`."""

import json
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from meshtag.cli import download, options
from meshtag.cli.reading import reading_options
from meshtag.cli.selection import selection_options
from meshtag.errors import UsageError, needs_extra
from meshtag.files import atomic_file, writing

if TYPE_CHECKING:
    from meshtag.corpus.prepare import Cleaned

_FILES = click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=options.PATH, callback=options.expanded
)


def _shares(_context: click.Context, _option: click.Parameter, text: str) -> list[float]:
    try:
        shares = [float(share) for share in re.split(r"[\s,;:/%]+", text.strip(" %"))]
    except ValueError:
        shares = []
    if len(shares) != 3 or not math.isfinite(sum(shares)) or min(shares) < 0 or not shares[0]:
        raise click.BadParameter("write the shares of train, valid and test, as in 80,10,10")
    return shares


def _open(
    files: tuple[Path, ...], mesh: Path | None, reading: dict[str, Any], **conditions: Any
) -> "Cleaned":
    from meshtag.corpus.filters import Selection
    from meshtag.corpus.labelled import Files
    from meshtag.corpus.prepare import Cleaned
    from meshtag.mesh import load_vocabulary
    from meshtag.progress import Progress

    citations = Files(files, **reading)
    vocabulary = load_vocabulary(mesh, progress=Progress(visible=True))
    return Cleaned(citations, ", ".join(map(str, files)), vocabulary, Selection(**conditions))


def _spare_inputs(files: tuple[Path, ...], output: Path) -> None:
    for path in files:
        if path.resolve().is_relative_to(output.resolve()):
            raise UsageError(f"-o {output} would replace the input {path}")
        if output.resolve().is_relative_to(path.resolve()):
            raise UsageError(f"-o {output} lies inside the input {path}")


def _tell(*lines: str) -> None:
    for line in lines:
        click.echo(line, err=True)


@click.group("corpus")
def command() -> None:
    """Prepare indexed citations for training."""


@command.command()
@_FILES
@click.option(
    "-o", "--output", required=True, type=options.PATH, metavar="FILE", help="A .jsonl or .jsonl.gz."
)
@click.option(
    "--min-records",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Drop the headings that are on fewer records.",
)
@selection_options
@click.option("--source", "sources", multiple=True, metavar="NAME", help="Keep the records of this source.")
@click.option(
    "--exclude-source", "excluded_sources", multiple=True, metavar="NAME", help="Drop them instead."
)
@options.mesh
@reading_options
def convert(
    files: tuple[Path, ...],
    output: Path,
    min_records: int,
    mesh: Path | None,
    reading: dict[str, Any],
    **conditions: Any,
) -> None:
    """Write the indexed citations of any readable files as one corpus file."""
    from meshtag.corpus.prepare import without_rare_headings
    from meshtag.formats import OUTPUTS, write_corpus
    from meshtag.formats.registry import suffix_of

    _spare_inputs(files, output)
    if any(
        suffix_of(output) in entry.suffixes for entry in OUTPUTS.values() if "json" not in entry.media_type
    ):
        raise UsageError(f"-o {output}: a corpus is JSON Lines; end the name in .jsonl or .jsonl.gz")
    corpus = _open(files, mesh, reading, **conditions)
    count = write_corpus(without_rare_headings(corpus, min_records), output)
    if emptied := corpus.records - count:
        _tell(f"left out: {emptied:,} records that have only rare headings")
    _tell(*corpus.notes(), f"{output}: {count:,} records")


@command.command()
@_FILES
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--plots", type=options.PATH, metavar="DIR", help="Draw two plots of the headings, as PNG.")
@options.mesh
@reading_options
def stats(
    files: tuple[Path, ...], as_json: bool, plots: Path | None, mesh: Path | None, reading: dict[str, Any]
) -> None:
    """Count the indexed citations of some files, and their headings."""
    from meshtag.corpus.statistics import Statistics

    if plots:
        with needs_extra("train"):
            from meshtag.corpus.plots import plots as draw

    corpus = _open(files, mesh, reading)
    statistics = Statistics.of(corpus)
    _tell(*corpus.notes())
    summary = statistics.summary(corpus.vocabulary)
    click.echo(json.dumps(summary, indent=2) if as_json else _as_text(summary))
    if plots:
        with writing(plots):
            plots.mkdir(parents=True, exist_ok=True)
        for title, figure in draw(statistics).items():
            with atomic_file(plots / f"{title.lower().replace(' ', '-')}.png") as stream:
                figure.savefig(stream, format="png", dpi=150)


def _as_text(summary: dict[str, Any]) -> str:
    lines = []
    for key, value in summary.items():
        label = key.replace("_", " ").capitalize()
        if value and isinstance(value, dict):
            lines += ["", label, *(f"{count:>11,}  {name}" for name, count in value.items())]
        elif isinstance(value, int | float):
            lines.append(f"{value:>11{'' if key.endswith('year') else ','}}  {label}")
    return "\n".join(lines)


@command.command()
@_FILES
@click.option("-o", "--output", required=True, type=options.PATH, metavar="DIR", help="For the three files.")
@click.option(
    "--shares",
    default="80,10,10",
    show_default=True,
    callback=_shares,
    metavar="A,B,C",
    help="Of train, valid and test.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="For another split.")
@options.mesh
@reading_options
def split(
    files: tuple[Path, ...],
    output: Path,
    shares: list[float],
    seed: int,
    mesh: Path | None,
    reading: dict[str, Any],
) -> None:
    """Split indexed citations into train, valid and test, each with its share of every heading."""
    from meshtag.corpus.prepare import part_paths, write_split

    for path in part_paths(output):
        _spare_inputs(files, path)
    corpus = _open(files, mesh, reading)
    written = write_split(corpus, output, shares, seed)
    _tell(*corpus.notes(), *(f"{path}: {count:,} records" for path, count in written.items()))


command.add_command(download.command)
