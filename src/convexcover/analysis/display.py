"""A comparison in words and figures, for a terminal and for a notebook."""

import io
from typing import Any, NamedTuple

import jinja2
import numpy as np
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from convexcover.analysis.folds import are_parted, learnable
from convexcover.analysis.statistics import ALPHA
from convexcover.analysis.study import Study
from convexcover.analysis.uncertainty import SHARES
from convexcover.wording import clipped, counted, printable, shortened

WIDTH = 80
UNKNOWN = "-"
LONGEST_ERROR = 400

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("convexcover.analysis"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Row(NamedTuple):
    """An entry's cells, in the order of the headings."""

    label: str
    kind: str
    is_best: bool
    scores: list[str]
    costs: list[str]


class Outline(NamedTuple):
    """All that is said of a comparison, as plain text."""

    design: str
    score_headings: list[str]
    cost_headings: list[str]
    rows: list[Row]
    findings: list[str]
    failures: list[str]
    notes: list[str]


def outline(study: Study) -> Outline:
    """Choose what to say."""
    # The ranking score comes first. Any beyond the second are in the table alone.
    metrics = list(dict.fromkeys([study.metric, *study.metrics]))[:2]
    rows = [_row(study, label, metrics) for label in study.trials]
    return Outline(
        design=(
            f"Held-out scores: {counted(len(study.labels), 'row')} in {study.design}, "
            "the same for every entry."
        ),
        score_headings=[
            *(text for name in metrics for text in (heading(name), "95% interval")),
            "vs best",
        ],
        cost_headings=["regions", "numbers", "fit", "predict", "lowest recall"],
        rows=rows,
        findings=_findings(study),
        failures=[
            printable(f"{label} failed. {clipped(error, LONGEST_ERROR)}")
            for label, error in study.errors.items()
        ],
        notes=_notes(study, metrics) if rows else [],
    )


def as_text(study: Study) -> str:
    said = outline(study)
    blocks = [wrapped([said.design])]
    if said.rows:
        blocks.append(_grid(said.score_headings, said.rows, "scores"))
        blocks.append(_grid(said.cost_headings, said.rows, "costs"))
    blocks += [wrapped(texts) for texts in (said.failures, said.findings, said.notes) if texts]
    return "\n\n".join(blocks)


def as_html(study: Study) -> str:
    return TEMPLATES.get_template("summary.html").render(said=outline(study))


def heading(metric: str) -> str:
    return "balanced" if metric == "balanced_accuracy" else printable(metric)


def spoken(metric: str) -> str:
    return printable(metric.replace("_", " ") if metric in SHARES else metric)


def score(value: float, metric: str = "accuracy") -> str:
    return UNKNOWN if np.isnan(value) else f"{value:.1%}" if metric in SHARES else f"{value:#.3g}"


def chance(p_value: float) -> str:
    if np.isnan(p_value):
        return UNKNOWN
    return "<0.001" if p_value < 0.001 else f"{p_value:.{3 if p_value < 0.1 else 2}f}"


def _row(study: Study, label: str, metrics: list[str]) -> Row:
    row = study.table.loc[label]
    scores = [text for name in metrics for text in (score(row[name], name), _interval(row, name))]
    recalls = study.recalls.loc[label].to_numpy()
    weakest = np.nanargmin(recalls)
    whose = f"({clipped(study.classes[weakest], 16)})" if recalls[weakest] < 1 else ""
    costs = [
        size(row["regions"]),
        size(row["stored_numbers"]),
        _seconds(row["fit_seconds"]),
        _seconds(row["predict_seconds"]),
        f"{recalls[weakest]:4.0%} {whose}",
    ]
    scores.append(_verdict(study, label))
    return Row(printable(label), row["kind"], row["is_best"], scores, costs)


def _verdict(study: Study, label: str) -> str:
    row = study.table.loc[label]
    if label in study.leaders:
        return "best" if row["is_best"] else "tied"
    if np.isnan(row["p_value"]):
        return UNKNOWN
    return "worse" if row["significantly_worse"] else "unclear"


def _interval(row: Any, metric: str) -> str:
    low, high = row[f"{metric}_low"], row[f"{metric}_high"]
    if metric in SHARES:
        return f"{100 * low:.1f} - {100 * high:.1f}".replace("100.0", "100")
    return UNKNOWN if np.isnan(low) else f"{score(low, metric)} to {score(high, metric)}"


def size(value: float) -> str:
    return UNKNOWN if np.isnan(value) else f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def _seconds(value: float) -> str:
    if value >= 1:
        return f"{value:,.1f} s"
    return f"{1000 * value:.{int(value < 0.01)}f} ms" if value >= 1e-4 else "<0.1 ms"


def _findings(study: Study) -> list[str]:
    if (best := study.best) is None or len(study.trials) < 2:
        return []

    def named(label: str) -> str:
        means = study.means.loc[label]
        facts = [score(means[study.metric], study.metric)]
        for column, noun in (("regions", "region"), ("stored_numbers", "number")):
            if not np.isnan(means[column]):
                facts.append(f"{size(means[column])} {noun}{'s' * int(means[column] != 1)}")
        return f"{printable(label)} ({', '.join(facts)})"

    tied = ", ".join(map(printable, study.leaders.drop(best)))
    findings = [f"Highest {spoken(study.metric)}: {named(best)}{tied and f', tied with {tied}'}."]
    simplest, shape = study.simplest(), study.simplest("shape")
    if simplest is not None and simplest != best:
        findings.append(f"Simplest within error of it: {named(simplest)}.")
    elif not np.isnan(study.means.loc[best, "stored_numbers"]):
        findings.append("No simpler entry comes within error of it.")
    n_shapes = sum(study.entries[label].kind == "shape" for label in study.trials)
    if n_shapes > 1 and shape is not None and shape != simplest:
        findings.append(f"Simplest of the leading shapes: {named(shape)}.")
    return findings


def _notes(study: Study, metrics: list[str]) -> list[str]:
    notes = [
        f"worse: beaten by more than chance (corrected t-test and Holm's method, {ALPHA:.0%}).",
        "unclear: these folds cannot tell it from the best.",
        "regions, numbers: the size of a model, as convex sets and as numbers stored.",
        "Sizes and times are means for one fold. Fitting includes any tuning.",
    ]
    if "balanced_accuracy" in metrics:
        notes.insert(
            2, "balanced: the mean of the recalls, each the share of a class that was found."
        )
    counts = np.bincount(study.labels)
    if rare := [clipped(name) for name in study.classes[counts < min(len(study.folds), 5)]]:
        few = shortened(rare, 5)
        notes.append(f"These classes have fewer rows than folds, so their recall is rough: {few}.")
    hopeless = np.setdiff1d(np.flatnonzero(counts > 1), learnable(study.labels, study.folds))
    if len(hopeless):
        few = shortened([clipped(name) for name in study.classes[hopeless]], 5)
        notes.append(
            f"No fold both trains on and tests these classes, so none can be found: {few}."
        )
    if are_parted(study.originals, study.folds):
        notes.append("These folds part the copies of a row, which flatters models that memorise.")
    return notes


def wrapped(texts: list[str]) -> str:
    return _printed(Text("\n".join(texts)))


def _grid(headings: list[str], rows: list[Row], part: str) -> str:
    table = Table(box=None, pad_edge=False)
    table.add_column(rows[0].kind, overflow="fold")
    for text in headings:
        side: Any = "left" if text in ("vs best", "lowest recall") else "right"
        table.add_column(Text(clipped(text, 14)), justify=side, no_wrap=True)
    for above, row in zip([rows[0], *rows], rows, strict=False):
        if row.kind != above.kind:
            table.add_row(row.kind)
        table.add_row(Padding.indent(Text(row.label), 2), *map(Text, getattr(row, part)))
    return _printed(table)


def _printed(content: Table | Text) -> str:
    """Fit `content` to the terminal's width, in which some characters take two cells."""
    page = io.StringIO()
    console = Console(file=page, width=WIDTH, height=25, color_system=None, force_jupyter=False)
    console.print(content)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())
