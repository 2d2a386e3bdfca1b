"""A smooth vote for noise editing: kernel ridge regression of the class indicators.

Neighbours vote with a fixed radius and equal say, which blurs a boundary wherever density changes.
This vote follows a straight boundary as well as an intricate one. It only decides which training
rows are left out: it takes no part in prediction.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Self

import attrs
import numpy as np
from joblib import Parallel, delayed
from scipy.linalg import cho_factor, cho_solve

from convexcover.engine.neighbours import squared_distances
from convexcover.protocol import FloatArray, IndexArray

PART_ROWS = 4096


@attrs.frozen(eq=False)
class Bumps:
    """Gaussian bumps around a few landmarks, which keep the cost linear in the rows."""

    landmarks: FloatArray
    rate: float

    @classmethod
    def around(cls, landmarks: FloatArray, sharpness: float) -> Self:
        """Make bumps that fall by a factor exp(sharpness) over a typical distance."""
        few = landmarks[:128]
        squares = np.square(few - few[np.arange(len(few)) - np.arange(1, 9)[:, None] % len(few)])
        distances = squares.sum(axis=2)
        typical = np.median(distances[distances > 0]) if distances.any() else 1.0
        return cls(landmarks, sharpness / float(typical))

    def heights(self, X: FloatArray) -> Iterator[tuple[slice, FloatArray]]:
        for rows, block in squared_distances(X, self.landmarks):
            block *= -self.rate
            yield rows, np.exp(block.clip(-40, 0, out=block), out=block)


@attrs.frozen(eq=False)
class SmoothVote:
    """One vote for each of several penalties."""

    bumps: Bumps
    coefficients: FloatArray
    prior: FloatArray

    @classmethod
    def fit(
        cls,
        bumps: Bumps,
        points: FloatArray,
        labels: IndexArray,
        weights: FloatArray,
        penalties: Sequence[float],
        n_jobs: int | None = 1,
    ) -> Self:
        prior = np.bincount(labels, weights) / weights.sum()
        size, roots = len(bumps.landmarks), np.sqrt(weights)[:, None]
        targets = ((labels[:, None] == np.arange(len(prior))) - prior) * roots

        def products(part: slice) -> FloatArray:
            total = np.zeros((size, size + len(prior)))
            for rows, heights in bumps.heights(points[part]):
                heights *= roots[part][rows]
                total[:, :size] += heights.T @ heights
                total[:, size:] += heights.T @ targets[part][rows]
            return total

        gram, moments = np.hsplit(reduce(np.add, _in_parts(products, len(points), n_jobs)), [size])
        # Landmarks that nearly coincide would make the system singular.
        gram[np.diag_indices(size)] += 1e-10 * gram.trace()
        roughness = np.vstack([block for _, block in bumps.heights(bumps.landmarks)])
        solutions = [
            cho_solve(cho_factor(gram + penalty * roughness, check_finite=False), moments)
            for penalty in penalties
        ]
        return cls(bumps, np.array(solutions), prior)

    def at(self, X: FloatArray, n_jobs: int | None = 1) -> FloatArray:
        """Estimate each class's share of the vote, (n, d) -> (n_penalties, n, n_classes)."""

        def votes(part: slice) -> FloatArray:
            return np.hstack([each @ self.coefficients for _, each in self.bumps.heights(X[part])])

        return np.hstack(list(_in_parts(votes, len(X), n_jobs))) + self.prior


def _in_parts(
    work: Callable[[slice], FloatArray], n_rows: int, n_jobs: int | None
) -> Iterator[FloatArray]:
    """Work on parts of a fixed size, so that rounding does not depend on the workers."""
    parts = (slice(start, start + PART_ROWS) for start in range(0, n_rows, PART_ROWS))
    n_threads = n_jobs if n_rows > PART_ROWS else 1
    return Parallel(n_threads, backend="threading", return_as="generator")(
        map(delayed(work), parts)
    )
