"""The `convexcover` command. Each command imports what it needs, so that `--help` is instant."""

import sys
import warnings

import typer

from convexcover.cli import compare, shapes
from convexcover.cli.terminal import say

app = typer.Typer(
    help="Classify with convex sets: compare shapes on your data, fit a model, verify a plugin.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("list")(shapes.list_shapes)
app.command("compare")(compare.compare)
app.command("verify")(shapes.verify)
app.command("new-plugin")(shapes.new_plugin)


def main() -> None:
    """Run the command line. Bad input ends in a message and status 2, not in a traceback."""
    warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
    try:
        app()
    except (ValueError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(2)
