"""What the model commands print."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from convexcover.estimators.tuning import SEARCHED
from convexcover.fitting.sampling import rank_in_class
from convexcover.protocol import BoolArray
from convexcover.wording import aligned, counted, listed

#: With more classes, the confusion matrix is wider than a screen.
MOST_CONFUSED = 12
#: A class is neglected if less than this share is found, of so many of its training rows.
LEAST_RECALL, MOST_TRIED = 0.05, 1000


def fit_report(estimator: Any) -> str:
    """Say which settings were switched on, and how large the model is."""
    lines = []
    for each in getattr(estimator, "estimators_", [estimator]):
        if chosen := getattr(each, "best_params_", None):
            used = [name for name in ("representation", *SEARCHED) if chosen[name]]
            settings = (f"{name}={chosen[name]}" for name in used)
            lines.append(f"Chose {', '.join(settings)}.")
        regions = counted(each.n_regions_, f"{each.representation_.name} region")
        lines.append(f"Fitted {regions}, which store {counted(each.n_stored_numbers_, 'number')}.")
    return "\n".join(lines)


def neglected_classes(estimator: Any, X: pd.DataFrame, y: pd.Series) -> str:
    """Name the classes that the model hardly ever predicts, even for their own training rows."""
    labels, classes = pd.factorize(y)
    rows = np.flatnonzero(rank_in_class(labels) < MOST_TRIED)
    is_right = estimator.predict(X.iloc[rows]) == np.asarray(y)[rows]
    found, tried = np.bincount(labels[rows], is_right), np.bincount(labels[rows])
    # A class without a region of its own still keeps one row.
    is_neglected = (found - 1 < LEAST_RECALL * tried) & (2 * found < tried)
    if not is_neglected.any():
        return ""
    names = listed(map(str, classes[is_neglected]), 5)
    weighs = (
        "--class-weight balanced"
        if "class_weight" in estimator.get_params()
        else "--method tuned --class-weight balanced"
    )
    return (
        f"The model hardly ever predicts {names}, since another class is nearly always likelier. "
        f"To find such rows at the cost of more errors, use {weighs}."
    )


def score_report(truth: pd.Series, predicted: Sequence[str], classes: Sequence[str]) -> str:
    """Give the accuracy, each class's recall and precision, and the confusion matrix."""
    counts = pd.crosstab(np.array(truth, dtype=object), np.array(predicted, dtype=object))
    unseen = [label for label in counts.index if label not in classes]
    if len(unseen) == len(counts):
        raise ValueError(
            f"The model knows none of the labels ({listed(unseen, 5)}); its classes are "
            f"{listed(classes, 5)}. Name the right column with --target."
        )
    counts = counts.reindex(index=[*classes, *unseen], columns=classes, fill_value=0)
    right = pd.Series(np.diag(counts), classes).reindex(counts.index, fill_value=0)
    rows = counts.sum(axis="columns")
    recall, precision = right / rows, (right / counts.sum()).reindex(counts.index)
    table = pd.DataFrame(
        {"rows": rows, "recall": recall.map(_share), "precision": precision.map(_share)}
    )
    paragraphs = [
        f"Accuracy           {_proportion(right.sum(), rows.sum())}\n"
        f"Balanced accuracy  {recall.mean():.1%}",
        _laid_out(table),
    ]
    if len(counts) <= MOST_CONFUSED:
        paragraphs.append(f"True class (rows) and predicted class (columns)\n{_laid_out(counts)}")
    if unseen:
        paragraphs.append(f"Labels that training never saw count as errors: {listed(unseen)}.")
    return "\n\n".join(paragraphs)


def flag_report(labels: pd.Series | None, is_flagged: BoolArray, false_alarm: float) -> str:
    """Give the share of the rows that an envelope flags: of all, and of each label's."""
    report = (
        f"Flagged   {_proportion(int(is_flagged.sum()), len(is_flagged))}\n"
        f"Expected  {100 * false_alarm:g}% of good rows"
    )
    if labels is None:
        return report
    flags = pd.Series(is_flagged).groupby(np.array(labels, dtype=object))
    table = pd.DataFrame({"rows": flags.size(), "flagged": flags.mean().map(_share)})
    return f"{report}\n\n{_laid_out(table)}"


def _proportion(count: int, total: int) -> str:
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count / total:.1%} ({count:,} of {total:,}; 95% interval {low:.1%} to {high:.1%})"


def _share(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.1%}"


def _laid_out(table: pd.DataFrame) -> str:
    return "\n".join(aligned([["", *table.columns], *table.itertuples()]))
