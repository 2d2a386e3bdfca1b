"""What the model commands print."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from convexcover.estimators.base import RegionClassifier
from convexcover.wording import aligned, counted, listed

#: With more classes, the confusion matrix is wider than a screen.
MOST_CONFUSED = 12


def fit_report(model: RegionClassifier) -> str:
    """Say what was chosen, and how large the model is."""
    regions = counted(model.n_regions_, f"{model.representation_.name} region")
    lines = [f"Fitted {regions}, which store {counted(model.n_stored_numbers_, 'number')}."]
    if chosen := getattr(model, "best_params_", None):
        settings = (f"{name}={getattr(value, 'name', value)}" for name, value in chosen.items())
        lines.insert(0, f"Chose {', '.join(settings)}.")
    return "\n".join(lines)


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
    low, high = binomtest(right.sum(), rows.sum()).proportion_ci(method="wilson")
    table = pd.DataFrame(
        {"rows": rows, "recall": recall.map(_share), "precision": precision.map(_share)}
    )
    paragraphs = [
        f"Accuracy           {right.sum() / rows.sum():.1%} ({right.sum():,} of {rows.sum():,}; "
        f"95% interval {low:.1%} to {high:.1%})\nBalanced accuracy  {recall.mean():.1%}",
        _laid_out(table),
    ]
    if len(counts) <= MOST_CONFUSED:
        paragraphs.append(f"True class (rows) and predicted class (columns)\n{_laid_out(counts)}")
    if unseen:
        paragraphs.append(f"Labels that training never saw count as errors: {listed(unseen)}.")
    return "\n\n".join(paragraphs)


def _share(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:.1%}"


def _laid_out(table: pd.DataFrame) -> str:
    return "\n".join(aligned([["", *table.columns], *table.itertuples()]))
