"""The glintkit command. Each command imports what it needs, so that --help is quick."""

import inspect
import sys

import typer

import glintkit as gk
from glintkit.cli import exports, fits, luts, machine, renders
from glintkit.io.inputs import keeping_inputs

app = typer.Typer(
    help="Evaluate, bake and fit glints: the sparkle of metallic paint, glitter and snow.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

_CLASSES = {"render": renders.RenderCommand, "export": exports.ExportCommand}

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
    app.command(short_help=inspect.getdoc(command), cls=_CLASSES.get(command.__name__))(command)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"glintkit {gk.__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    context: typer.Context,
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    context.with_resource(keeping_inputs())


def main() -> None:
    try:
        app(prog_name="glintkit")
    except (ValueError, OSError, RuntimeError, MemoryError) as error:
        sys.exit(f"glintkit: {error}")
