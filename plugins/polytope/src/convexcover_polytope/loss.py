"""The slope of the loss of the nearest-region rule, for a batch of rows.

The loss is that of the true maxima and minima. But a row's pull is shared among the faces and
regions that nearly decide it, by a softmax, so that none is stuck. Every loop runs along the rows
of the batch, and so vectorises.
"""

from typing import NamedTuple, Self

import numpy as np

from convexcover.protocol import BoolArray, IndexArray
from convexcover.toolkit import jit_inline, jit_lean, jit_step
from convexcover_polytope.faces import Floats

#: The weight of a one-against-the-rest loss. It ties distance 0 to the edge of the class, which
#: the nearest-region rule alone leaves free.
EDGE_WEIGHT = np.float32(0.5)
ONE = np.float32(1)


class Layout(NamedTuple):
    """The faces in use, listed by class and then by region, and room for a batch's distances.

    Region r has the faces from ``first_faces[r]`` up to the next, and so for a class's regions.
    """

    first_faces: IndexArray
    first_regions: IndexArray
    regions: Floats
    classes: Floats
    scratch: Floats

    @classmethod
    def of(cls, is_used: BoolArray, n_rows: int) -> Self:
        """`is_used` has shape (classes, regions a class, faces a region)."""
        sizes = is_used.sum(axis=2)
        counts = sizes[sizes > 0], np.count_nonzero(sizes, axis=1)
        room = (np.empty((n, n_rows), np.float32) for n in (*map(len, counts), 5))
        return cls(*(np.append(0, each.cumsum()) for each in counts), *room)


@jit_step
def differentiate(
    heights: Floats,
    layout: Layout,
    labels: IndexArray,
    weights: Floats,
    sharpness: np.float32,
    floor: np.float32,
) -> None:
    """Replace the heights of the rows above the faces, (faces, n), by the loss's slopes in them.

    A row fades as the probability of its label falls below `floor`, since that label is then
    more likely wrong.
    """
    first_faces, first_regions, regions, classes, scratch = layout
    least, total, trust, pulls, shares = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for region in range(len(regions)):
        faces = heights[first_faces[region] : first_faces[region + 1]]
        _soften(faces, sharpness, regions[region], total)
    for label in range(len(classes)):
        own = regions[first_regions[label] : first_regions[label + 1]]
        _soften(own, -sharpness, classes[label], total)
    least.fill(np.inf)
    total.fill(0)
    for label in range(len(classes)):
        for row in range(len(labels)):
            least[row] = min(least[row], classes[label, row])
    for label in range(len(classes)):
        for row in range(len(labels)):
            total[row] += _decay(least[row] - classes[label, row])
    for row in range(len(labels)):
        right = _decay(least[row] - classes[labels[row], row]) / total[row]
        trust[row] = weights[row] * right / (right + floor)
    for label in range(len(classes)):
        for row in range(len(labels)):
            distance, is_own = classes[label, row], np.float32(labels[row] == label)
            odds = _decay(-abs(distance))
            inside = (odds if distance > 0 else ONE) / (ONE + odds)
            nearest = _decay(least[row] - distance) / total[row]
            pulls[row] = trust[row] * (is_own - nearest + EDGE_WEIGHT * (is_own - inside))
        for region in range(first_regions[label], first_regions[label + 1]):
            for row in range(len(labels)):
                shares[row] = pulls[row] * regions[region, row]
            for face in range(first_faces[region], first_faces[region + 1]):
                for row in range(len(labels)):
                    heights[face, row] *= shares[row]


@jit_lean
def _soften(values: Floats, sharpness: np.float32, extreme: Floats, total: Floats) -> None:
    """Replace each column by its softmax, and note its greatest value: or least, if negative."""
    sign = ONE if sharpness > 0 else -ONE
    extreme.fill(-sign * np.inf)
    total.fill(0)
    for at in range(len(values)):
        for row in range(len(total)):
            extreme[row] = sign * max(sign * extreme[row], sign * values[at, row])
    for at in range(len(values)):
        for row in range(len(total)):
            values[at, row] = share = _decay(sharpness * (values[at, row] - extreme[row]))
            total[row] += share
    for row in range(len(total)):
        total[row] = ONE / total[row]
    for at in range(len(values)):
        for row in range(len(total)):
            values[at, row] *= total[row]


@jit_inline
def _decay(x: np.float32) -> np.float32:
    """Return exp(x) for x ≤ 0, as a 64th power, which unlike `math.exp` vectorises.

    The floor keeps products clear of subnormals, which are slow.
    """
    t = max(x, np.float32(-18)) * np.float32(1 / 64)
    power = ONE + t * (ONE + t * (np.float32(1 / 2) + t * np.float32(1 / 6)))
    for _ in range(6):
        power *= power
    return power
