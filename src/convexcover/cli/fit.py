"""The command that fits a model and saves it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import convexcover as cc
from convexcover.analysis.methods import Method
from convexcover.cli import options
from convexcover.cli.reading import reads_table
from convexcover.cli.terminal import say, show
from convexcover.storage.writing import check_destination, is_standard_output

if TYPE_CHECKING:
    from convexcover.estimators.base import TableEstimator
    from convexcover.storage.tables.training import TrainingTable

#: The other methods take those of their classifiers.
_DEFAULT_SHAPES = {Method.PAPER: "hull"}


@reads_table
def fit(
    data: options.Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    shapes: Annotated[
        list[str] | None,
        Option(
            "--representation",
            "-r",
            metavar="NAME",
            help="The shape: polytope by default, or hull under paper and list. Repeat it to have "
            "the best one chosen.",
        ),
    ] = None,
    method: Annotated[
        Method,
        Option(
            help="tuned chooses its settings by cross-validation, paper is the subclass method as "
            "published, list is a decision list, and ensemble averages several tuned shapes."
        ),
    ] = Method.TUNED,
    cv: Annotated[
        int | None,
        Option(min=2, metavar="N", help="The folds that choose the settings."),
    ] = None,
    scoring: Annotated[
        str | None,
        Option(metavar="NAME", help="What the settings are chosen for, such as balanced_accuracy."),
    ] = None,
    weights: Annotated[
        str | None,
        Option(metavar="COL", help="How many rows each row counts as. The column is no feature."),
    ] = None,
    max_regions: options.MaxRegions = None,
    linear: Annotated[
        bool, Option("--linear", help="Scale linearly, so that regions can serve as constraints.")
    ] = False,
    class_weight: options.ClassWeight = None,
    one_class: Annotated[
        bool,
        Option("--one-class", help="Fit an envelope, which flags rows unlike these. No labels."),
    ] = False,
    false_alarm: Annotated[
        float | None, options.share_option("With --one-class, flag this share of good rows; 0.05.")
    ] = None,
    seed: options.Seed = options.SEED,
    jobs: options.Jobs = 1,
    progress: Annotated[
        bool | None, Option(help="Show progress. By default, on a terminal.")
    ] = None,
    *,
    reading: dict[str, Any],
) -> None:
    """Fit a classifier or an envelope to a table, and save it."""
    check_destination(output, inputs=[data])
    names = [_installed(name) for name in options.names_in(shapes)]
    settings: dict[str, Any] = {
        "representation": names[0] if len(names) == 1 else names or None,
        "cv": cv,
        "scoring": scoring,
        "max_regions": max_regions,
        "class_weight": class_weight or None,
        "random_state": seed,
    }
    if one_class:
        unused = {"method": None if method == Method.TUNED else method, "weights": weights}
        model = _envelope(**settings, **unused, false_alarm=false_alarm)
    elif false_alarm is not None:
        raise ValueError("--false-alarm needs --one-class. For a classifier, use predict --reject.")
    else:
        model = _classifier(method, reading["groups"], **settings, linear=linear or None)

    from convexcover.cli.model_reports import fit_report, neglected_classes
    from convexcover.storage.tables import load_table

    table = load_table(data, weights=weights, labelled=not one_class, **reading)
    tell = say if is_standard_output(output) else show
    tell(table.summary)
    if one_class:
        model.fit(table.X, groups=table.groups)
    else:
        verbose = sys.stderr.isatty() if progress is None else progress
        _fit_classifier(model, table, class_weight, n_jobs=jobs, verbose=verbose)
    model.table_schema_ = table.schema
    cc.save(model, output)
    tell(f"{fit_report(model)}\nWrote {output}.")
    if not one_class and (remark := neglected_classes(model, table.X, table.y)):
        say(remark)


def _installed(name: str) -> str:
    if ":" in name:
        raise ValueError(
            f"fit takes an installed shape, since a model file imports nothing, and not {name}. "
            "To make yours a plugin, start from: convexcover new-plugin NAME"
        )
    return cc.get_representation(name).name


def _envelope(**settings: Any) -> "TableEstimator":
    model, given = cc.Envelope(), {name: v for name, v in settings.items() if v is not None}
    if unknown := [name for name in given if name not in model.get_params()]:
        raise ValueError(f"--one-class takes no --{unknown[0].replace('_', '-')}. Leave one out.")
    if isinstance(settings["representation"], list):
        raise ValueError("--one-class takes one -r.")
    return model.set_params(**given)


def _classifier(
    method: Method, groups: str | None, representation: str | list[str] | None, **settings: Any
) -> "TableEstimator":
    if isinstance(representation, list) and method in (Method.PAPER, Method.LIST):
        raise ValueError(f"--method {method} takes one -r. Only --method tuned chooses among them.")
    if groups is not None and method == Method.PAPER:
        raise ValueError(f"--method {method} has no folds for --groups. Use --drop in its place.")
    shape = representation or _DEFAULT_SHAPES.get(method)
    return method.classifier(representation=shape, **settings)


def _fit_classifier(
    model: "TableEstimator", table: "TrainingTable", class_weight: list[str] | None, **running: Any
) -> None:
    if len(table.schema.classes) < 2:
        raise ValueError(
            "Every row has the same label. Name another column with --target, or give --one-class "
            "to flag the rows that are unlike these."
        )
    if class_weight:
        model.set_params(class_weight=options.class_weights(class_weight, table.schema.classes))
    groups = {} if table.groups is None else {"groups": table.groups}
    model.set_params(**running).fit(table.X, table.y, sample_weight=table.weights, **groups)
    # How the fit ran is no part of the model.
    for each in (model, *getattr(model, "estimators_", ())):
        each.set_params(n_jobs=None, verbose=False)
