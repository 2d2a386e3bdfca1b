"""Which interval and which test suit each score of a comparison."""

from collections.abc import Mapping
from typing import Self

import attrs
import numpy as np
import pandas as pd

from convexcover.analysis import statistics
from convexcover.analysis.folds import Fold
from convexcover.protocol import BoolArray, FloatArray, IndexArray

#: The scores that every comparison has. Both are shares of rows.
SHARES = ("accuracy", "balanced_accuracy")
#: Prefixes of the scorers that count right and wrong rows, and of all those that are at most 1.
_COUNTS = (*SHARES, "f1", "jaccard", "matthews", "precision", "recall")
_AT_MOST_ONE = (*_COUNTS, "average_precision", "roc_auc", "top_k")


@attrs.frozen(eq=False)
class Uncertainty:
    """The corrected t-test, which claims no more than the rows show when folds happen to agree."""

    fold_scores: pd.DataFrame
    #: Whether each entry got each test row right, fold after fold.
    hits: Mapping[str, BoolArray]
    #: Test rows for each training row.
    test_ratio: float
    #: The effective sample size of each of `SHARES`. A repeat or a copy of a row adds nothing.
    n_rows: Mapping[str, float]

    @classmethod
    def of(
        cls,
        fold_scores: pd.DataFrame,
        hits: Mapping[str, BoolArray],
        folds: list[Fold],
        labels: IndexArray,
        originals: IndexArray,
    ) -> Self:
        ratio = sum(len(fold.test) for fold in folds) / sum(len(fold.train) for fold in folds)
        tested = np.unique(np.concatenate([fold.test for fold in folds]))
        tested = tested[np.unique(originals[tested], return_index=True)[1]]
        counts = np.unique(labels[tested], return_counts=True)[1]
        n_rows = {"accuracy": len(tested), "balanced_accuracy": len(counts) ** 2 / sum(1 / counts)}
        return cls(fold_scores, hits, ratio, n_rows)

    def standard_error(self, entry: str, metric: str) -> float:
        return statistics.standard_error(self._scores(entry, metric), self.test_ratio)

    def interval(self, entry: str, metric: str) -> tuple[float, float]:
        scores, is_bounded = self._scores(entry, metric), metric.startswith(_AT_MOST_ONE)
        if metric in SHARES or (is_bounded and statistics.all_agree(scores) and scores[0] > 0):
            n_rows = self.n_rows.get(metric, self.n_rows["balanced_accuracy"])
            return statistics.share_interval(scores, self.test_ratio, n_rows)
        low, high = statistics.interval(scores, self.test_ratio)
        return low, np.minimum(high, 1) if is_bounded else high

    def p_value(self, first: str, second: str, metric: str) -> float:
        scores = self.fold_scores[metric]
        differences = (scores[first] - scores[second]).dropna().to_numpy()
        p_value = statistics.p_value(differences, self.test_ratio)
        if metric.startswith(_COUNTS) and len(differences) > 1:
            disputed = (self.hits[first] != self.hits[second]).mean()
        elif statistics.all_agree(differences):
            disputed = 1.0
        else:
            return p_value
        lead, n_rows = abs(differences.mean()), self.n_rows["accuracy"]
        return max(p_value, statistics.sign_test(lead * n_rows, disputed * n_rows))

    def _scores(self, entry: str, metric: str) -> FloatArray:
        return self.fold_scores.loc[entry, metric].dropna().to_numpy()
