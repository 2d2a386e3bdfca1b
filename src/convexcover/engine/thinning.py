"""Thinning: drop the members that hardly move a region."""

import numpy as np

from convexcover.engine.neighbours import clearances
from convexcover.engine.problem import Draft, Problem, gap
from convexcover.protocol import IndexArray


def thin(problem: Problem, members: IndexArray, share: float) -> Draft:
    """Keep enough members for each of the others to lie near their region.

    Near is within `share` of a member's own distance to the negatives, so the region stays
    detailed where classes meet. If the thinner region breaks the exclusion, nothing is dropped.
    """
    points = problem.positives[members]
    allowance = share * clearances(points, problem.negatives) + np.finfo(float).tiny
    kept = np.zeros(len(members), dtype=bool)
    kept[allowance.argmin()] = True
    doubtful = np.flatnonzero(~kept)
    while True:
        region = problem.enclose(members[kept])
        gaps = gap(region, points[doubtful]) if len(doubtful) else np.empty(0)
        far = gaps > allowance[doubtful]
        if not far.any():
            break
        # The worst offenders join in batches, since enclosing for each one would be quadratic.
        offenders = doubtful[far][np.argsort(allowance[doubtful][far] / gaps[far], kind="stable")]
        batch = 1 + min(kept.sum() // 2, len(offenders) // 2)
        kept[offenders[:batch]] = True
        doubtful = offenders[batch:] if problem.traits.monotonic else np.flatnonzero(~kept)
    shrank = problem.traits.monotonic and problem.exclusion.is_hereditary
    if shrank or problem.feasible_region(members[kept]) is not None:
        return Draft(members[kept], region)
    return Draft(members)
