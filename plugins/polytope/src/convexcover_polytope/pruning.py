"""Dropping the faces and regions that do not pay for their numbers."""

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover_polytope.faces import UNUSED, Batch, Floats, heights_of, probabilities, used


def prune(faces: Floats, batch: Batch, price: float) -> Floats:
    """Drop each face, and then each region, whose loss would raise the log loss by under `price`.

    Of two twins either can go, but not both. So a round takes one face from each region, or one
    region from each class, and the next round counts anew.
    """
    faces, heights = faces.copy(), heights_of(faces, batch.points)
    while True:
        is_used, regions = used(faces), heights.max(axis=0)
        is_top = (heights == regions).astype(np.float32)  # products are quicker than `where`
        lowered = (heights - UNUSED * is_top).max(axis=0)
        classes = regions.min(axis=0)
        rises = _rises(classes, np.minimum(lowered, classes), batch)
        costs = np.where(is_used & (is_used.sum(axis=0) > 1), np.vecdot(is_top, rises), np.inf)
        cheapest = _cheapest(costs, price)
        if len(cheapest[0]) == 0:
            break
        faces[cheapest], heights[cheapest] = 0, -UNUSED
        faces[..., -1][cheapest] = -UNUSED
    sizes, is_own = is_used.sum(axis=0), batch.labels == np.arange(faces.shape[2])[:, None]
    while True:
        classes = regions.min(axis=0)
        is_least = regions == classes
        raised = np.where(is_least, UNUSED, regions).min(axis=0)
        costs = np.vecdot(is_least, _rises(classes, raised, batch)) / np.maximum(sizes, 1)
        # A region that holds no row of its class describes nothing.
        costs -= UNUSED * ~((regions <= 0) & is_own).any(axis=-1)
        cheapest = _cheapest(
            np.where((sizes > 0) & (sizes < sizes.sum(axis=0)), costs, np.inf), price
        )
        if len(cheapest[0]) == 0:
            return faces
        slot, label = cheapest
        faces[:, slot, label], regions[cheapest], sizes[cheapest] = 0, UNUSED, 0
        faces[:, slot, label, -1] = UNUSED


def _rises(before: Floats, after: Floats, batch: Batch) -> Floats:
    """Return what each row's loss gains if one class alone moves to the distance `after`."""
    gains, shares = (before - after).clip(-30, 30), probabilities(before)
    is_own = batch.labels == np.arange(len(before))[:, None]
    return (np.log(1 - shares + shares * np.exp(gains)) - is_own * gains) * batch.weights


def _cheapest(costs: FloatArray, price: float) -> tuple[IndexArray, ...]:
    """Index the least cost along the first axis, wherever that is under `price`."""
    places = np.nonzero(costs.min(axis=0) < price)
    return (costs.argmin(axis=0)[places], *places)
