"""Adam's steps on the faces, with one step size a face."""

import math
from typing import NamedTuple, Self

import numpy as np

from convexcover.protocol import FloatArray, IndexArray
from convexcover.toolkit import jit, jit_lean
from convexcover_polytope.faces import Floats
from convexcover_polytope.loss import Layout, differentiate

MOMENTUM, MEMORY = 0.9, 0.95


class Preconditioner(NamedTuple):
    """Turns a slope s into the direction (s − s @ axes @ damping) · gains."""

    axes: Floats
    damping: Floats
    gains: Floats


class State(NamedTuple):
    """The faces in use, (n_faces, d + 1), their running means, and room for one step."""

    faces: Floats
    velocity: Floats
    power: Floats
    slope: Floats
    along: Floats
    damped: Floats
    heights: Floats

    @classmethod
    def of(cls, faces: Floats, n_axes: int, n_rows: int) -> Self:
        n, width = faces.shape
        shapes = (n, width), n, (n, width), (n, n_axes), (n, width), (n, n_rows)
        return cls(faces, *(np.zeros(shape, np.float32) for shape in shapes))


def corrections(n_steps: int) -> FloatArray:
    """Return Adam's factor for each step, which makes up for means that start at 0."""
    counts = np.arange(1, n_steps + 1)
    return (1 - MOMENTUM) / (1 - MOMENTUM**counts) * np.sqrt((1 - MEMORY**counts) / (1 - MEMORY))


@jit
def take_steps(
    state: State,
    layout: Layout,
    preconditioner: Preconditioner,
    points: Floats,
    labels: IndexArray,
    weights: Floats,
    penalties: Floats,
    rates: Floats,
    sharpness: np.float32,
    floor: np.float32,
) -> None:
    """Take a step for each batch of `points`, (n_steps, n_rows, d + 1)."""
    for step in range(len(points)):
        np.dot(state.faces, points[step].T, state.heights)
        differentiate(state.heights, layout, labels[step], weights[step], sharpness, floor)
        np.dot(state.heights, points[step], state.slope)
        for face in range(len(state.faces)):
            for axis in range(len(penalties)):
                state.slope[face, axis] += penalties[axis] * state.faces[face, axis]
        np.dot(state.slope, preconditioner.axes, state.along)
        np.dot(state.along, preconditioner.damping, state.damped)
        _move(state, preconditioner.gains, rates[step])


@jit_lean
def _move(state: State, gains: Floats, rate: np.float32) -> None:
    for face in range(len(state.faces)):
        slope, velocity, square = state.slope[face], state.velocity[face], np.float32(0)
        for axis in range(len(gains)):
            direction = (slope[axis] - state.damped[face, axis]) * gains[axis]
            velocity[axis] = np.float32(MOMENTUM) * velocity[axis] + direction
            square += slope[axis] * direction
        state.power[face] = MEMORY * state.power[face] + abs(square) + 1e-16
        length = rate / math.sqrt(state.power[face])
        for axis in range(len(gains)):
            state.faces[face, axis] -= length * velocity[axis]
