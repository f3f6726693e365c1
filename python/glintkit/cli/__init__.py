"""The glintkit command. Each command imports what it needs, so that --help is quick."""

import inspect
import sys
from typing import Annotated

import typer

from glintkit.cli import exports, fits, luts, machine, renders
from glintkit.inputs import keeping_inputs

app = typer.Typer(
    help="Evaluate, bake and fit glints: the sparkle of metallic paint, glitter and snow.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

for command in (
    fits.fit,
    fits.compare,
    fits.batch,
    renders.render,
    exports.export,
    luts.bake,
    luts.inspect,
    machine.bench,
    machine.info,
):
    # Left to itself, the list of commands cuts each summary off at the end of its line.
    app.command(
        short_help=inspect.getdoc(command),
        cls=renders.RenderCommand if command is renders.render else None,
    )(command)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        from glintkit import __version__

        print(f"glintkit {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    context.with_resource(keeping_inputs())


def main() -> None:
    try:
        app(prog_name="glintkit")
    except (ValueError, OSError, RuntimeError, MemoryError) as error:
        sys.exit(f"glintkit: {error}")
