"""`meshtag evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from meshtag.cli import options
from meshtag.cli.reading import reading_options
from meshtag.errors import OutputError, UsageError, needs_extra
from meshtag.files import atomic_file, writing
from meshtag.progress import Progress

if TYPE_CHECKING:
    from meshtag.evaluation.summary import MetricTable

REPORT_FILE = "index.html"


def _warn(message: str) -> None:
    click.echo(f"warning: {message}", err=True)


def _plain(table: "MetricTable") -> str:
    lines = [[table.title, *table.columns.values()], *([f"  {row.label}", *row.cells] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    header, *rows = (
        "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for label, *cells in lines
    )
    return "\n".join([click.style(header, bold=True), *rows])


@click.command("evaluate")
@click.argument("file", type=options.PATH)
@options.model
@click.option(
    "--predictions",
    type=options.PATH,
    metavar="FILE",
    help="Score this output of `meshtag index --format jsonl`, in place of a model.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one flat JSON object.")
@click.option("--report", type=options.PATH, metavar="DIR", help=f"Also write DIR/{REPORT_FILE}, with plots.")
@options.threshold
@click.option(
    "--profile", type=click.Choice(["default", "accurate"]), default="default", help="As for index."
)
@options.mesh
@options.jobs
@reading_options
def command(
    file: Path,
    model: Path | None,
    predictions: Path | None,
    as_json: bool,
    report: Path | None,
    threshold: float | None,
    profile: str,
    mesh: Path | None,
    jobs: int,
    reading: dict[str, Any],
) -> None:
    """Compare suggested headings with those that the records of FILE already have.

    With --predictions, every listed heading counts as suggested unless --threshold is given.
    """
    from meshtag.evaluation.run import evaluate_model, evaluate_predictions, read_gold
    from meshtag.indexer import Indexer

    if predictions and (model or profile != "default"):
        raise UsageError("--predictions takes the place of a model: leave out --model and --profile")
    if report:
        if (report / REPORT_FILE).resolve() in {path.resolve() for path in (file, predictions) if path}:
            raise UsageError(f"--report {report} would replace the input {report / REPORT_FILE}")
        if report.is_file():
            raise OutputError(f"{report}: cannot be written: --report takes a folder, and this is a file")
        with needs_extra("train"):
            from meshtag.evaluation.report import page
        with writing(report):
            report.mkdir(parents=True, exist_ok=True)

    gold = read_gold(file, reading, _warn)
    if predictions:
        evaluation = evaluate_predictions(gold, predictions, mesh=mesh, threshold=threshold or 0, warn=_warn)
    else:
        indexer = Indexer.load(model, mesh=mesh, profile=profile, progress=Progress(visible=True))
        evaluation = evaluate_model(gold, indexer, threshold=threshold, jobs=jobs, warn=_warn)

    if report:
        scored = predictions or model
        title = f"{scored.resolve().name if scored else 'The bundled model'} on {file.name}"
        with atomic_file(report / REPORT_FILE) as stream:
            stream.write(page(evaluation, title).encode(errors="replace"))
    if as_json:
        click.echo(json.dumps(evaluation.figures(), indent=2))
    else:
        click.echo("\n\n".join(map(_plain, evaluation.tables)))
