"""From distances to probabilities."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np
from scipy.special import softmax

from convexcover.protocol import FloatArray, IndexArray

SOFTNESSES = (0.1, 0.3, 1.0, 3.0, 10.0)


@attrs.frozen
class Calibration:
    """Gives a class a probability proportional to (distance + softness) ** −sharpness.

    It has no term for any one class, so the nearest class is always the likeliest. Inside a
    region, distances are counted from the least one.
    """

    sharpness: float
    softness: float

    @classmethod
    def fit(
        cls,
        distances: FloatArray,
        labels: IndexArray,
        weights: FloatArray,
        softnesses: Sequence[float] = SOFTNESSES,
    ) -> Self:
        """Minimise the log loss of out-of-fold `distances`, (n, n_classes)."""
        fits = {
            softness: _fit_sharpness(_remoteness(distances, softness), labels, weights)
            for softness in softnesses
        }
        softness = min(fits, key=lambda softness: fits[softness][1])
        return cls(fits[softness][0], softness)

    def logits(self, distances: FloatArray) -> FloatArray:
        return -self.sharpness * _remoteness(distances, self.softness)

    def probabilities(self, distances: FloatArray) -> FloatArray:
        return softmax(self.logits(distances), axis=1)


def _remoteness(distances: FloatArray, softness: float) -> FloatArray:
    least = distances.min(axis=1, keepdims=True)
    # The cap is for a class without a region, as a user's folds can leave it.
    return np.log1p(((distances - least) / (least.clip(min=0) + softness)).clip(max=1e6))


def _fit_sharpness(
    remoteness: FloatArray, labels: IndexArray, weights: FloatArray
) -> tuple[float, float]:
    """Return the best sharpness and its loss, by Newton's method."""
    shares = weights / weights.sum()
    # As in Platt's method, one row's worth of doubt keeps it finite when no row is misjudged.
    doubt = 1 / (len(labels) + 2)
    own = remoteness[np.arange(len(labels)), labels]
    runner_up = np.partition(remoteness, 1, axis=1)[:, 1]
    observed = shares @ ((1 - doubt) * own + doubt * runner_up)
    sharpness = 0.0
    for _ in range(30):
        odds = np.exp(-sharpness * remoteness)
        totals = odds.sum(axis=1)
        loss = sharpness * observed + shares @ np.log(totals)
        mean = np.einsum("ij,ij->i", odds, remoteness) / totals
        variance = np.einsum("ij,ij,ij->i", odds, remoteness, remoteness) / totals - mean**2
        step = (shares @ mean - observed) / (shares @ variance + 1e-12)
        sharpness = max(sharpness + step, sharpness / 2, 1e-3)
        if abs(step) < 1e-3 * sharpness:
            break
    return float(sharpness), float(loss)
