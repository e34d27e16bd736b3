"""The `meshtag` command: the table of commands, and the one place where errors become exit statuses."""

import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from meshtag import __version__
from meshtag.errors import MeshtagError, UsageError, unknown

# Each is a module of this package with a `command`. They import what is heavy only when they run.
COMMANDS = [
    "index",
    "search",
    "summarize",
    "evaluate",
    "adapt",
    "train",
    "experiment",
    "corpus",
    "mesh",
    "serve",
]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:
                return None
            raise click.UsageError(str(unknown("command", cmd_name, COMMANDS)), ctx)
        found: click.Command = import_module(f"meshtag.cli.{cmd_name}").command
        return found

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MeshtagError as error:
            click.echo(f"meshtag: {error}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            # The reader has what it wanted. Python would fail again on flushing standard output at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            click.echo(f"meshtag: {place}{error.strerror or error}", err=True)
            ctx.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="meshtag")
def main() -> None:
    """Suggest Medical Subject Headings (MeSH) for titles and abstracts."""
