"""From distances to probabilities."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np
from scipy.special import softmax

from convexcover.protocol import FloatArray, IndexArray

#: A class that is less remote than this counts as the nearest.
TIE = 1e-6


@attrs.frozen(eq=False)
class Calibration:
    """Gives a class a probability proportional to exp(bias) · (distance + softness) ** −sharpness.

    The bias favours large classes, which matters where distances tie, as they do on discrete
    data. It never lifts a class above the nearest one. Inside a region, distances are counted
    from the least one.
    """

    sharpness: float
    softness: float
    bias: FloatArray

    @classmethod
    def fit(
        cls,
        distances: FloatArray,
        labels: IndexArray,
        weights: FloatArray,
        class_sizes: FloatArray,
        softnesses: Sequence[float],
    ) -> Self:
        """Minimise the log loss of out-of-fold `distances`, (n, n_classes)."""
        sizes = np.log1p(class_sizes)
        sizes -= sizes.max()
        fits = {
            softness: _fit_powers(_remoteness(distances, softness), sizes, labels, weights)
            for softness in softnesses
        }
        softness = min(fits, key=lambda softness: fits[softness][2])
        sharpness, leaning, _ = fits[softness]
        return cls(sharpness, softness, leaning * sizes)

    def logits(self, distances: FloatArray) -> FloatArray:
        remoteness = _remoteness(distances, self.softness)
        logits = self.bias - self.sharpness * remoteness
        return logits.clip(max=np.where(remoteness < TIE, logits, -np.inf).max(axis=1)[:, None])

    def probabilities(self, distances: FloatArray) -> FloatArray:
        return softmax(self.logits(distances), axis=1)

    def winners(self, distances: FloatArray) -> IndexArray:
        """Return each row's nearest class; of several, the one that the bias favours."""
        is_nearest = _remoteness(distances, self.softness) < TIE
        return np.where(is_nearest, self.bias, -np.inf).argmax(axis=1)


def _remoteness(distances: FloatArray, softness: float) -> FloatArray:
    least = distances.min(axis=1, keepdims=True)
    # The cap is for a class without a region, as a user's folds can leave it.
    return np.log1p(((distances - least) / (least.clip(min=0) + softness)).clip(max=1e6))


def _fit_powers(
    remoteness: FloatArray, sizes: FloatArray, labels: IndexArray, weights: FloatArray
) -> tuple[float, float, float]:
    """Return the sharpness, the power of a class's size, and their loss, by Newton's method."""
    n, shares = len(labels), weights / weights.sum()
    terms = np.stack([-remoteness.T, np.broadcast_to(sizes[:, None], remoteness.T.shape)])
    # As in Platt's method, one row's worth of doubt keeps it finite when no row is misjudged.
    doubt, runners_up = 1 / (n + 2), np.argpartition(remoteness, 1, axis=1)[:, 1]
    own, other = terms[:, labels, np.arange(n)], terms[:, runners_up, np.arange(n)]
    observed = ((1 - doubt) * own + doubt * other) @ shares
    # One more row's worth says that size does not count, for classes of about one size.
    powers, ridge = np.zeros(2), np.diag([1e-12, 1 / n])
    for _ in range(30):
        odds = np.exp(np.tensordot(powers, terms, 1))
        totals = odds.sum(axis=0)
        loss = shares @ np.log(totals) - powers @ observed
        weighted = terms * (odds / totals)
        means = weighted.sum(axis=1)
        squares = (weighted * shares).reshape(2, -1) @ terms.reshape(2, -1).T
        curvature = squares - (means * shares) @ means.T + ridge
        slope = observed - means @ shares - ridge @ powers
        step = np.linalg.solve(curvature, slope)
        if powers[1] + step[1] < 0:  # A small class is never favoured, so only sharpness is free.
            step[:] = (slope[0] + curvature[0, 1] * powers[1]) / curvature[0, 0], -powers[1]
        powers = np.maximum(powers + step, [max(powers[0] / 2, 1e-3), 0])
        if (np.abs(step) < 1e-3 * np.maximum(powers, 1)).all():
            break
    return float(powers[0]), float(powers[1]), float(loss)
