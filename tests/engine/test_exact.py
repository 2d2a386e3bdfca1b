"""The "exact" algorithm: each route against a brute force, and the budget."""

import itertools
import math
import types

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris

import convexcover as cc
from convexcover.engine import exact
from convexcover.engine.problem import Problem
from convexcover_ball import Ball
from convexcover_box import Box
from verify.specimens import MeanBall


@attrs.define
class Bare:
    """A shape without its fast paths, which counts its calls. Its traits choose the route."""

    shape: cc.Representation
    traits: cc.Traits = attrs.Factory(cc.Traits)
    name: str = "bare"
    calls: int = 0

    def enclose(self, Z):
        self.calls += 1
        return self.shape.enclose(Z)


ROUTES = {
    "compiled supports": Ball(),
    "ball supports": Bare(Ball(), Ball.traits),
    "box supports": Box(),
    "backtracking": Bare(Box(), cc.Traits(monotonic=True)),
    "stable backtracking": Bare(Box(), cc.Traits(monotonic=True, stable=True)),
    "all subsets": MeanBall(),
}
EXCLUSIONS = st.sampled_from(
    [
        cc.Exclusion(),
        cc.Exclusion(margin=0.3),
        cc.Exclusion(margin=1),
        cc.Exclusion(xi=0.5),
        cc.Exclusion(xi=1),
        cc.Exclusion(xi=1.5, delta=0.5),
        cc.Exclusion(xi=math.inf, delta=0.4),
    ]
)


@st.composite
def two_classes(draw):
    """Draw scattered points, or a lattice with its repeats and ties."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, d = rng.integers(2, 8), rng.integers(1, 4)
    X = rng.uniform(0, 4, (n + rng.integers(1, 7), d))
    X = X.round() if draw(st.booleans()) else X
    return X[:n], X[n:]


def family(positives, negatives, shape, **options):
    cover = cc.subclass_cover(positives, negatives, shape, algorithm="exact", **options)
    return sorted(subclass.members.tolist() for subclass in cover)


def brute_force(positives, negatives, shape, exclusion):
    problem, everyone = Problem(positives, negatives, shape, exclusion), range(len(positives))
    subsets = (c for size in everyone for c in itertools.combinations(everyone, size + 1))
    feasible = [set(c) for c in subsets if problem.feasible_region(np.array(c)) is not None]
    return sorted(sorted(a) for a in feasible if not any(a < b for b in feasible))


@pytest.mark.parametrize("route", ROUTES)
@given(two_classes(), EXCLUSIONS)
def test_equals_brute_force(route, classes, exclusion):
    shape = ROUTES[route]
    assert family(*classes, shape, exclusion=exclusion) == brute_force(*classes, shape, exclusion)


@pytest.mark.parametrize("route", ["compiled supports", "ball supports"])
def test_a_point_within_tolerance_does_not_cost_a_subclass(route):
    # The last positive is within τ of the others' ball, and taking it in reaches the negative.
    positives = np.array([[-1.0, 0.0], [1.0, 0.0], [0.0, 0.0], [1.0, 4e-5]])
    negatives = np.array([[0.0, 1 + 1e-5]])
    assert family(positives, negatives, ROUTES[route]) == [[0, 1, 2], [1, 2, 3]]


@pytest.mark.parametrize("label", range(3))
def test_balls_on_iris_hold_every_incremental_subclass(label):
    X, y = load_iris(return_X_y=True)
    classes = X[y == label], X[y != label]
    maximal = [set(members) for members in family(*classes, Ball())]
    for subclass in cc.subclass_cover(*classes, Ball(), random_state=0):
        assert any(members.issuperset(subclass.members) for members in maximal)


def mixed(n, d, n_negatives=50):
    """Return classes that no single region separates."""
    rng = np.random.default_rng(0)
    positives = rng.normal(size=(n, d))
    return positives, np.vstack([positives.mean(axis=0), rng.normal(size=(n_negatives, d))])


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(("n", "d"), [(500, 3), (5000, 200)])
def test_refuses_a_large_input_without_searching(route, n, d):
    shape = Bare(ROUTES[route], getattr(ROUTES[route], "traits", cc.Traits()))
    with pytest.raises(ValueError, match='algorithm="incremental"'):
        family(*mixed(n, d), shape)
    assert shape.calls == 1


def slowed(route, monkeypatch, clock):
    """Return the route's shape, under a clock that is a function of its calls so far."""
    shape = Bare(ROUTES[route], getattr(ROUTES[route], "traits", cc.Traits()))
    fake = types.SimpleNamespace(perf_counter=lambda: clock(shape.calls))
    monkeypatch.setattr(exact, "time", fake)
    return shape


@pytest.mark.parametrize(
    ("route", "n"), [("ball supports", 40), ("backtracking", 40), ("all subsets", 15)]
)
def test_refuses_a_slow_shape_early(route, n, monkeypatch):
    shape = slowed(route, monkeypatch, lambda calls: 0.05 * calls)
    with pytest.raises(ValueError, match='algorithm="incremental"'):
        family(*mixed(n, 2), shape)
    assert 0.05 * shape.calls < 2


@pytest.mark.parametrize(
    "clock",
    [lambda calls: 0.05 * calls, lambda calls: 100.0 * (calls > 5)],
    ids=["slow throughout", "one pause to compile"],
)
def test_finishes_a_search_that_fits_the_budget(clock, monkeypatch):
    classes = mixed(8, 2)
    expected = brute_force(*classes, MeanBall(), cc.Exclusion())
    assert family(*classes, slowed("all subsets", monkeypatch, clock)) == expected


def test_backtracking_branches_only_on_obstacles():
    X, y = load_iris(return_X_y=True)
    shape = Bare(Box(), Box.traits)
    assert set().union(*family(X[y == 2], X[y != 2], shape)) == set(range(50))
    assert shape.calls < 10_000
