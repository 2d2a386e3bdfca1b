"""Stochastic gradient descent on the faces, with a ridge on their normals."""

import math
from typing import NamedTuple

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover_polytope import adam
from convexcover_polytope.faces import Batch, Floats, used
from convexcover_polytope.loss import Layout

#: A batch has at least so many rows: in all, for each class, and for each square root of the rows.
BATCH_ROWS, ROWS_A_CLASS, ROWS_A_ROOT = 128, 4, 4
#: The steps after which the penalty and the rate are set anew.
ROUND = 10
RATE = 0.9
#: Where a class is rare, the rate grows with the longest normal: only steep faces beat its odds.
DOUBLING_LENGTH = 30.0
#: The softmax that shares out a row's pull sharpens from the first to the second.
SHARPNESS = 1.0, 4.0
#: Labels are doubted in full only after this share of the steps, since at first all look wrong.
DOUBT_FROM = 1 / 3
#: The group lasso's share of the penalty. It fades with fewer rows for each column than this,
#: which cannot tell a useless column from a faint one.
LASSO, ROWS_A_COLUMN = 0.5, 10
#: Steps are damped along this many principal axes, down to this share of the mean variance.
AXES, VARIANCE_FLOOR = 48, 0.5
#: No row counts as farther from the centre than this many times the bulk of them.
FARTHEST = 10.0


class Penalty(NamedTuple):
    """The ridge against the mean log loss, and whether it singles out a few columns."""

    ridge: float
    sparse: bool


class Descent:
    """Adam, with one step size a face, on rows that are centred and have a mean square of 1.

    Attributes
    ----------
    center, unit
        A row x becomes the point (x − center) / unit.
    """

    def __init__(
        self,
        X: FloatArray,
        y: IndexArray,
        weights: FloatArray,
        label_noise: float,
        rng: np.random.Generator,
    ) -> None:
        self._rng, self.labels, self._weights = rng, y, weights / weights.sum()
        self.center, self.unit, self.points = _standardise(X)
        d, shares = X.shape[1], np.bincount(y, self._weights)
        wanted = max(BATCH_ROWS, ROWS_A_CLASS * len(shares), ROWS_A_ROOT * math.isqrt(len(X)))
        self._batch_size = min(wanted, len(X))
        self._lasso = LASSO * min(1, len(X) / d / ROWS_A_COLUMN) ** 2
        self._floor = label_noise / (1 - label_noise) / len(shares)
        self._imbalance = float(1 - shares.min() * len(shares)) ** 4
        # The rows of small classes are drawn more often, and are lighter for it.
        self._chances = np.cumsum(self._weights / np.sqrt(shares)[y])
        self._lightness = (np.sqrt(shares) * self._chances[-1]).astype(np.float32)[y]
        variances, axes = _principal_axes(self.points[:: 1 + len(X) // 1000, :-1], rng)
        # The inverse of covariance + floor is (1 − axes.T @ damping) / floor. The variance along
        # all the other axes counts as part of the floor.
        floor = VARIANCE_FLOOR / d + max(1 - variances.sum(), 0) / max(d - AXES, AXES)
        axes = np.vstack([axes.T, np.zeros(len(axes), np.float32)])
        self._preconditioner = adam.Preconditioner(
            axes=np.ascontiguousarray(axes),
            damping=np.ascontiguousarray((axes * (variances / (variances + floor))).T),
            gains=np.append(np.full(d, 1 / floor), 1).astype(np.float32),
        )

    def run(
        self, faces: Floats, penalty: Penalty, n_steps: int, span: tuple[float, float]
    ) -> Floats:
        """Take the `span` of a schedule of `n_steps`, in which the rate falls to 0."""
        faces, progress = faces.copy(), np.arange(*(round(at * n_steps) for at in span)) / n_steps
        by_class, size = faces.transpose(2, 1, 0, 3), self._batch_size
        is_used, batches = used(by_class), self._draw(len(progress), size)
        layout = Layout.of(is_used, size)
        state = adam.State.of(by_class[is_used], len(self._preconditioner.damping), size)
        rates = (RATE * (1 - progress) * adam.corrections(len(progress))).astype(np.float32)
        for start in range(0, len(progress), ROUND):
            steps, squares = slice(start, start + ROUND), np.square(state.faces[:, :-1])
            longest = math.sqrt(squares.sum(axis=1).max())
            adam.take_steps(
                state,
                layout,
                self._preconditioner,
                *self._batch(batches[steps]),
                np.float32(penalty.ridge) * _column_shares(squares, penalty.sparse, self._lasso),
                rates[steps] * (1 + self._imbalance * longest / DOUBLING_LENGTH),
                np.float32(SHARPNESS[0] * (SHARPNESS[1] / SHARPNESS[0]) ** progress[start]),
                np.float32(self._floor * min(1, progress[start] / DOUBT_FROM)),
            )
        by_class[is_used] = state.faces
        return faces

    def sample(self, size: int) -> Batch:
        """Return every row, or else about `size` of them."""
        if len(self.points) <= size:
            return Batch(self.points, self.labels, self._weights.astype(np.float32))
        return self._batch(self._draw(1, size)[0])

    def _batch(self, rows: IndexArray) -> Batch:
        weights = self._lightness[rows] / rows.shape[-1]
        return Batch(self.points.take(rows, axis=0), self.labels[rows], weights)

    def _draw(self, count: int, size: int) -> IndexArray:
        """Draw `count` batches of rows by their chances, evenly in each epoch."""
        n = len(self.points)
        n_ticks = n * -(-count * size // n)
        ticks = (np.arange(n_ticks) + 0.5) * (self._chances[-1] / n_ticks)
        drawn = self._rng.permuted(self._chances.searchsorted(ticks).reshape(n, -1).T, axis=1)
        return drawn.ravel()[: count * size].reshape(count, size)


def _standardise(X: FloatArray) -> tuple[FloatArray, float, Floats]:
    """Return the centre, the unit, and the points with a last coordinate of 1."""
    median = np.median(X[:: 1 + len(X) // 256], axis=0)
    offsets = X - median
    radii = np.sqrt(np.vecdot(offsets, offsets))
    limit = FARTHEST * float(np.quantile(radii[radii > 0], 0.9)) if radii.any() else 1.0
    offsets *= (limit / np.maximum(radii, limit))[:, None]
    mean = offsets.mean(axis=0)
    offsets -= mean
    unit = float(np.linalg.norm(offsets)) / len(X) ** 0.5 or 1.0
    points = np.ones((len(X), X.shape[1] + 1), np.float32)
    np.divide(offsets, unit, out=points[:, :-1], casting="same_kind")
    return median + mean, unit, points


def _principal_axes(points: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return about the greatest variances and their axes, by one step of subspace iteration."""
    n, d = points.shape
    start = rng.standard_normal((d, min(d, AXES)), np.float32)
    basis = np.linalg.qr(points.T @ (points @ start))[0]
    along = points @ basis
    variances, turn = np.linalg.eigh(along.T @ along / n)
    return variances.clip(min=0), (basis @ turn).T


def _column_shares(squares: Floats, sparse: bool, lasso: float) -> Floats:
    """Return each column's share of the ridge: more if it is little used."""
    use = np.sqrt(squares.sum(axis=0))
    use /= use.mean() or 1
    # Part plain ridge, and part a group lasso or the yet sharper penalty log ‖column‖.
    return 0.3 + 0.7 / (np.square(use) + 0.02) if sparse else 1 - lasso + lasso / (use + 0.05)
