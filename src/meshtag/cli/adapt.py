"""`meshtag adapt`."""

from pathlib import Path
from typing import Any

import click

from meshtag.cli import options
from meshtag.cli.reading import reading_options
from meshtag.errors import UsageError
from meshtag.progress import Progress, counted


@click.command("adapt")
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=options.PATH, callback=options.expanded
)
@click.option(
    "-o", "--output", required=True, type=options.PATH, metavar="DIR", help="The new model's folder."
)
@options.model
@reading_options
def command(files: tuple[Path, ...], output: Path, model: Path | None, reading: dict[str, Any]) -> None:
    """Improve a model with your own indexed or reviewed records.

    It needs 50 records or more, and no other corpus. It prints the accuracy before and after, on records
    that it held back.
    """
    from meshtag.adapting import adapt
    from meshtag.corpus.labelled import Files
    from meshtag.mesh import BUNDLED_MODEL

    for path in files:
        if path.resolve().is_relative_to(output.resolve()):
            raise UsageError(f"-o {output} would replace the input {path}")
    report = adapt(Files(files, **reading), model or BUNDLED_MODEL, output, Progress(visible=True))
    click.echo(f"On {counted(report.held_back, 'record')}, held back a fifth at a time:")
    click.echo(f"{'':8}precision  recall  micro-F")
    for name, figures in (("before", report.before), ("after", report.after)):
        click.echo(f"{name:8}{figures.precision:9.3f}{figures.recall:8.3f}{figures.micro_f1:9.3f}")
    if report.gained:
        gain = report.after.micro_f1 - report.before.micro_f1
        click.echo(f"Adapting on {report.records:,} records gained {gain:.3f}. Use it with --model {output}")
    else:
        click.echo(f"Nothing was gained beyond chance, so {output} holds the model unchanged.")
