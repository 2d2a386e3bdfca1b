"""Distances, measures, words and storage of one ellipsoid, and the search among many."""

import math
import pickle

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from convexcover_ellipsoid import Ellipsoid, EllipsoidRegion

CROSS = np.array([[10.0, 0], [-10, 0], [0, 1], [0, -1]])


def turned(semi_axes, d, rng):
    axes = np.linalg.qr(rng.normal(size=(d, d)))[0][: len(semi_axes)].copy()
    return EllipsoidRegion(rng.normal(size=d), np.sort(semi_axes).astype(float), axes, 0.0)


def distance_to_ellipse(a, b, x, y):
    """Search the nearest quarter of the outline by angle."""

    def squared(angle):
        return (a * np.cos(angle) - abs(x)) ** 2 + (b * np.sin(angle) - abs(y)) ** 2

    grid = np.linspace(0, np.pi / 2, 2001)
    best = grid[squared(grid).argmin()]
    found = minimize_scalar(
        lambda step: squared(best + step), bounds=(-1e-3, 1e-3), options={"xatol": 1e-13}
    )
    return math.copysign(math.sqrt(found.fun), (x / a) ** 2 + (y / b) ** 2 - 1)


@pytest.mark.parametrize("a", [1, 1 - 1e-12, 0.5, 1e-3, 1e-8])
def test_distance_matches_a_search_along_the_outline(a):
    rng = np.random.default_rng(0)
    region = EllipsoidRegion(np.zeros(2), np.array([a, 1.0]), np.eye(2), 0.0)
    on_or_near_the_axes = [[x * a, y] for x in (0, 1e-14, 1e-7, 0.5) for y in (0, 0.3, 0.9, 2)]
    X = np.vstack([rng.normal(size=(30, 2)), rng.normal(size=(30, 2)) * [a, 1] / 2])
    X = np.vstack([X, on_or_near_the_axes])
    expected = [distance_to_ellipse(a, 1, *x) for x in X]
    assert region.directed_distance(X) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("d", [1, 3, 20, 200])
@pytest.mark.parametrize("decades", [0, 1, 8])
def test_a_step_along_the_normal_is_the_distance(d, decades):
    rng = np.random.default_rng(d)
    region = turned(10 ** rng.uniform(-decades, 0, size=d), d, rng)
    semi_axes = region.semi_axes
    U = rng.normal(size=(200, d)) * (semi_axes ** rng.uniform(0, 1, size=(200, 1)))
    U /= np.linalg.norm(U, axis=1, keepdims=True)
    lengths = np.linalg.norm(U / semi_axes, axis=1)
    # Inward, the foot stays the nearest point until the step reaches the plane of the long axes.
    inward = -rng.uniform(size=200) * semi_axes[0] ** 2 * lengths
    for steps in (inward, 10 ** rng.uniform(-10, 3, size=200)):
        X = (
            region.center
            + (U * semi_axes + (steps / lengths)[:, None] * U / semi_axes) @ region.axes
        )
        assert region.directed_distance(X) == pytest.approx(steps, rel=1e-10, abs=1e-12)


def test_inside_a_slanted_flat_ellipsoid_the_distance_is_zero():
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(9, 2)) @ rng.normal(size=(2, 5)) + 100
    region = Ellipsoid().enclose(Z)
    X = rng.dirichlet(np.ones(9), size=50) @ Z
    assert (region.directed_distance(X) == 0).all()
    normal = np.linalg.svd(Z - Z[0])[2][-1]
    assert region.directed_distance(X + 1e-6 * normal) == pytest.approx(1e-6, rel=1e-6)


def test_measures():
    region = Ellipsoid().enclose(CROSS)
    assert (region.volume, region.diameter) == pytest.approx((10 * math.pi, 20))
    depths = region.relative_depth(np.array([[0, 0], [5, 0], [0, 0.75], [0, 2]]))
    assert depths == pytest.approx([1, 0.5, 0.25, 0])
    segment, point = Ellipsoid().enclose(CROSS[:2]), Ellipsoid().enclose(CROSS[:1])
    assert (segment.volume, segment.diameter) == pytest.approx((0, 20))
    assert segment.relative_depth(np.array([[5, 0], [5, 0.1]])) == pytest.approx([0.5, 0])
    assert (point.volume, point.diameter, point.relative_depth(CROSS[:1])[0]) == (0, 0, 0)


class PlainWords:
    def point(self, x):
        return str(x.round(6).tolist())

    def linear(self, coefficients, constant):
        terms = np.append(coefficients, constant)
        return self.point(terms * np.sign(terms[np.abs(coefficients).argmax()]) + 0.0)


def test_description_states_the_inequality_and_the_flat():
    region = Ellipsoid().enclose(np.array([[1.0, 3], [5, 3]]))
    assert region.describe(PlainWords()) == [
        "centred on [3.0, 3.0]",
        "u1² ≤ 1",
        "u1 = [0.5, 0.0, -1.5]",
        "[0.0, 1.0, -3.0] = 0",
    ]
    assert Ellipsoid().enclose(CROSS[:1]).describe(PlainWords()) == ["at [10.0, 0.0]"]


@pytest.mark.parametrize("count", [1, 2, 4, 30])
def test_arrays_and_pickles_give_the_same_distances(count):
    rng = np.random.default_rng(0)
    shape, X = pickle.loads(pickle.dumps(Ellipsoid())), rng.normal(size=(50, 6))
    region = shape.enclose(X[:count])
    for copy in (shape.from_arrays(shape.to_arrays(region)), pickle.loads(pickle.dumps(region))):
        assert np.array_equal(copy.directed_distance(X), region.directed_distance(X))


@pytest.mark.parametrize(
    "damage",
    [
        {"center": [0, 0, 0]},
        {"center": [0, np.nan]},
        {"axes": np.eye(2)[:1]},
        {"semi_axes": [0, 1]},
        {"semi_axes": [2, 1]},
        {"semi_axes": [1, 2, 3], "axes": np.ones((3, 2))},
        {"tolerance": -1},
    ],
)
def test_damaged_arrays_are_refused(damage):
    arrays = Ellipsoid().to_arrays(Ellipsoid().enclose(CROSS))
    with pytest.raises(ValueError, match="An ellipsoid needs"):
        Ellipsoid().from_arrays(arrays | damage)


@pytest.mark.parametrize("d", [1, 2, 8])
@pytest.mark.parametrize("slack", [1e-9, 0.1])
def test_locator_answers_exactly_where_one_group_is_clearly_nearest(d, slack):
    rng = np.random.default_rng(d)
    clouds = [rng.normal(size=(count, d)) + 2 * rng.normal(size=d) for count in range(1, 25, 2)]
    regions, groups = [Ellipsoid().enclose(Z) for Z in clouds], np.arange(len(clouds)) % 3
    X = np.vstack([*clouds, 3 * rng.normal(size=(500, d))])
    distances = np.column_stack([region.directed_distance(X) for region in regions])
    least = np.column_stack([distances[:, groups == group].min(axis=1) for group in range(3)])
    first, second, _ = np.sort(least, axis=1).T
    expected = np.where(second > first + slack, least.argmin(axis=1), -1)
    assert np.array_equal(Ellipsoid().locator(regions).nearest_group(X, groups, slack), expected)
