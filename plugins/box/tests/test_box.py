import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

import convexcover as cc
from convexcover_box import Box, BoxRegion, OpenBoxRegion


@pytest.mark.parametrize(
    ("points", "x", "distance"),
    [
        ([[0, 7], [2, 7]], [1, 7], 0),
        ([[0, 7], [2, 7]], [1, 9], 2),
        ([[0, 7], [2, 7]], [5, 11], 5),
        ([[0, 0], [4, 2]], [1, 1.5], -0.5),
        ([[0, 0], [4, 2]], [7, 6], 5),
    ],
)
def test_known_distances_in_either_row_order(points, x, distance):
    for Z in (points, points[::-1]):
        region = Box().enclose(Z)
        assert [region.lower.tolist(), region.upper.tolist()] == points
        assert region.contains(Z).all()
        assert region.directed_distance([x])[0] == pytest.approx(distance)


@given(st.integers(0, 2**32), st.sampled_from([1, 2, 7, 200]))
def test_distance_matches_bounded_least_squares(seed, d):
    rng = np.random.default_rng(seed)
    region, x = Box().enclose(rng.normal(size=(3, d))), 3 * rng.normal(size=d)
    nearest = lsq_linear(np.eye(d), x, (region.lower, region.upper), method="bvls").x
    assert max(region.directed_distance([x])[0], 0) == pytest.approx(np.linalg.norm(x - nearest))


def test_relative_depth_is_measured_within_a_flat_box():
    region = Box().enclose([[0, 7], [4, 7]])
    assert region.relative_depth([[2, 7], [1, 7], [4, 7], [2, 8]]).tolist() == [1, 0.5, 0, 0]
    assert (region.volume, region.diameter) == (0, 4)


@pytest.mark.parametrize("algorithm", ["incremental", "nearest"])
@pytest.mark.parametrize(("d", "margin"), [(2, 0), (5, 0.2)])
def test_grower_matches_the_generic_loop_among_many_negatives(algorithm, d, margin):
    class ThreeMethods:
        name, enclose = "plain", Box().enclose

    rng = np.random.default_rng(d)
    positives, negatives = rng.normal(size=(90, d)), rng.normal(1, size=(300, d))
    options = {"algorithm": algorithm, "exclusion": cc.Exclusion(margin=margin), "random_state": 0}
    covers = [
        cc.subclass_cover(positives, negatives, s, **options) for s in (Box(), ThreeMethods())
    ]
    assert len(covers[0]) > 3
    np.testing.assert_equal(*([each.members for each in cover] for cover in covers))


@pytest.mark.parametrize("kind", [BoxRegion, OpenBoxRegion])
def test_bounds_may_be_any_sequences_of_numbers(kind):
    region = kind([0, 0], (4, 2))
    assert region.directed_distance([[1, 1.5], [7, 6]]).tolist() == [-0.5, 5]
    assert region.limits.tolist() == [4, 2, 0, 0]


@pytest.mark.parametrize(("lower", "upper"), [([0, 0], [1]), ([0, 0], 1), ([[0, 0]], [[1, 1]])])
def test_bounds_of_another_shape_are_refused(lower, upper):
    with pytest.raises(ValueError, match=r"bounds of shape \(d,\)"):
        BoxRegion(np.array(lower), np.array(upper))
