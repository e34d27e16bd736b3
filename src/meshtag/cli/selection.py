"""The options that choose a corpus's records."""

import re
from collections.abc import Callable
from typing import Any

import click

_YEARS = re.compile(r"(\d{4})?\s*([-–:]|\.\.)?\s*(\d{4})?")


def year_range(_context: click.Context, _option: click.Parameter, text: str | None) -> range | None:
    if text is None:
        return None
    found = _YEARS.fullmatch(text.strip())
    first, dash, last = found.groups() if found else (None, None, None)
    years = (
        range(int(first or 0), int(last or 9999) + 1) if dash else range(int(first or 0), int(first or 0) + 1)
    )
    if not (first or last) or (last and not dash) or not years:
        raise click.BadParameter("write a year or a range, as in 2020, 2015-2020, 2015- or -2020")
    return years


_years = click.option(
    "--years", callback=year_range, metavar="RANGE", help="Such as 2020, 2015-2020 or 2015-."
)
_methods = click.option(
    "--indexing-method",
    "indexing_methods",
    multiple=True,
    type=click.Choice(["manual", "curated", "automated"], case_sensitive=False),
    help="Keep the records that NLM indexed in this way.",
)
_abstract = click.option("--require-abstract", is_flag=True, help="Drop the records that have only a title.")


def selection_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds arguments named as the fields of `Selection`."""
    return _years(_methods(_abstract(command)))
