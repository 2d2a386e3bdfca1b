"""Ellipsoids with no fast path, so that the engine's generic loop solves each step by cvxpy."""

from typing import ClassVar

import attrs

import convexcover as cc
from convexcover.protocol import FloatArray
from convexcover_ellipsoid import Ellipsoid, EllipsoidRegion

_CONIC = Ellipsoid(solver="cvxpy")


@attrs.frozen
class CvxpyEllipsoid:
    """It keeps the closed forms, and skips points already inside, as the plugin does."""

    name: ClassVar[str] = "cvxpy-ellipsoid"
    traits: ClassVar[cc.Traits] = _CONIC.traits

    def enclose(self, Z: FloatArray) -> EllipsoidRegion:
        return _CONIC.enclose(Z)
