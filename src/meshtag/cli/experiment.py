"""`meshtag experiment`."""

from pathlib import Path

import click

from meshtag.cli import options
from meshtag.errors import needs_extra
from meshtag.progress import Progress


@click.command("experiment")
@click.argument("recipe")
@click.option(
    "-o", "--output", required=True, type=options.PATH, metavar="DIR", help="For models and report."
)
@click.option(
    "--data",
    type=options.PATH,
    metavar="DIR",
    help="Holds train, valid and test.jsonl[.gz].  [default: corpus]",
)
@click.option("--train", type=options.PATH, metavar="FILE", help="Records to train on, instead.")
@click.option("--valid", type=options.PATH, metavar="FILE", help="Records to tune on, instead.")
@click.option("--test", type=options.PATH, metavar="FILE", help="Records to score, instead.")
@click.option("--only", multiple=True, metavar="RUN", help="Do this run and no other; may be repeated.")
@click.option("--report-only", is_flag=True, help="Train nothing; report the runs that have finished.")
@options.mesh
@options.jobs
def command(
    recipe: str,
    output: Path,
    data: Path | None,
    train: Path | None,
    valid: Path | None,
    test: Path | None,
    only: tuple[str, ...],
    report_only: bool,
    mesh: Path | None,
    jobs: int,
) -> None:
    """Train the runs of a recipe, and compare them in DIR/report.html.

    RECIPE is a TOML file, or one of bhat, bhat-small, yu and yu-small. The same command continues an
    experiment that was stopped.
    """
    with needs_extra("train"):
        from meshtag.experiments.data import find_file
        from meshtag.experiments.experiment import Experiment, kept_vocabulary
        from meshtag.experiments.recipe import find_recipe, read_recipe
        from meshtag.experiments.report import Report

    plan = read_recipe(find_recipe(recipe))
    files = (
        train or find_file(data, "train"),
        valid or find_file(data, "valid"),
        test or find_file(data, "test"),
    )
    progress = Progress(visible=True)
    experiment = Experiment(plan, output, kept_vocabulary(output, mesh, progress), files)
    names = [name.strip() for given in only for name in given.split(",")] or list(plan.runs)
    experiment.run([] if report_only else names, jobs=jobs, progress=progress)
    report = Report(experiment)
    path = report.write()
    click.echo(report.markdown(), nl=False)
    progress.note(f"{path}: {len(report.results)} of {len(plan.runs)} runs")
    if waiting := [name for name in plan.runs if name not in report.results]:
        progress.note(f"not run yet: {', '.join(waiting)}")
