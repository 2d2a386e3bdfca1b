"""All that a comparison measured, and what follows from it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import attrs
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from convexcover.analysis import statistics
from convexcover.analysis.entries import Entry
from convexcover.analysis.folds import Fold
from convexcover.analysis.labels import Relabelled
from convexcover.analysis.trials import Outcome, Trial
from convexcover.analysis.uncertainty import SHARES, Uncertainty
from convexcover.protocol import IndexArray

COSTS = ("regions", "stored_numbers", "fit_seconds", "predict_seconds")


@attrs.frozen(eq=False, slots=False, kw_only=True)
class Study:
    """The data, the entries, and each entry's outcome on each fold.

    `labels` are positions in `classes`. The first of `scoring` ranks the entries.
    """

    X: Any
    classes: NDArray[Any]
    labels: IndexArray
    groups: NDArray[Any] | None
    #: A number for each row, which its copies share.
    originals: IndexArray
    folds: list[Fold]
    entries: Mapping[str, Entry]
    outcomes: Mapping[str, list[Outcome]]
    scoring: tuple[str, ...]
    #: How the folds were drawn and how the shapes were fitted, in words.
    design: str
    method: str

    @property
    def metric(self) -> str:
        return self.scoring[0]

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys([*SHARES, *self.scoring]))

    @cached_property
    def errors(self) -> dict[str, str]:
        """The first failure of each entry that has one. Scores on the other folds would flatter."""
        failures = {k: [o for o in v if isinstance(o, str)] for k, v in self.outcomes.items()}
        return {label: messages[0] for label, messages in failures.items() if messages}

    @cached_property
    def trials(self) -> dict[str, list[Trial]]:
        """The trials of the entries that never failed."""
        return {
            label: [outcome for outcome in outcomes if isinstance(outcome, Trial)]
            for label, outcomes in self.outcomes.items()
            if label not in self.errors
        }

    @cached_property
    def fold_scores(self) -> pd.DataFrame:
        """Every figure, by entry and fold."""
        rows = [row for label in self.trials for row in self._fold_rows(label)]
        index = pd.MultiIndex.from_product(
            [list(self.trials), range(len(self.folds))], names=["entry", "fold"]
        )
        return pd.DataFrame(rows, index, [*self.metrics, *COSTS], dtype=float)

    @cached_property
    def means(self) -> pd.DataFrame:
        return self.fold_scores.groupby("entry", sort=False).mean()

    @cached_property
    def p_values(self) -> pd.DataFrame:
        """The p of the difference between each two entries."""
        labels = list(self.trials)
        rows = [[self._uncertainty.p_value(a, b, self.metric) for b in labels] for a in labels]
        return pd.DataFrame(rows, pd.Index(labels, name="entry"), labels)

    @cached_property
    def leaders(self) -> pd.Index:
        """The entries that share the highest mean score."""
        scores = self.means[self.metric]
        return scores.index[np.isclose(scores, scores.max(), rtol=1e-12, atol=0)]

    @cached_property
    def best(self) -> str | None:
        return self._smallest(self.leaders)

    def simplest(self, kind: str | None = None) -> str | None:
        """Find the smallest entry that is as good as the best, of all entries or of one kind.

        It is within one standard error of that best, and not significantly worse.
        """
        pool = [label for label in self.trials if kind in (None, self.entries[label].kind)]
        scores = self.means.loc[pool, self.metric].dropna()
        if scores.empty:
            return None
        top = self.best if self.best in pool else scores.idxmax()
        error = self._uncertainty.standard_error(top, self.metric)
        is_near = scores >= scores[top] - np.nan_to_num(error) - 1e-12
        is_worse = scores.index.isin(self._worse_than(top))
        return self._smallest(scores.index[is_near & ~is_worse])

    def confusion(self, label: str) -> IndexArray:
        """Count the test rows of all folds by true class (rows) and predicted class (columns)."""
        counts = np.zeros((len(self.classes),) * 2, dtype=np.intp)
        for fold, trial in zip(self.folds, self.trials[label], strict=True):
            np.add.at(counts, (self.labels[fold.test], trial.predicted), 1)
        return counts

    @cached_property
    def recalls(self) -> pd.DataFrame:
        """By entry and class, the share of the test rows that were found. NaN if there are none."""
        confusions = map(self.confusion, self.trials)
        rows = [c.diagonal() / np.where(c.any(axis=1), c.sum(axis=1), np.nan) for c in confusions]
        return pd.DataFrame(rows, list(self.trials), self.classes)

    def refit(self, label: str) -> Any:
        """Fit an entry on all the rows."""
        entry = self.entries[label]
        y = entry.targets(self.classes, self.labels)
        model = entry.fit(self.X, y, self.groups)
        return model if y.dtype == self.classes.dtype else Relabelled(model, self.classes)

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row an entry."""
        scores = [name + end for name in self.metrics for end in ("", "_low", "_high")]
        recalls = [f"recall_{name}" for name in self.classes]
        rows = {label: self._row(label) for label in self.trials}
        table = pd.DataFrame(
            list(rows.values()), list(rows), [*scores, *COSTS, "p_value", *recalls], dtype=float
        ).reindex(pd.Index(list(self.entries), name="entry"))
        table.insert(0, "kind", [entry.kind for entry in self.entries.values()])
        verdicts = {
            "significantly_worse": table.index.isin(self._worse_than(self.best)),
            "is_best": table.index == self.best,
            "is_simplest": table.index == self.simplest(),
        }
        for offset, (name, column) in enumerate(verdicts.items(), 1):
            table.insert(table.columns.get_loc("p_value") + offset, name, column)
        return table.assign(error=pd.Series(self.errors, dtype=object))

    def _row(self, label: str) -> list[float]:
        means, row = self.means.loc[label], []
        for name in self.metrics:
            row += [means[name], *self._uncertainty.interval(label, name)]
        p_value = np.nan if self.best is None else self.p_values.loc[label, self.best]
        return [*row, *means[list(COSTS)], p_value, *self.recalls.loc[label]]

    def _worse_than(self, top: str | None) -> pd.Index:
        """Name the entries that `top` beats, allowing for how many are tested against it."""
        if top is None:
            return pd.Index([])
        p_values = self.p_values[top].drop(top)
        return p_values.index[statistics.holm(p_values.to_numpy(float)) < statistics.ALPHA]

    @cached_property
    def _uncertainty(self) -> Uncertainty:
        truth = np.concatenate([self.labels[fold.test] for fold in self.folds])
        hits = {
            label: np.concatenate([trial.predicted for trial in trials]) == truth
            for label, trials in self.trials.items()
        }
        return Uncertainty.of(self.fold_scores, hits, self.folds, self.labels, self.originals)

    def _fold_rows(self, label: str) -> list[dict[str, float]]:
        trials, n_classes = self.trials[label], len(self.classes)
        truths = [self.labels[fold.test] for fold in self.folds]
        right = [truth[truth == t.predicted] for truth, t in zip(truths, trials, strict=True)]
        hits = np.array([np.bincount(each, minlength=n_classes) for each in right])
        totals = np.array([np.bincount(each, minlength=n_classes) for each in truths])
        shares = hits.sum(axis=1) / totals.sum(axis=1), statistics.balanced_accuracies(hits, totals)
        return [
            dict(zip(SHARES, values, strict=True)) | trial.figures
            for trial, *values in zip(trials, *shares, strict=True)
        ]

    def _smallest(self, labels: pd.Index) -> str | None:
        # Of equal or unknown sizes, the higher score wins.
        ranked = self.means.loc[labels].sort_values(
            ["stored_numbers", self.metric], ascending=[True, False]
        )
        return next(iter(ranked.index), None)
