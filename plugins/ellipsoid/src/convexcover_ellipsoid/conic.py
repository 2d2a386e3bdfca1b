"""The least ellipsoid as a conic program, solved through cvxpy."""

import threading
import warnings

import numpy as np

from convexcover.protocol import FloatArray

# cvxpy numbers its variables with one unguarded counter, and warning filters are global too.
_LOCK = threading.Lock()
_TOLERANCES = {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-12}


def solve(Y: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return c and B such that {c + u B : ‖u‖ ≤ 1} is the least ellipsoid around whitened `Y`."""
    import cvxpy as cp

    count, rank = Y.shape
    with _LOCK, warnings.catch_warnings():
        # Clarabel often stops just short of these tolerances, far beyond its default ones.
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        squeeze, shift = cp.Variable((rank, rank), symmetric=True), cp.Variable((1, rank))
        inside = cp.norm(Y @ squeeze - np.ones((count, 1)) @ shift, axis=1) <= 1
        problem = cp.Problem(cp.Maximize(cp.log_det(squeeze)), [inside])
        try:
            problem.solve(solver=cp.CLARABEL, max_threads=1, accept_unknown=True, **_TOLERANCES)
        except cp.SolverError as error:
            raise ValueError(
                f"cvxpy found no ellipsoid around {count} points in {rank} dimensions: "
                'use solver="iterative".'
            ) from error
    stretch = np.linalg.inv(squeeze.value)
    return shift.value[0] @ stretch, stretch
