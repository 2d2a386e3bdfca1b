"""The volume of balls and ellipsoids."""

import math

import numpy as np
from numpy.typing import ArrayLike


def round_volume(semi_axes: ArrayLike) -> float:
    """Return the volume of the ellipsoid with these semi-axes, in as many dimensions."""
    # Through logarithms: in many dimensions the factors overflow long before their product.
    with np.errstate(over="ignore", divide="ignore"):
        logarithms = np.log(math.sqrt(math.pi) * np.asarray(semi_axes))
        return float(np.exp(logarithms.sum() - math.lgamma(len(logarithms) / 2 + 1)))
