import pickle

import cvxpy as cp
import numpy as np
import pytest
from sklearn.datasets import load_iris

import convexcover as cc
from convexcover.registry import default_registry
from convexcover.toolkit import tolerance
from convexcover.verify import check_representation, parametrize_with_laws, replay
from convexcover_blocks import (
    BallRegion,
    BoxRegion,
    ConicRegion,
    EllipsoidRegion,
    HullRegion,
    Intersection,
    OpenBoxRegion,
    Shape,
    half_spaces,
)
from convexcover_ellipsoid import Ellipsoid
from convexcover_gallery import ClippedBall, L1Ball, L4Ball, Octagon, OrientedBox
from convexcover_hull import Hull

SQUARE = np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]])
GEOMETRY = ["holds-its-points", "project", "support", "constraints", "round-trip"]


def round_description(x, Z):
    return [cp.norm(x) <= np.linalg.norm(Z, axis=1).max()]


@parametrize_with_laws([Octagon(), OrientedBox(), L1Ball(), ClippedBall()], examples=15)
def test_the_gallery_keeps_the_laws(representation, law):
    law(representation)


def test_the_shape_that_solves_for_each_row_keeps_the_laws():
    report = check_representation(L4Ball(), examples=6, laws=[*GEOMETRY, "convex", "euclidean"])
    assert report.ok, report


class Flats(Shape):
    name = "flats"

    def enclose(self, Z):
        return Intersection.of(Z, Hull().enclose(Z), Ellipsoid().enclose(Z))


class Wedge(Shape):
    name = "wedge"

    def enclose(self, Z):
        return half_spaces(Z, [np.ones(Z.shape[1]), np.eye(Z.shape[1])[0]])


@pytest.mark.parametrize("shape", [Flats(), Wedge()], ids=lambda shape: shape.name)
def test_flat_and_unbounded_regions_intersect(shape):
    report = check_representation(shape, examples=15, laws=GEOMETRY)
    assert report.ok, report


def test_half_spaces_need_directions():
    with pytest.raises(ValueError, match=r"normals\[1\] has no direction"):
        half_spaces(SQUARE, [[1, 0], [0, 0]])


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (1e9, 0), (1, 1e6)])
def test_a_described_ball_is_the_ball_at_any_scale(scale, offset):
    rng = np.random.default_rng(0)
    Z, X = scale * (rng.normal(size=(6, 3)) + offset), scale * (rng.normal(0, 2, (30, 3)) + offset)
    region = pickle.loads(pickle.dumps(ConicRegion.of(Z, round_description)))
    ball = BallRegion(Z.mean(axis=0), np.linalg.norm(Z - Z.mean(axis=0), axis=1).max())
    assert region.contains(Z).all()
    assert abs(region.directed_distance(X) - ball.directed_distance(X).clip(0)).max() < 1e-6 * scale
    assert abs(region.project(X) - ball.project(X)).max() < 1e-4 * scale
    assert abs(region.support(np.eye(3)) - ball.support(np.eye(3))).max() < 1e-6 * scale


def test_a_described_region_may_be_unbounded_and_need_exponential_cones():
    region = ConicRegion.of(SQUARE, lambda x, Z: [cp.log_sum_exp(x) <= np.log(2) + Z.max()])
    assert region.support(np.array([[1.0, 1], [-1, 0]])) == pytest.approx([2, np.inf])
    assert region.directed_distance([[2, 2], [-9, 0]]) == pytest.approx([2**0.5, 0])
    x = cp.Variable(2)
    assert cp.Problem(cp.Maximize(cp.sum(x)), region.constraints(x)).solve() == pytest.approx(2)


def test_the_nearest_point_of_an_intersection_is_its_corner():
    disc, box = BallRegion(np.zeros(2), 5.0), BoxRegion(np.full(2, -9.0), np.array([9.0, 3]))
    region = Intersection.of(SQUARE, disc, box)
    assert region.project([[5, 6], [1, 2]]) == pytest.approx(np.array([[4, 3], [1, 2]]))
    assert region.support([[1, 2], [-2, 0]]) == pytest.approx([10, 10])
    assert region.directed_distance([[0, 1], [0, 6]]) == pytest.approx([-2, 3])


