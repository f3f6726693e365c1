"""The glintkit command. Each command imports what it needs, so that --help is quick."""

import sys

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
    app.command()(command)


@app.callback()
def _before_any_command(context: typer.Context) -> None:
    context.with_resource(keeping_inputs())


def main() -> None:
    try:
        app(prog_name="glintkit")
    except (ValueError, OSError, RuntimeError, MemoryError) as error:
        sys.exit(f"glintkit: {error}")
