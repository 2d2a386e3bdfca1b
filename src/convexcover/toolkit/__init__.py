"""What plugin authors share: tolerance, the affine hull, and the means to write kernels."""

from convexcover.toolkit.affine import AffineHull
from convexcover.toolkit.arrays import as_finite_points, as_points
from convexcover.toolkit.compiling import FIRST, jit, jit_inline, jit_lean
from convexcover.toolkit.kernels import (
    dot,
    runaway_group,
    squared_distance,
    squared_gap,
    tolerance,
    tolerance_with,
    widen,
)

__all__ = [
    "FIRST",
    "AffineHull",
    "as_finite_points",
    "as_points",
    "dot",
    "jit",
    "jit_inline",
    "jit_lean",
    "runaway_group",
    "squared_distance",
    "squared_gap",
    "tolerance",
    "tolerance_with",
    "widen",
]