@pytest.mark.parametrize(
    ("description", "message"),
    [
        (lambda x, Z: [cp.norm(x) >= 1], "must be convex"),
        (lambda x, Z: [x == cp.Variable(2, integer=True)], "must be convex"),
        (lambda x, Z: [cp.diag(x) >> 0], "no semidefinite"),
        (lambda x, Z: [x >= 1, x <= 0], "admit no point"),
    ],
)
def test_a_description_that_cannot_work_is_refused(description, message):
    with pytest.raises(ValueError, match=message):
        ConicRegion.of(SQUARE, description)


def test_a_description_that_misses_its_points_is_not_padded_into_shape():
    region = ConicRegion.of(SQUARE, lambda x, Z: round_description(x, 0.99 * Z))
    assert not region.contains(SQUARE).any()


@pytest.mark.parametrize(
    "shape", [Octagon(), OrientedBox(), ClippedBall()], ids=lambda shape: shape.name
)
def test_a_model_of_blocks_is_saved(shape, tmp_path, monkeypatch):
    monkeypatch.setitem(default_registry().by_name, shape.name, shape)
    X, y = load_iris(return_X_y=True)
    model = cc.SubclassClassifier(shape, random_state=0).fit(X[::3], y[::3])
    cc.save(model, tmp_path / "model")
    assert (cc.load(tmp_path / "model").decision_function(X) == model.decision_function(X)).all()


@pytest.mark.parametrize("key", ["conic.cones", "conic.rows"])
def test_damaged_arrays_do_not_reach_the_solver(key):
    arrays = dict(Shape().to_arrays(L4Ball().enclose(SQUARE)))
    with pytest.raises(ValueError, match=r"do not fit|indices"):
        Shape().from_arrays(arrays | {key: arrays[key] + 1000})


def test_infinite_bounds_are_saved_only_where_they_can_be_loaded():
    bounds = np.array([-np.inf, 0]), np.array([1, np.inf])
    rebuilt = Shape().from_arrays(Shape().to_arrays(OpenBoxRegion(*bounds)))
    assert np.array_equal([rebuilt.lower, rebuilt.upper], bounds)
    with pytest.raises(ValueError, match="-inf"):
        Shape().to_arrays(BoxRegion(*bounds))


def test_a_region_of_ones_own_is_not_saved_as_its_base():
    class Mine(BoxRegion):
        pass

    with pytest.raises(TypeError, match="Mine is no ready-made region"):
        Shape().to_arrays(Mine(*SQUARE[[0, 3]]))


def test_the_support_of_a_tiny_flat_octagon_where_hundreds_of_faces_meet():
    signs = np.array([int(f"{sign}1") for sign in "++-++-+-+-+-+++---++-+++"])
    bits = np.array([[*"000100000000110100010111"], [*"110000101110110101000001"]])
    sizes = np.where(bits == "1", 0.0010000010000000001, 0.0009999990000000001)
    replay("support", Octagon(), Z=signs * sizes)


@pytest.mark.parametrize(
    "region",
    [
        BallRegion([0, 0], 1),
        BoxRegion([-1, -1], [1, 1]),
        EllipsoidRegion([0, 0], [1, 2], [[1, 0], [0, 1]], 0),
        HullRegion([[1, 1], [1, -1], [-1, 0]]),
    ],
    ids=lambda region: type(region).__name__,
)
def test_a_region_can_be_made_from_lists(region):
    assert region.directed_distance([[3, 0]]) == pytest.approx([2])


def test_a_hull_far_wider_than_its_points_contains_nothing_beyond_their_tolerance():
    Z = np.array([np.zeros(40), np.ones(40)])
    beyond = Z[1] + 2 * tolerance(Z) / 40**0.5
    assert L1Ball().enclose(Z).contains([*Z, beyond]).tolist() == [True, True, False]
