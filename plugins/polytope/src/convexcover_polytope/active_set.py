"""The nearest point of {x : normals @ x ≤ offsets}, by Goldfarb and Idnani's dual method.

Throughout, x is the nearest point of the *active* faces alone: it lies on each of them, and
start − x is a sum of their normals with weights ≥ 0. Those normals stay independent, so a flat
polytope, where many more faces meet than there are dimensions, is no special case.
"""

import math
from typing import NamedTuple

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover.toolkit import FIRST, assign, dot, jit, jit_lean, orthogonalise, subtract

#: What rounding may leave of a sum that should be 0, as a share of its terms.
NOISE = 1e-14
#: In theory no set of faces is active twice. This many steps a dimension end a cycle of rounding.
STEPS = 200


class _Active(NamedTuple):
    """normals[faces[i]] = factor[i] @ basis. The slot after the active faces has the entrant."""

    faces: IndexArray
    weights: FloatArray
    basis: FloatArray
    factor: FloatArray
    shares: FloatArray


@jit
def move_to_nearest(normals: FloatArray, offsets: FloatArray, x: FloatArray, slack: float) -> bool:
    """Move x, in place, until no face is broken by over `slack`. Say whether that was possible."""
    d, slots = len(x), min(len(x), len(offsets)) + 1
    active = _Active(
        np.empty(slots, np.intp),
        np.empty(slots),
        np.empty((slots, d)),
        np.empty((slots, slots)),
        np.empty(slots),
    )
    size = FIRST
    for _ in range(STEPS * slots):
        entrant, most = -1, slack + NOISE * math.sqrt(dot(x, x))
        for face in range(len(offsets)):
            excess = dot(normals[face], x) - offsets[face]
            if excess > most:
                entrant, most = face, excess
        if entrant < 0:
            return True
        active.faces[size], active.weights[size] = entrant, 0.0
        size = _admit(normals, offsets[entrant], x, active, size)
        if size == 0:
            break
        _settle(normals, offsets, x, active, size)
    return False


@jit_lean
def _admit(normals: FloatArray, offset: float, x: FloatArray, active: _Active, size: int) -> int:
    """Move x onto the entrant, dropping faces that stop pushing. Count the active, or give 0."""
    faces, weights, shares = active.faces, active.weights, active.shares
    while True:
        length = _factorise(normals, active, size)
        # The part of the entrant's normal that the active normals span, as shares of them.
        assign(shares, active.factor[size, :size])
        step, leaver, terms = np.inf, -1, 1.0
        for slot in range(size - 1, -1, -1):
            shares[slot] /= active.factor[slot, slot]
            subtract(shares[:slot], shares[slot], active.factor[slot])
            terms += abs(shares[slot])
            if shares[slot] > 0 and weights[slot] < step * shares[slot]:
                step, leaver = weights[slot] / shares[slot], slot
        if size < len(x) and length > NOISE * terms:
            full_step = (dot(normals[faces[size]], x) - offset) / (length * length)
            if full_step <= step:
                step, leaver = full_step, -1
            subtract(x, step * length, active.basis[size])
        if step == np.inf:
            return 0
        subtract(weights[:size], step, shares)
        weights[size] += step
        if leaver < 0:
            return size + 1
        size -= 1
        for slot in range(leaver, size + 1):
            faces[slot], weights[slot] = faces[slot + 1], weights[slot + 1]
        for slot in range(leaver, size):
            _factorise(normals, active, slot)


@jit_lean
def _factorise(normals: FloatArray, active: _Active, slot: int) -> float:
    """Fill a slot's rows of the basis and the factor. Return how much of its normal is new."""
    row, coordinates = active.basis[slot], active.factor[slot]
    assign(row, normals[active.faces[slot]])
    coordinates.fill(0.0)
    # Twice, since one pass leaves a nearly dependent normal far from orthogonal.
    orthogonalise(active.basis, slot, row, coordinates)
    length = coordinates[slot] = math.sqrt(orthogonalise(active.basis, slot, row, coordinates))
    for axis in range(len(row)):
        row[axis] /= length
    return length


@jit_lean
def _settle(
    normals: FloatArray, offsets: FloatArray, x: FloatArray, active: _Active, size: int
) -> None:
    """Put x back on the active faces, which it misses by the rounding of a long way."""
    for slot in range(size):
        face = active.faces[slot]
        excess = dot(normals[face], x) - offsets[face]
        subtract(x, excess / active.factor[slot, slot], active.basis[slot])
