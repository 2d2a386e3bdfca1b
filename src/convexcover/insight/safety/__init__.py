"""A proven bound on how far a row may move and keep its class.

Each column's scale rises, so a box of moves in the user's units is a box among the scaled columns
too. The class is safe if, over that whole box, a region of its own beats every rival by more than
a tie. Bisection finds the largest box for which `proofs` can show that.
"""

from typing import Any

import numpy as np

from convexcover.engine.faces import faces_of
from convexcover.features.scaling import rescale
from convexcover.features.schema import MAX_MAGNITUDE, Table
from convexcover.insight.arguments import read_scale
from convexcover.insight.safety.proofs import Proof, Rows
from convexcover.model.cover_model import CoverModel
from convexcover.model.decisions import DecisionList
from convexcover.protocol import BoolArray, FloatArray, traits_of

#: The bisection starts from 2^±EXPONENT, and ends within a share of 1e-6.
EXPONENT, HALVINGS = 512, 30


def safe_radius(model: CoverModel, table: Table, scale: Any) -> FloatArray:
    """Return radii such that moves of at most radius · scale change no row's class, (n,)."""
    embedding, is_list = model.embedding, isinstance(model.rule, DecisionList)
    units = read_scale(model.schema, scale)[model.schema.numeric]
    units = np.where(embedding.numeric_axes.any(axis=1), units, 0)
    found = (faces_of(region, embedding.dimension) for region in model.regions)
    faces = [each for each in found if each is not None]
    by_faces = len(faces) == len(model.regions) and not is_list
    traits = traits_of(model.representation)
    if not (by_faces or traits.lipschitz or traits.euclidean):
        raise ValueError(
            f"{model.representation.name!r} does not promise how fast its distance can change, so "
            "nothing can be proven. It needs the trait `lipschitz` or `euclidean`, which "
            '"polytope" and "ball" have.'
        )
    radii, deciding = np.empty(len(table)), model.apply(table)
    for region in np.unique(deciding):
        own = np.flatnonzero(deciding == region)
        width = len(model.regions) * embedding.dimension
        width = len(faces[region]) * sum(map(len, faces)) if by_faces else width
        for block in embedding.blocks(len(own), 4 * width):
            part = table[own[block]]
            rows = Rows(model, model.points(part), part.codes, region)
            by_slope = rows.by_list if is_list else rows.by_slope
            proof = rows.by_faces(faces) if by_faces else by_slope()
            radii[own[block]] = _largest(model, part, units, proof)
    return radii


def _largest(model: CoverModel, table: Table, units: FloatArray, proof: Proof) -> FloatArray:
    def scaled(moves: FloatArray | float) -> FloatArray:
        # A missing cell stays missing, and so stays where it is.
        numbers = (table.numbers + moves).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
        return rescale(numbers, model.embedding.scales).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)

    def is_safe(room: FloatArray) -> BoolArray:
        return np.all(proof(scaled(-room) - here, scaled(room) - here), axis=1)

    here, exponents = scaled(0), np.full(len(table), -float(EXPONENT))
    for step in EXPONENT / 2 ** np.arange(HALVINGS):
        exponents += step * is_safe(2 ** (exponents + step)[:, None] * units)
    radii = np.where(exponents > -EXPONENT, 2**exponents, 0.0)
    endless = np.where(units > 0, np.inf, 0)
    is_still = (scaled(-endless) == scaled(endless)).all(axis=1)
    return np.where(is_still | is_safe(endless), np.inf, radii)
