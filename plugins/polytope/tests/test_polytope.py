import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given, settings

import convexcover as cc
from convexcover.toolkit import tolerance
from convexcover.verify.strategies import point_sets
from convexcover_hull import Hull
from convexcover_polytope import Polytope, PolytopeRegion
from convexcover_polytope.programs import ROOM

HARD = cc.Exclusion()
#: The quadrant x ≤ 1, y ≤ 2, with a second normal of half the length.
QUADRANT = PolytopeRegion([[1, 0], [0, 0.5]], [1, 1])


def test_known_geometry_of_an_unbounded_region():
    X = np.array([[0, 0], [4, 6], [1, 6], [-9, 2]])
    assert QUADRANT.directed_distance(X).tolist() == [-1, 3, 2, 0]
    assert QUADRANT.project(X) == pytest.approx(np.array([[0, 0], [1, 2], [1, 2], [-9, 2]]))
    reach = QUADRANT.support([[1, 0], [3, 1], [-1, 0], [0, 0]])
    assert reach == pytest.approx([1, 5, np.inf, 0])


def test_a_region_without_faces_is_everywhere():
    region = Polytope().separate(np.eye(2), np.empty((0, 2)), HARD)
    assert region.normals.shape == (0, 2)
    assert region.contains([[1e9, -1e9]]).all()
    assert region.support([[1, 0]]) == np.inf
    assert Polytope().locator([region, QUADRANT]).distances([[4, 6]]).tolist() == [[0, 3]]


@pytest.mark.parametrize("seed", range(3))
def test_nearest_points_and_support_match_a_solver(seed):
    rng = np.random.default_rng(seed)
    region = PolytopeRegion(rng.normal(size=(30, 4)), rng.uniform(1, 2, 30))
    target, x = 9 * rng.normal(size=4), cp.Variable(4)
    highest = cp.Problem(cp.Maximize(target @ x), region.constraints(x)).solve(cp.CLARABEL)
    assert region.support([target]) == pytest.approx(highest, rel=1e-6)
    cp.Problem(cp.Minimize(cp.norm(x - target)), region.constraints(x)).solve(cp.CLARABEL)
    assert region.project([target])[0] == pytest.approx(x.value, abs=1e-3)


def test_the_nearest_point_beyond_a_needle():
    needle = PolytopeRegion([[1e-6, 1], [1e-6, -1]], [0, 0])
    # The room that the faces get for rounding moves so sharp a tip a million times as far.
    assert needle.project([[1, 0]])[0] == pytest.approx([1e6 * ROOM, 0], abs=1e-8)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: PolytopeRegion([1, 0], [1]), "shape"),
        (lambda: PolytopeRegion([[1, np.nan]], [1]), "finite"),
        (lambda: Polytope(ridge=-1), "ridge"),
        (lambda: Polytope(max_faces=0), "max_faces"),
    ],
)
def test_bad_values_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@settings(max_examples=150, deadline=None, derandomize=True)
@given(point_sets(min_points=2))
def test_every_negative_that_the_hull_keeps_out_is_cut_off(points):
    Z, negatives = points[::2], points[1::2]
    region, tau = Polytope().separate(Z, negatives, HARD), tolerance(Z)
    is_out = Hull().enclose(Z).outside_distance(negatives) > 1.1 * tau
    assert (region.directed_distance(Z) <= tau).all()
    assert (region.directed_distance(negatives)[is_out] > tau).all()


def test_one_plane_midway_parts_two_far_clusters():
    Z = np.random.default_rng(0).normal(size=(50, 5))
    region = Polytope().separate(Z, Z + 20, HARD)
    assert len(region.offsets) == 1
    nearest = region.directed_distance(Z + 20).min()
    assert region.directed_distance(Z).max() == pytest.approx(-nearest)


def test_the_locator_measures_as_the_regions_do():
    rng = np.random.default_rng(0)
    regions = [PolytopeRegion(rng.normal(size=(k, 3)), rng.normal(size=k)) for k in (2, 700, 1, 5)]
    X = rng.normal(size=(600, 3))
    expected = np.column_stack([region.directed_distance(X) for region in regions])
    assert Polytope().locator(regions).distances(X) == pytest.approx(expected)


@pytest.mark.parametrize("d", [2, 3, 4, 5])
def test_the_geometry_of_flat_polytopes_where_many_faces_meet(d):
    rng, axes, (i, j) = np.random.default_rng(d), np.eye(d), np.triu_indices(d, 1)
    normals = np.vstack([axes, (axes[i] + axes[j]) / 2**0.5, (axes[i] - axes[j]) / 2**0.5])
    normals = np.vstack([normals, -normals])
    for _ in range(300):
        unit, offset = 10.0 ** rng.integers(-3, 4), rng.choice([0, 1e3])
        Z = unit * rng.integers(0, 5, (rng.integers(1, 4), d)) + offset
        region = PolytopeRegion(normals, (Z @ normals.T).max(axis=0))
        X = Z[0] + unit * np.c_[[1e-4, 1e-2, 1, 100]] * rng.choice([-1, 1], (4, d))
        nearest, error = region.project(X), 1e-9 * unit + 1e-11 * offset
        assert region.directed_distance(nearest).max() < error
        # No point of the region lies ahead of the nearest one, as seen from there toward x.
        for x, point in zip(X, nearest, strict=True):
            assert ((Z - point) @ (x - point)).max() < error * (unit + np.linalg.norm(x - point))
        assert region.support(normals[:2]) == pytest.approx(region.offsets[:2], abs=error)


def test_the_support_at_the_tip_of_a_needle():
    needle = PolytopeRegion([[1e-6, 1], [1e-6, -1], [-1, 0]], [1, 1, 0])
    assert needle.support([[1, 0], [1e-6, 2]]) == pytest.approx([1e6, 2])


@pytest.mark.parametrize("tilt", [0, 1e-15, 1e-13, 1e-11, 1e-8, 1e-5, 1e-3])
def test_the_support_of_a_slab_whose_faces_are_all_but_parallel(tilt):
    slab = PolytopeRegion([[0.6, 0.8], [-0.6 - tilt, -0.8]], [5, 2])
    assert slab.support(slab.normals) == pytest.approx([5, 2], abs=1e-6)


def test_an_empty_polytope_has_no_nearest_point():
    with pytest.raises(ValueError, match="empty"):
        PolytopeRegion([[1, 0], [-1, 1], [-1, -1]], [0, -1, -1]).project([[3, 3]])
