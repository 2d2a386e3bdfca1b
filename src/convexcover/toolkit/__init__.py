"""What plugin authors share: tolerance, the affine hull, and the means to write kernels."""

from convexcover.toolkit.affine import AffineHull
from convexcover.toolkit.arrays import as_finite_points, as_floats, as_points
from convexcover.toolkit.compiling import FIRST, jit, jit_inline, jit_lean, jit_step
from convexcover.toolkit.kernels import (
    promote,
    runaway_group,
    squared_distance,
    squared_gap,
    tolerance,
    tolerance_with,
    widen,
)
from convexcover.toolkit.linear import (
    assign,
    dot,
    orthogonalise,
    project,
    rotate,
    rotation,
    subtract,
)
from convexcover.toolkit.volumes import round_volume

__all__ = [
    "FIRST",
    "AffineHull",
    "as_finite_points",
    "as_floats",
    "as_points",
    "assign",
    "dot",
    "jit",
    "jit_inline",
    "jit_lean",
    "jit_step",
    "orthogonalise",
    "project",
    "promote",
    "rotate",
    "rotation",
    "round_volume",
    "runaway_group",
    "squared_distance",
    "squared_gap",
    "subtract",
    "tolerance",
    "tolerance_with",
    "widen",
]
