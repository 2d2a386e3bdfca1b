import numpy as np
import pytest

from convexcover.verify import parametrize_with_laws
from convexcover_capsule import Capsule, CapsuleRegion


@parametrize_with_laws([Capsule()], examples=30)
def test_laws(representation, law):
    law(representation)


def test_the_segment_stops_short_of_the_tips():
    region = Capsule().enclose([[-5, 0], [5, 0], [0, 1], [0, -1]])
    assert sorted([region.start[0], region.end[0]]) == pytest.approx([-4, 4])
    assert region.radius == pytest.approx(1)
    assert region.volume == pytest.approx(16 + np.pi)
    assert region.directed_distance([[0, 0], [3, 3], [7, 4]]) == pytest.approx([-1, 2, 4])
    assert region.relative_depth([[2, 0], [2, 0.5], [2, 2]]) == pytest.approx([1, 0.5, 0])


def test_collinear_points_give_a_bare_segment():
    region = Capsule().enclose([[0, 0], [3, 4], [6, 8]])
    assert region.diameter == pytest.approx(10)
    assert region.relative_depth([[3, 4], [1.5, 2], [3, 5]]) == pytest.approx([1, 0.5, 0])


def test_round_points_give_a_ball():
    region = Capsule().enclose([[1, 0], [-1, 0], [0, 1], [0, -1]])
    assert region.diameter == pytest.approx(2)


def test_a_volume_beyond_float64_is_infinite():
    assert CapsuleRegion(np.zeros(40), np.zeros(40), 1e9).volume == np.inf
