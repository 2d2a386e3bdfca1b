"""The region and its solver."""

import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import nnls

from convexcover.toolkit import tolerance
from convexcover_ball import Ball, BallRegion


def on_sphere(rng, m, d):
    Z = rng.normal(size=(m, d))
    return Z / np.linalg.norm(Z, axis=1, keepdims=True)


def tilted(rng, Z, d):
    return Z @ np.linalg.qr(rng.normal(size=(d, Z.shape[1])))[0].T


def jittered(rng, Z):
    return Z + 10.0 ** rng.integers(-16, -4) * rng.normal(size=Z.shape)


KINDS = {
    "scattered": lambda rng, m, d: rng.normal(size=(m, d)),
    "repeated": lambda rng, m, d: rng.normal(size=(4, d))[rng.integers(4, size=m)],
    "nearly repeated": lambda rng, m, d: jittered(rng, KINDS["repeated"](rng, m, d)),
    "flat": lambda rng, m, d: tilted(rng, rng.normal(size=(m, (d + 2) // 3)), d),
    "cospherical": on_sphere,
    "nearly cospherical": lambda rng, m, d: jittered(rng, on_sphere(rng, m, d)),
    "cocircular": lambda rng, m, d: tilted(rng, on_sphere(rng, m, min(d, 2)), d),
    "nearly cocircular": lambda rng, m, d: jittered(rng, KINDS["cocircular"](rng, m, d)),
    "cube corners": lambda rng, m, d: rng.integers(2, size=(m, d)).astype(float),
    "lattice": lambda rng, m, d: 0.1 * rng.integers(4, size=(m, d)),
    "uneven": lambda rng, m, d: rng.normal(size=(m, d)) * 10.0 ** rng.integers(-9, 1, size=d),
}


def assert_smallest(Z, ball):
    """A ball that holds Z is the smallest if its centre is in the hull of the points on it."""
    distances, within = ball.directed_distance(Z), tolerance(Z)
    assert distances.max() == 0
    if ball.radius > 0:
        rim = (Z[distances >= -within / 2] - ball.center) / ball.radius
        target = np.append(np.zeros(Z.shape[1]), 1.0)
        _, residual = nnls(np.vstack([rim.T, np.ones(len(rim))]), target, maxiter=100 * len(rim))
        assert residual * ball.radius <= within


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=30)
@given(
    seed=st.integers(0, 2**32),
    m=st.sampled_from([1, 2, 3, 5, 12, 60, 300]),
    d=st.sampled_from([1, 2, 3, 5, 9, 30, 200]),
    scale=st.sampled_from([1, 1e-9, 1e9]),
    offset=st.sampled_from([0, 1e3, 1e9]),
)
def test_optimality_certificate(kind, seed, m, d, scale, offset):
    Z = scale * (KINDS[kind](np.random.default_rng(seed), m, d) + offset)
    assert_smallest(Z, Ball().enclose(Z))


CASES = {
    "repeated": (2 * [[0.1, 0.2, 0.3], [0.7, 0.3, 0.9]], [0.4, 0.25, 0.6], math.sqrt(0.73) / 2),
    "one point": ([[3, -1]], [3, -1], 0),
    "a cube": (list(itertools.product([0, 1], repeat=3)), [0.5, 0.5, 0.5], math.sqrt(3) / 2),
    "a warped square": (
        [[-2, 1e-9, -2], [-2, -2e-9, 2], [2, -3e-9, 2], [2, 2e-9, -2]],
        [0, 0, 0],
        math.sqrt(8),
    ),
    "an early support leaves": ([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, -2, 0]], [0, -0.5, 0], 1.5),
}
PROBES = {
    "repeated": {(0.4, 0.25, 0.6): -math.sqrt(0.73) / 2},
    "one point": {(3, -1): 0, (6, 3): 5},
    "a cube": {(0.5, 0.5, 0.5): -math.sqrt(3) / 2},
    "a warped square": {(0, 0, 4): 4 - math.sqrt(8)},
    "an early support leaves": {(0, 3, 0): 2},
}


@pytest.mark.parametrize("case", CASES)
def test_degenerate_cases_in_every_row_order(case):
    points, center, radius = CASES[case]
    probes, distances = np.array(list(PROBES[case])), list(PROBES[case].values())
    balls = [Ball().enclose(np.array(rows)) for rows in itertools.permutations(points)]
    assert all(ball.contains(np.array(points)).all() for ball in balls)
    found = np.array([[*b.center, b.radius, *b.directed_distance(probes)] for b in balls])
    assert np.abs(found - [*center, radius, *distances]).max() < 1e-8


def test_contains_forgives_rounding_and_no_more():
    ball = Ball().enclose(np.array([[-1.0], [1.0]]))
    assert ball.contains(np.array([[1 + 1e-9], [1 + 3e-9]])).tolist() == [True, False]


def test_relative_depth():
    X = np.array([[0.0], [1.0], [2.0], [3.0]])
    assert BallRegion(np.zeros(1), 2.0).relative_depth(X).tolist() == [1, 0.5, 0, 0]
    assert BallRegion(np.zeros(1), 0.0).relative_depth(X).tolist() == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("d", "radius", "volume"),
    [
        (1, 2.0, 4),
        (3, 2.0, 32 * math.pi / 3),
        (3, 0.0, 0),
        (200, 100.0, math.pi**100 * (100**200 / math.factorial(100))),
        (200, 1e9, math.inf),
    ],
)
def test_volume(d, radius, volume):
    assert BallRegion(np.zeros(d), radius).volume == pytest.approx(volume)


def test_description():
    class Words:
        point = staticmethod(lambda x: f"x = {x[0]:g}")

    ball = Ball().enclose(np.array([[1.0], [4.0]]))
    assert (ball.describe(Words()), ball.diameter) == (["within 1.5 of x = 2.5"], 3)


def test_locator_answers_unless_groups_tie():
    balls = [BallRegion(np.array([x, 0.0]), r) for x, r in [(0, 1.0), (5, 2.0), (9, 0.0)]]
    X = np.array([[1.9, 0], [2, 0], [2.1, 0], [8.1, 0]])
    found = Ball().locator(balls).nearest_group(X, np.array([0, 1, 0]), 1e-9)
    assert found.tolist() == [0, -1, 1, 0]


def test_survives_arrays_and_pickle():
    shape, Z = pickle.loads(pickle.dumps((Ball(), Ball.traits)))[0], np.eye(3)
    ball = shape.enclose(Z)
    again = shape.from_arrays(shape.to_arrays(ball))
    assert np.array_equal(again.directed_distance(2 * Z), ball.directed_distance(2 * Z))


@pytest.mark.parametrize(
    ("center", "radius"),
    [([[0]], 1), (0, 1), ([], 1), ([np.nan], 1), ([0], [1, 2]), ([0], -1), ([0], np.nan)],
)
def test_refuses_arrays_that_are_no_ball(center, radius):
    with pytest.raises(ValueError, match="center"):
        Ball().from_arrays({"center": np.array(center), "radius": np.array(radius)})


def test_refuses_distances_that_overflow():
    with pytest.raises(ValueError, match="scale them"):
        Ball().enclose(np.array([[1e200, 0], [-1e200, 0], [0, 1e200]]))
