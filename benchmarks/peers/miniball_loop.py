"""Algorithm 2 as a plain Python loop over Gärtner's miniball, under the hard rule."""

import numpy as np
from miniball import Miniball

from convexcover.protocol import FloatArray, IndexArray

#: Rounding must not let a negative on the sphere pass as outside.
SLACK = 1 + 2e-9


def cover(
    positives: FloatArray, negatives: FloatArray, rng: np.random.Generator
) -> list[IndexArray]:
    """Return the members of each subclass, drawing from `rng` as `subclass_cover` does."""
    n = len(positives)
    seeds, order = rng.permutation(n).tolist(), rng.permutation(n).tolist()
    rows = positives.tolist()  # the binding reads lists faster than arrays
    covered: set[int] = set()
    family: list[set[int]] = []
    for seed in seeds:
        if seed in covered or not _excludes(negatives, positives[seed], 0.0):
            continue
        members, points = {seed}, [rows[seed]]
        center, squared_radius = positives[seed], 0.0
        for candidate in order:
            if candidate == seed:
                continue
            offset = positives[candidate] - center
            if offset @ offset > squared_radius:
                ball = Miniball([*points, rows[candidate]])
                new_center = np.array(ball.center())
                if not _excludes(negatives, new_center, ball.squared_radius()):
                    continue
                center, squared_radius = new_center, ball.squared_radius()
            members.add(candidate)
            points.append(rows[candidate])
        covered |= members
        family.append(members)
    maximal = (members for members in family if not any(members < other for other in family))
    return [np.array(sorted(members)) for members in maximal]


def _excludes(negatives: FloatArray, center: FloatArray, squared_radius: float) -> bool:
    offsets = negatives - center
    return bool((np.einsum("ij,ij->i", offsets, offsets) > SLACK * squared_radius).all())
