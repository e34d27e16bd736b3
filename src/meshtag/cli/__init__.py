"""The `meshtag` command: the table of commands, and the one place where errors become exit statuses."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from meshtag import __version__
from meshtag.cli.process import drop_unwritable_output, prepare_streams, unwinding_on_termination
from meshtag.errors import MeshtagError, UsageError, unknown

# Each is a module of this package with a `command`. They import what is heavy only when they run.
COMMANDS = [
    "index",
    "search",
    "summarize",
    "evaluate",
    "adapt",
    "train",
    "build",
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

    def main(self, *args: Any, **more: Any) -> Any:
        prepare_streams()
        # On Windows, click would take the * of --search "asthma*" for a pattern of file names.
        more["windows_expand_args"] = False
        with unwinding_on_termination():
            return super().main(*args, **more)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _exit_statuses(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _exit_statuses(ctx):
            return super().invoke(ctx)


@contextmanager
def _exit_statuses(ctx: click.Context) -> Iterator[None]:
    try:
        yield
    except MeshtagError as error:
        click.echo(f"meshtag: {error}", err=True)
        ctx.exit(2 if isinstance(error, UsageError) else 1)
    except KeyboardInterrupt:
        ctx.exit(128 + signal.SIGINT)
    except BrokenPipeError:  # the reader has what it wanted
        ctx.exit(0)
    except MemoryError:
        click.echo("meshtag: out of memory", err=True)
        ctx.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        click.echo(f"meshtag: {place}{error.strerror or error}", err=True)
        ctx.exit(1)
    finally:
        drop_unwritable_output()


def _show_version(ctx: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked and not ctx.resilient_parsing:
        from meshtag.kernels import available

        click.echo(f"meshtag, version {__version__}")
        if not available():
            click.echo("The compiled kernels are not in use, so indexing is slower.", err=True)
        ctx.exit()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and exit.",
)
def main() -> None:
    """Suggest Medical Subject Headings (MeSH) for titles and abstracts."""
