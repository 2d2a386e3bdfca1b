"""Moving all the faces of a cover together, to lower the log loss of the nearest-region rule."""

import math
from collections.abc import Sequence

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover_polytope.descent import Descent, Penalty
from convexcover_polytope.faces import UNUSED, Floats, used
from convexcover_polytope.pruning import prune
from convexcover_polytope.region import PolytopeRegion

#: A region starts with at most this many faces for each d rows of an average class.
FACES_PER_SIMPLEX = 4
#: The number of steps, for each square root of rows times faces, and the fewest.
STEPS, FEWEST_STEPS = 2.0, 70
#: The share of the steps after which faces are dropped, and the most heights that decide it.
PRUNE_AT, PRUNING_CELLS = 0.7, 2**22
#: What a face must take off the log loss, summed over the rows.
FACE_PRICE = 0.75
#: The length of the starting normals, and of the noise that sets copies of one apart.
START_LENGTH, START_NOISE = 1.5, 0.7
#: A class is rare if it weighs less than this share of an average one.
RARE = 0.25
#: With fewer rows, their extremes do not show where the empty space ends.
ROWS_FOR_ROOM = 10_000


def refine(
    regions: Sequence[PolytopeRegion],
    labels: IndexArray,
    X: FloatArray,
    y: IndexArray,
    weights: FloatArray,
    *,
    ridge: float,
    sparse: bool,
    max_faces: int,
    single: bool,
    label_noise: float,
) -> list[PolytopeRegion]:
    """Descend, prune, and descend again. A dropped region comes back as another of its class."""
    classes, columns = np.unique(labels, return_inverse=True)
    if not (known := np.isin(y, classes) & (weights > 0)).all():
        X, y, weights = X[known], y[known], weights[known]
    if len(classes) == 1 or len(X) == 0:
        return list(regions)
    (n, d), rng = X.shape, np.random.default_rng(0)
    penalty, price = Penalty(ridge / weights.sum(), sparse), FACE_PRICE / weights.sum()
    descent = Descent(X, classes.searchsorted(y), _evened(weights, y, d), label_noise, rng)
    # A class of fewer rows than columns is a simplex, which one plane cuts off.
    n_faces = min(max_faces, math.ceil(FACES_PER_SIMPLEX * n / len(classes) / d))
    n_steps = max(FEWEST_STEPS, round(STEPS * math.sqrt(n * n_faces)))
    slots = np.array([np.count_nonzero(columns[:at] == k) for at, k in enumerate(columns)])
    if single:
        slots[:] = 0

    faces = np.zeros((n_faces, slots.max() + 1, len(classes), d + 1), np.float32)
    faces[..., -1] = UNUSED
    faces[:, slots, columns] = _start(regions, n_faces, descent, rng)
    faces = descent.run(faces, penalty, n_steps, (0, PRUNE_AT))
    faces = prune(faces, descent.sample(max(1000, PRUNING_CELLS // faces[..., 0].size)), price)
    faces = descent.run(faces, penalty, n_steps, (PRUNE_AT, 1))
    shares = np.bincount(descent.labels, weights, len(classes)) / weights.sum()
    rare = np.flatnonzero((shares > 0) & (shares < RARE / len(classes)))
    if len(rare) and n >= ROWS_FOR_ROOM:
        _give_room(faces, rare, descent)
    return _as_regions(faces, slots, columns, descent)


def _evened(weights: FloatArray, y: IndexArray, d: int) -> FloatArray:
    """Let a small class weigh as much as if it had d rows, or as many as the middle class has.

    A plane fits so few rows with room to spare, and the ridge would give all that to the others.
    """
    sizes = np.bincount(y)
    enough = min(np.quantile(sizes[sizes > 0], 0.5, method="lower"), d)
    return weights * np.maximum(enough / sizes[y], 1)


def _start(
    regions: Sequence[PolytopeRegion], n_faces: int, descent: Descent, rng: np.random.Generator
) -> FloatArray:
    """Repeat each region's first faces until there are `n_faces`, and tilt each at random."""
    d = len(descent.center)
    planes = np.zeros((n_faces, len(regions), d + 1))
    for at, region in enumerate(regions):
        if len(region.offsets):
            repeated = np.arange(n_faces) % len(region.offsets)
            planes[:, at, :d], planes[:, at, d] = region.normals[repeated], region.offsets[repeated]
    normals = planes[..., :d]
    planes[..., d] = ((normals @ descent.center - planes[..., d]) / descent.unit).clip(-5, 5)
    planes *= START_LENGTH
    normals += rng.normal(scale=START_NOISE / math.sqrt(d), size=normals.shape)
    return planes


def _give_room(faces: Floats, rare: IndexArray, descent: Descent) -> None:
    """Move the boundary of a rare class that stands apart into the middle of the empty space.

    The log loss presses it against the class's own rows, the harder the more other rows there are.
    """
    is_used = used(faces)
    distances = np.full((faces.shape[2], len(descent.points)), np.inf, np.float32)
    for slot, column in np.argwhere(is_used.any(axis=0)).tolist():
        heights = faces[is_used[:, slot, column], slot, column] @ descent.points.T
        distances[column] = np.minimum(distances[column], heights.max(axis=0))
    for column in rare.tolist():
        leads = np.delete(distances, column, axis=0).min(axis=0) - distances[column]
        is_own = descent.labels == column
        # A few strays on either side do not fill the space.
        weakest = np.quantile(leads[is_own], 0.02)
        strongest_other = np.quantile(leads[~is_own], 1 - 1 / ROWS_FOR_ROOM)
        if strongest_other < weakest < -strongest_other:
            faces[:, :, column, -1] += is_used[:, :, column] * (weakest + strongest_other) / 2


def _as_regions(
    faces: Floats, slots: IndexArray, columns: IndexArray, descent: Descent
) -> list[PolytopeRegion]:
    """Go back to the units of X. A shift and a factor common to all faces change no decision."""
    is_used = used(faces)
    is_kept = is_used.sum(axis=0) > 0
    planes = {
        (slot, column): faces[is_used[:, slot, column], slot, column].astype(np.float64)
        for slot, column in np.argwhere(is_kept).tolist()
    }
    # The shift lets each region hold a row of its class, even if that class is nowhere likely.
    deepest = [
        (each @ descent.points[descent.labels == column].T).max(axis=0).min(initial=UNUSED)
        for (_, column), each in planes.items()
    ]
    shift = max([0.0, *(each + 0.01 for each in deepest if each < UNUSED)])
    longest = float(np.linalg.norm(faces[..., :-1].astype(np.float64), axis=-1).max()) or 1.0
    made = {}
    for place, each in planes.items():
        normals, levels = each[:, :-1] / longest, (each[:, -1] - shift) / longest
        made[place] = PolytopeRegion(normals, normals @ descent.center - levels * descent.unit)
    slots = np.where(is_kept[slots, columns], slots, is_kept.argmax(axis=0)[columns])
    return [made[place] for place in zip(slots.tolist(), columns.tolist(), strict=True)]
