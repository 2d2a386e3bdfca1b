"""Intervals and tests for scores from folds that share training rows.

Such scores agree more than independent ones would. Nadeau and Bengio's correction takes the
variance of their mean as s² · (1/k + n_test/n_train), for k folds.
"""

import numpy as np
from scipy import special, stats

from convexcover.protocol import FloatArray, IndexArray

#: The significance level of the tests, and the share of intervals that miss.
ALPHA = 0.05


def standard_error(scores: FloatArray, test_ratio: float) -> float:
    """Return the corrected standard error of the mean, or NaN from a single fold."""
    if len(scores) < 2:
        return np.nan
    return float(np.sqrt(scores.var(ddof=1) * (1 / len(scores) + test_ratio)))


def interval(scores: FloatArray, test_ratio: float) -> tuple[float, float]:
    """Return the corrected t interval of the mean."""
    if len(scores) < 2:
        return np.nan, np.nan
    reach = stats.t.isf(ALPHA / 2, len(scores) - 1) * standard_error(scores, test_ratio)
    return scores.mean() - reach, scores.mean() + reach


def share_interval(scores: FloatArray, test_ratio: float, n_rows: float) -> tuple[float, float]:
    """Return `interval` for a share of `n_rows`, within [0, 1] and no narrower than Wilson's.

    Folds that happen to agree, as at 100%, would otherwise claim certainty.
    """
    share, pull = scores.mean(), stats.norm.isf(ALPHA / 2) ** 2 / n_rows
    reach = np.sqrt(max(pull * share * (1 - share), 0) + pull**2 / 4)
    wilson = (share + pull / 2 + np.array([-reach, reach])) / (1 + pull)
    ends = np.clip([*wilson, share, *interval(scores, test_ratio)], 0, 1)
    return np.nanmin(ends), np.nanmax(ends)


def p_value(differences: FloatArray, test_ratio: float) -> float:
    """Return the two-sided p of the corrected resampled t-test, on paired differences."""
    if len(differences) < 2:
        return np.nan
    lead, error = abs(differences.mean()), standard_error(differences, test_ratio)
    if error == 0:
        return float(lead == 0)
    return float(2 * stats.t.sf(lead / error, len(differences) - 1))


def sign_test(lead: float, n_disputed: float) -> float:
    """Return McNemar's exact p, where one entry wins `lead` more of the disputed rows."""
    losses = max(n_disputed - lead, 0) / 2
    if losses >= n_disputed / 2:
        return 1.0
    # The binomial distribution, for counts that are means over repeats and so need not be whole.
    chance = 2 * special.betainc(n_disputed - losses, losses + 1, 0.5)
    return float(np.clip(chance, np.finfo(float).tiny, 1))


def holm(p_values: FloatArray) -> FloatArray:
    """Adjust a family of p-values by Holm's step-down method. NaN is no member, and stays."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = p_values.copy()
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def all_agree(scores: FloatArray) -> bool:
    """Whether several folds give one value, so that their spread says nothing of its error."""
    return len(scores) > 1 and bool(np.allclose(scores, scores[0], rtol=1e-9, atol=0))


def balanced_accuracies(hits: IndexArray, totals: IndexArray) -> FloatArray:
    """Average the recalls in each fold, (n_folds, n_classes) -> (n_folds,).

    Every class counts alike in the mean over the folds, also one that is missing from some.
    """
    tested = totals.any(axis=0)
    hits, totals = hits[:, tested], totals[:, tested]
    recalls, presence = hits / np.maximum(totals, 1), (totals > 0).mean(axis=0)
    means = recalls.mean(axis=0) / presence
    return (means + (totals > 0) * (recalls - means) / presence).mean(axis=1)
