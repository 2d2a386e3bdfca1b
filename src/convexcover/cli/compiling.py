"""Compiling kernels ahead of their use, several shapes side by side."""

import gc
import warnings
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from typer import Option

import convexcover as cc
from convexcover.analysis.methods import Method
from convexcover.cli import options
from convexcover.cli.terminal import on_compilation, say


def compile_kernels(
    representation: Annotated[
        list[str] | None,
        Option("--representation", "-r", metavar="NAME", help="May repeat. By default, all."),
    ] = None,
) -> None:
    """Compile the shapes' kernels now, as in a Dockerfile, so that no later run waits for that."""
    names = [cc.get_representation(name).name for name in options.names_in(representation)]
    _side_by_side(names or list(cc.representations()), None)


def compile_for(shapes: Iterable[str], method: Method) -> None:
    """If several installed shapes are not compiled yet, compile what `method` needs of them."""
    from joblib import cpu_count

    installed = cc.representations()
    names = [shape for shape in shapes if shape in installed]
    if cpu_count() > 1 and len(cold := [name for name in names if _is_cold(name)]) > 1:
        _side_by_side(cold, method)


def collect_rarely() -> None:
    """Spare imports and compilation the tenth of their time that goes to the garbage collector."""
    gc.set_threshold(20_000)


class _Cold(Exception):
    """A kernel is about to be compiled, and could be cached."""


def _is_cold(name: str) -> bool:
    import numpy as np

    def stop(dispatcher: Any) -> None:
        if dispatcher.stats.cache_path:
            raise _Cold

    try:
        with on_compilation(stop):
            cc.get_representation(name).enclose(points := np.eye(3)).directed_distance(points)
    except Exception as error:  # Any other is a fault of the shape, which its fits will report.
        return isinstance(error, _Cold)
    return False


def _side_by_side(names: Sequence[str], method: Method | None) -> None:
    from joblib import Parallel, cpu_count, delayed

    # A few shapes take most of the time, and one more worker than cores evens that out.
    parallel = Parallel(
        min(len(names), cpu_count() + 1), batch_size=1, return_as="generator_unordered"
    )
    for count, done in enumerate(parallel(delayed(_exercise)(name, method) for name in names), 1):
        say(f"{done} ({count} of {len(names)}).")


def _exercise(name: str, method: Method | None) -> str:
    """Use the shape on a tiny table, as `method` does or in every way."""
    import numpy as np

    collect_rarely()
    X = np.random.default_rng(0).normal(size=(36, 3))
    y = X[:, 0] + X[:, 1] ** 2 > 0.7
    models = [each.classifier(representation=name) for each in ([method] if method else Method)]
    if method is None:
        models += [cc.SubclassClassifier(name, xi=1), cc.Envelope(name)]
    try:
        with warnings.catch_warnings(action="ignore"):
            for model in models:
                model.fit(X, y).predict(X + 0.1)
                if method is None:
                    _use(model, X)
            if method is None:
                cc.subclass_cover(X[:5], X[5:9], name, algorithm="exact")
    except Exception as error:  # It concerns this shape alone.
        return f"Could not use {name}: {error}"
    return f"Compiled {name}"


def _use(model: Any, X: Any) -> None:
    str(model.describe())
    for call in ("decision_function", "explain", "unusual"):
        getattr(model, call, len)(X + 0.1)
