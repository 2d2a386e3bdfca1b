import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.neighbors import NearestCentroid

import convexcover as cc
from convexcover_polytope import Polytope
from convexcover_polytope.loss import EDGE_WEIGHT, Layout, differentiate


def ring(n, seed=0):
    """A disc within a ring, beside two columns of noise."""
    X = np.random.default_rng(seed).normal(size=(n, 4))
    return X, (np.linalg.norm(X[:, :2], axis=1) > 1.2).astype(int)


def refined(X, y, shape=Polytope(ridge=0.02), weights=None):  # noqa: B008
    """Start from one row for each region."""
    starts = [(k, row) for k in np.unique(y) for row in np.flatnonzero(y == k)[:6]]
    regions = [shape.separate(X[[row]], X[y != k][:16], cc.Exclusion()) for k, row in starts]
    labels = np.array([k for k, _ in starts])
    return shape.refine(
        regions, labels, X, y, np.ones(len(y)) if weights is None else weights
    ), labels


def measured(regions, X):
    return np.column_stack([region.directed_distance(X) for region in regions])


def accuracy(regions, labels, X, y):
    return np.mean(labels[measured(regions, X).argmin(axis=1)] == y)


def test_a_poor_start_becomes_a_few_true_regions():
    (regions, labels), (X, y) = refined(*ring(600)), ring(2000, seed=1)
    assert accuracy(regions, labels, X, y) > 0.94
    inside = measured(regions, X) <= 0
    assert (inside & (labels == y[:, None])).any(axis=1).mean() > 0.9
    assert (inside & (labels != y[:, None])).any(axis=1).mean() < 0.15
    assert sum(len(region.offsets) for region in set(regions)) < 25
    assert max(np.linalg.norm(r.normals, axis=1).max() for r in regions) == pytest.approx(1)


def test_max_faces_is_kept():
    regions, _ = refined(*ring(300), Polytope(max_faces=2))
    assert max(len(region.offsets) for region in regions) <= 2


def test_units_and_origin_do_not_matter():
    X, y = ring(300)
    plain, moved = refined(X, y)[0], refined(1e6 * X + 1e9, y)[0]
    assert measured(moved, 1e6 * X + 1e9) / 1e6 == pytest.approx(measured(plain, X), abs=0.05)


def test_one_wild_cell_does_no_harm():
    X, y = ring(600)
    X[100, 0] = 1e12
    assert accuracy(*refined(X, y), *ring(2000, seed=1)) > 0.92


def test_a_class_that_is_nowhere_likely_keeps_a_region_that_is_not_empty():
    X, y = ring(300)[0], (np.arange(300) % 30 == 0).astype(int)
    regions, _ = refined(X, y, Polytope(ridge=10))
    assert (measured(regions, X).min(axis=0) <= 0).all()


def test_single_leaves_each_class_one_region():
    regions, labels = refined(*ring(600), Polytope(ridge=0.02, single=True))
    X, y = ring(2000, seed=1)
    assert [len({regions[at] for at in np.flatnonzero(labels == k)}) for k in (0, 1)] == [1, 1]
    assert accuracy(regions, labels, X, y) > 0.9


def test_label_noise_keeps_wrong_labels_from_pulling_the_faces():
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(8, 10))
    y, new = rng.integers(8, size=500), rng.integers(8, size=4000)
    X, X_new = (centres[each] + 0.7 * rng.normal(size=(len(each), 10)) for each in (y, new))
    y = np.where(rng.random(500) < 0.4, rng.integers(8, size=500), y)
    trusting, doubting = (
        accuracy(*refined(X, y, Polytope(ridge=0.6, label_noise=share)), X_new, new)
        for share in (0, 0.4)
    )
    assert doubting > trusting + 0.01


def test_a_faint_signal_in_every_column_is_kept():
    rng = np.random.default_rng(0)
    y, new = np.arange(400) % 2, np.arange(5000) % 2
    X, X_new = (rng.normal(0.2 * each[:, None], size=(len(each), 200)) for each in (y, new))
    best = NearestCentroid().fit(X, y).score(X_new, new)
    assert accuracy(*refined(X, y, Polytope(ridge=15)), X_new, new) > best - 0.015


def test_the_boundary_of_a_rare_class_lies_in_the_middle_of_the_empty_space():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40_008, 4)), (np.arange(40_008) < 8).astype(int)
    X[:8, 0] = rng.uniform(9, 11, 8)
    assert accuracy(*refined(X, y, Polytope()), [[6, 0, 0, 0], [7, 0, 0, 0]], [0, 1]) == 1


def test_a_fit_keeps_no_region_twice():
    model = cc.SubclassClassifier(Polytope(single=True), refine=True, random_state=0)
    assert len(model.fit(*ring(300)).regions_) == 2


def test_a_class_of_five_rows_is_found_about_as_often_as_by_the_nearest_centroid():
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(20, 100)) * 0.45
    y, new = np.repeat(np.arange(20), [5] * 4 + [30] * 16), np.repeat(np.arange(4), 100)
    X, X_new = (centres[each] + rng.normal(size=(len(each), 100)) for each in (y, new))
    model = cc.SubclassClassifierCV(random_state=0).fit(X, y)
    assert model.score(X_new, new) > NearestCentroid().fit(X, y).score(X_new, new) - 0.1


def test_the_slopes_are_those_of_the_loss():
    rng = np.random.default_rng(0)
    is_used = rng.random((4, 2, 3)) < 0.7  # classes, regions, faces
    is_used[:, :, 0] = True
    heights = rng.normal(size=(is_used.sum(), 20)).astype(np.float32)
    labels, weights = rng.integers(4, size=20), rng.random(20).astype(np.float32)

    def loss(heights):
        every = np.full((*is_used.shape, 20), -np.inf)
        every[is_used] = heights
        distances = every.max(axis=2).min(axis=1)
        is_own = labels == np.arange(4)[:, None]
        edge = np.logaddexp(0, np.where(is_own, distances, -distances)).sum(axis=0)
        nearest = -log_softmax(-distances, axis=0)[labels, np.arange(20)]
        return (nearest + EDGE_WEIGHT * edge) @ weights

    step, slopes = 1e-6 * rng.normal(size=heights.shape), heights.copy()
    differentiate(slopes, Layout.of(is_used, 20), labels, weights, np.float32(1e6), np.float32(0))
    expected = (loss(heights + step) - loss(heights - step)) / 2
    assert (slopes * step).sum() == pytest.approx(expected, rel=1e-4)
