"""The `convexcover` command. Each command imports what it needs, so that `--help` is instant."""

import functools
import os
import sys
import textwrap
import traceback
import warnings
from typing import Any

import typer

from convexcover import __version__
from convexcover.cli import compare, compiling, export, fit, models, new_plugin, shapes
from convexcover.cli.options import Command
from convexcover.cli.terminal import announcing_compilation, delivering_output, prepare_output, say

#: Exit statuses. A command gives 1 for a verdict, such as a broken law.
FAILED, INTERRUPTED, PIPE_CLOSED = 2, 130, 141

app = typer.Typer(
    help="Classify with convex sets: compare shapes on your data, fit a model, verify a plugin.",
    epilog="convexcover --version shows the version.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _add(name: str, command: Command) -> None:
    # Left to itself, the list of commands would cut this sentence short.
    @app.command(name, short_help=(command.__doc__ or "").partition(". ")[0].rstrip(".") + ".")
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            with delivering_output(), announcing_compilation():
                command(**arguments)
        except BrokenPipeError:  # The reader has seen enough.
            raise typer.Exit(PIPE_CLOSED) from None


_add("compare", compare.compare)
_add("fit", fit.fit)
_add("predict", models.predict)
_add("evaluate", models.evaluate)
_add("describe", models.describe)
_add("export", export.export)
_add("compile", compiling.compile_kernels)
_add("list", shapes.list_shapes)
_add("verify", shapes.verify)
_add("new-plugin", new_plugin.new_plugin)


def main() -> None:
    """Run the command line. Bad input ends in a message and status 2, not in a traceback."""
    say_once = functools.cache(say)
    warnings.showwarning = lambda message, *_, **__: say_once(f"Warning: {message}")
    # After Ctrl-C joblib's helper process clears up the workers' locks, and need not say so.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    compiling.collect_rarely()
    prepare_output()
    try:
        with delivering_output():
            if sys.argv[1:] == ["--version"]:  # As an option of typer's it takes twice as long.
                print(f"convexcover {__version__}")
                return
            status = app(sys.argv[1:] or ["--help"], "convexcover", standalone_mode=False)
    except Exception as error:
        if os.environ.get("CONVEXCOVER_TRACEBACK"):
            raise
        say(f"Error: {_explained(error)}")
        status = FAILED
    if status == INTERRUPTED:
        # Workers may still be inside compiled code, which aborts if Python shuts down around it.
        os._exit(status)
    sys.exit(status)


def _explained(error: Exception) -> str:
    """Put an error in one line, or in two if it is a fault in code, such as a plugin's."""
    if hasattr(error, "format_message"):  # typer's own, whose classes vary with its version
        return f"{error.format_message().rstrip('.')}. See --help."
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.strerror}: {str(error.filename)!r}."
    message = textwrap.shorten(str(error), 2000)
    if isinstance(error, ValueError | OSError):
        return message
    origin = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{type(error).__name__}: {message}\nIt arose in {origin.filename}, line {origin.lineno}. "
        "Set CONVEXCOVER_TRACEBACK=1 to see more."
    )
