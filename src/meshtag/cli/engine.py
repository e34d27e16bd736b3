"""The options that choose where work runs."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from meshtag.errors import UsageError

Command = TypeVar("Command", bound=Callable[..., Any])

_engine = click.option(
    "--engine",
    type=click.Choice(["local", "ray"], case_sensitive=False),
    default="local",
    show_default=True,
    help="Where the work runs.",
)
_address = click.option("--address", metavar="HOST:PORT", help="A Ray cluster.  [default: this machine]")


def engine_options(command: Command) -> Command:
    """Adds the arguments `engine` and `address`."""
    return _engine(_address(command))


def uses_ray(engine: str, address: str | None) -> bool:
    if address and engine != "ray":
        raise UsageError("--address names a Ray cluster; add --engine ray")
    return engine == "ray"
