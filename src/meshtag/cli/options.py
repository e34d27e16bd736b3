"""Options that several commands share."""

import os
from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


model = click.option("--model", type=PATH, metavar="DIR", help="A trained model.  [default: the bundled one]")
mesh = click.option(
    "--mesh", type=PATH, help="Another MeSH: NLM's descriptor file, or a folder that holds one."
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    default=lambda: min(available_cores(), 4),
    help="Cores to use.  [default: all, up to 4]",
)
threshold = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="T",
    help="Keep headings that score at least this.  [default: the model's own]",
)
