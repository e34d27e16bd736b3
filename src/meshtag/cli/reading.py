"""The options that say how to read files, for every command that reads citations."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from meshtag.formats import INPUTS

_OPTIONS = [
    click.option(
        "--input-format",
        type=click.Choice(list(INPUTS), case_sensitive=False),
        metavar="F",
        help=f"One of {', '.join(INPUTS)}.  [default: by content]",
    ),
    click.option("--encoding", metavar="NAME", help="Of the input, such as cp1252.  [default: utf-8]"),
    click.option("--title-column", metavar="NAME", help="The column or JSON key that holds the title."),
    click.option(
        "--abstract-column",
        metavar="NAME",
        multiple=True,
        help="The one that holds the abstract; repeat it to join several.",
    ),
    click.option("--id-column", metavar="NAME", help="The one that identifies a record."),
]


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass them as one argument for `read(path, **reading)`."""

    @wraps(command)
    def gathered(*args: Any, input_format: str | None, **options: Any) -> None:
        names = ("encoding", "title_column", "abstract_column", "id_column")
        reading = {"format": input_format, **{name: options.pop(name) for name in names}}
        command(*args, reading=reading, **options)

    decorated: Callable[..., None] = gathered
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
