"""`Envelope`, and `unusual` for the classifiers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import convexcover as cc
from convexcover.analysis.plots import RegionDisplay
from convexcover.fitting.grouping import k_means
from convexcover.model.novelty import Ranks

SHAPES = ["ball", "box", "ellipsoid", "hull", "open-box", "polytope"]


def plant(n, seed=0):
    """Pressure follows temperature, the setpoint never moves, and some flows are missing."""
    rng = np.random.default_rng(seed)
    heat = rng.uniform(20, 80, n)
    rows = {
        "heat": heat,
        "pressure": heat / 10 + rng.normal(0, 0.2, n),
        "flow": np.where(rng.random(n) < 0.05, np.nan, rng.normal(5, 1, n)),
        "setpoint": 7.0,
        "line": rng.choice(["a", "b"], n),
    }
    return pd.DataFrame(rows)


ODD = pd.DataFrame(
    {
        "heat": [50, 25, 50, 50, 50],
        "pressure": [5, 7.5, 5, 5, 5],
        "flow": [np.nan, 5, 20, 5, 5],
        "setpoint": [7, 7, 7, 8, 7],
        "line": ["a", "a", "b", "b", "c"],
    },
    index=["fine", "pair", "flow", "setpoint", "line"],
)


@pytest.fixture(scope="module")
def envelope():
    return cc.Envelope(random_state=0).fit(plant(400))


def test_ranks_are_conformal():
    ranks = Ranks.fit(np.arange(1.0, 20))
    np.testing.assert_allclose(ranks.share_below(np.array([0, 1, 10, 19.0])), [0, 0.05, 0.5, 0.95])
    assert ranks.threshold(0.05) == pytest.approx(19)
    assert 0.95 < ranks.share_below(np.array([25.0])) < ranks.share_below(np.array([50.0])) < 1


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 50)), min_size=1, max_size=15))
def test_ties_and_weights_never_raise_the_rate(pairs):
    values, weights = np.array(pairs, dtype=float).T
    shares = Ranks.fit(values, weights).share_below(values)
    below = (values < values[:, None]) @ weights / weights.sum()
    assert (shares <= below + 1.5 / len(values)).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_an_envelope_flags_its_share_of_new_rows_and_none_in_its_regions(shape):
    model, new = cc.Envelope(shape, false_alarm=0.1, random_state=0).fit(plant(500)), plant(2000, 1)
    is_flagged = model.predict(new) == -1
    assert 0.06 < is_flagged.mean() < 0.13
    np.testing.assert_array_equal(is_flagged, model.unusual(new) > 0.9)
    outside = model.region_distances(new[:200]).min(axis=1).clip(min=0)
    np.testing.assert_allclose(model.score_samples(new[:200]), -outside, atol=1e-6)
    assert (model.predict(plant(500).iloc[np.concatenate(model.region_members_)]) == 1).all()


@pytest.mark.parametrize(("n", "d"), [(3000, 1), (200, 100)])
def test_the_rate_holds_where_all_new_rows_lie_inside_and_where_none_do(n, d):
    X = np.random.default_rng(0).normal(size=(n + 2000, d))
    model = cc.Envelope("ball", false_alarm=0.1, region_size=100, random_state=0).fit(X[:n])
    assert 0.06 < (model.predict(X[n:]) == -1).mean() < 0.14


def test_groups_set_the_rate_for_new_groups():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 8)).repeat(10, axis=0) + rng.normal(0, 0.1, (2000, 8))
    model = cc.Envelope("hull", random_state=0)
    assert (model.fit(X[:600]).predict(X[600:]) == -1).mean() > 0.5
    assert (model.fit(X[:600], groups=np.arange(600) // 10).predict(X[600:]) == -1).mean() < 0.15


def test_a_flag_is_explained_by_its_columns(envelope):
    why = envelope.explain(ODD)
    assert why["prediction"].tolist() == [1, -1, -1, -1, -1]
    assert why["filled"]["fine"] == "flow"
    assert {"heat", "pressure"} <= set(why["distance_from"]["pair"].split())
    for name in ("flow", "setpoint", "line"):
        assert why["distance_from"][name].startswith(name)
        assert why["unseen"][name] == name


def test_a_stray_training_row_does_not_widen_an_envelope():
    X = pd.concat([plant(400), ODD.loc[["flow"]]])
    assert cc.Envelope(random_state=0).fit_predict(X)[-1] == -1


@pytest.mark.filterwarnings("error")
def test_the_default_envelope_is_saved_without_a_row(envelope, tmp_path):
    cc.save(envelope, tmp_path / "model")
    loaded = cc.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.explain(ODD), envelope.explain(ODD))
    assert f"more than {envelope.margin_:.3g} outside every region" in str(loaded.describe())


def test_a_box_envelope_prints_its_bounds():
    model = cc.Envelope("box", max_regions=2, random_state=0).fit(plant(100))
    assert model.describe().regions["rule"].str.contains("flow").all()


def test_a_plot_shades_what_is_flagged():
    from matplotlib.figure import Figure

    X = plant(200)[["heat", "pressure"]]
    model, ax = cc.Envelope("hull", random_state=0).fit(X), Figure().subplots()
    shown = RegionDisplay.from_estimator(model, X, grid_resolution=41, ax=ax)
    assert shown.scene.decisions[[20, 0, 40], [20, 40, 0]].tolist() == [0, 1, 1]
    np.testing.assert_array_equal(shown.row_labels, model.predict(X) == -1)


@pytest.mark.parametrize("false_alarm", [0, 5, np.nan])
def test_a_rate_must_be_a_share(false_alarm):
    with pytest.raises(ValueError, match="between 0 and 1"):
        cc.Envelope(false_alarm=false_alarm).fit(plant(30))


@pytest.mark.parametrize("k", [40, 150])
def test_no_cluster_is_small(k):
    points = np.random.default_rng(0).lognormal(0, 2, (200, 3))
    assert np.bincount(k_means(points, k)).min() >= 5


@pytest.mark.parametrize(
    "model",
    [
        cc.SubclassClassifier("polytope"),
        cc.SubclassClassifier("ball", metric="weighted"),
        cc.DecisionListClassifier("box", uncovered="default"),
        cc.SubclassEnsembleClassifier(("ball", "box"), cv=2),
    ],
    ids=["unbounded", "metric", "list", "ensemble"],
)
def test_unusual_is_calibrated_and_sees_every_column(model, tmp_path):
    X = plant(600)
    model.set_params(random_state=0).fit(X, X["heat"] > 50)
    unusual = model.unusual(plant(3000, 1))
    for share in (0.05, 0.2, 0.5):
        assert (unusual > 1 - share).mean() == pytest.approx(share, abs=0.02 + share / 10)
    assert (model.unusual(ODD) > 0.97).tolist() == [False, True, True, True, True]
    cc.save(model, tmp_path / "model")
    np.testing.assert_array_equal(cc.load(tmp_path / "model").unusual(ODD), model.unusual(ODD))


def test_an_outlying_training_cell_does_not_hide_a_hole():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    X = rng.normal(size=(200, 20)) + 10 * y[:, None]
    X[0, 0] = 1e12
    assert cc.SubclassClassifier("box").fit(X, y).unusual(np.full((1, 20), 5.0)) > 0.95


def test_a_column_that_the_metric_drops_still_counts():
    X = np.random.default_rng(0).normal(size=(600, 60))
    model = cc.SubclassClassifier("box", metric="weighted", random_state=0).fit(X, X[:, 0] > 0)
    dropped = np.setdiff1d(np.arange(60), model.embedding_.metric.kept)[0]
    X[:, dropped] = 10
    assert model.unusual(X).min() > 0.95


@pytest.mark.parametrize("draw", ["normal", "lognormal"])
def test_unusual_is_calibrated_on_small_wide_tables(draw):
    tables = getattr(np.random.default_rng(0), draw)(size=(25, 140, 40))
    model, y = cc.SubclassClassifier("box", random_state=0), np.arange(40) % 2
    rate = np.mean([model.fit(X[:40], y).unusual(X[40:]) > 0.9 for X in tables])
    assert 0.06 < rate < 0.14


def test_no_prototype_is_a_mean_of_fewer_than_five_distinct_rows():
    # Each row has an axis of its own, so a mean shows which rows are in it.
    X, y = np.eye(40).repeat(3, axis=0), np.minimum(np.arange(40), 6).repeat(3)
    means = cc.SubclassClassifier("box", scale=None).fit(X, y).summary_.novelty.prototypes.means
    assert np.count_nonzero(means, axis=1).min() >= 5
    few = cc.SubclassClassifier("box").fit(X[:12], y[:12])
    assert few.summary_.novelty.prototypes.means.size == 0
    assert (few.unusual(X[[0, 60]]) > 0.95).tolist() == [False, True]
