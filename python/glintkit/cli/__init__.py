"""The glintkit command. Each command imports what it needs, so that --help is quick."""

import sys

import typer

from glintkit.cli import exports, fits, luts, machine, renders

app = typer.Typer(
    help="Evaluate, bake and fit glints: the sparkle of metallic paint, glitter and snow.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

app.command()(fits.fit)
app.command()(fits.compare)
app.command()(fits.batch)
app.command()(renders.render)
app.command()(exports.export)
app.command()(luts.bake)
app.command()(luts.inspect)
app.command()(machine.bench)
app.command()(machine.info)


def main() -> None:
    try:
        app(prog_name="glintkit")
    except (ValueError, OSError, RuntimeError, MemoryError) as error:
        sys.exit(f"glintkit: {error}")
