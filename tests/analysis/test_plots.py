"""The plots, checked against the geometry that they claim to show."""

import io
import subprocess
import sys

import attrs
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.path import Path
from sklearn.datasets import load_iris, make_moons
from sklearn.pipeline import make_pipeline

import convexcover as cc
from convexcover.analysis.plots import CoverageDisplay, RegionDisplay

SHAPES = ["ball", "box", "ellipsoid", "hull"]


@attrs.frozen(eq=False)
class SquaredRegion:
    inner: object

    def directed_distance(self, X):
        distances = self.inner.directed_distance(X)
        return 50 * distances * np.abs(distances)


@attrs.frozen
class Squared:
    """A hull that promises nothing, and whose distance is not Euclidean."""

    name = "squared"

    def enclose(self, Z):
        return SquaredRegion(cc.get_representation("hull").enclose(Z))


def fitted(shape, X, y, **options):
    return cc.SubclassClassifier(shape, algorithm="nearest", random_state=0, **options).fit(X, y)


def draw(model, X, y=None, **options):
    options = {"ax": Figure().subplots(), "grid_resolution": 150} | options
    display = RegionDisplay.from_estimator(model, X, y, **options)
    display.figure_.savefig(io.BytesIO(), dpi=30)
    return display


@pytest.mark.parametrize("shape", [*SHAPES, Squared()], ids=str)
@pytest.mark.parametrize(("scale", "columns"), [("range", None), ("blended", (1, 0))])
def test_two_columns_are_drawn_as_they_are(shape, scale, columns):
    X, y = make_moons(40, noise=0.1, random_state=0)
    X = X * [1000, 0.01] + [5000, 0]
    model = fitted(shape, X, y, scale=scale)
    # Only a traced outline depends on the grid, so only that needs the default, fine one.
    resolution = 400 if shape == Squared() else 60
    scene = draw(model, X, y, columns=columns, grid_resolution=resolution).scene
    order = list(columns or (0, 1))
    ticks = np.linspace(*scene.limits, resolution)
    spots = np.stack(np.meshgrid(*ticks.T), axis=-1).reshape(-1, 2)
    assert (scene.decisions.ravel() == model.predict(spots[:, order])).all()
    assert not scene.caveat

    spots = np.random.default_rng(0).uniform(*scene.limits, (2000, 2))
    distances = model.region_distances(spots[:, order])
    assert sorted(region for region, _ in scene.outlines) == list(range(model.n_regions_))
    for region, polygon in scene.outlines:
        drawn = Path(polygon).contains_points(spots)
        assert drawn[distances[:, region] < -0.005].all()
        assert not drawn[distances[:, region] > 0.03].any()


@pytest.mark.parametrize("shape", ["hull", Squared()], ids=str)
def test_points_and_segments_are_in_sight(shape):
    X = np.array([[0.0, 0], [10, 7], [2.01, 8.02]])
    display = draw(fitted(shape, X, [0, 0, 1]), X, grid_resolution=400)
    outlines = dict(display.scene.outlines)
    cell = np.ptp(display.scene.limits, axis=0) / 400
    assert np.allclose([outlines[0].min(axis=0), outlines[0].max(axis=0)], X[:2], atol=3 * cell)
    assert np.allclose(display.rings_.get_offsets(), X[2:], atol=cell)


def test_an_outlier_does_not_blur_the_other_regions():
    X, y = load_iris(return_X_y=True)
    X[-1, 0] = 1e12
    model = fitted("hull", X, y)
    polygon = dict(draw(model, X[:-1], columns=[2, 3]).scene.outlines)[0]
    corners = [polygon.min(axis=0), polygon.max(axis=0)]
    assert np.allclose(corners, [[1, 0.1], [1.9, 0.6]], atol=2e-3)


def test_the_shadow_of_a_box_on_two_columns_is_their_bounds():
    X, y = load_iris(return_X_y=True, as_frame=True)
    model, columns = fitted("box", X, y), ["petal width (cm)", "sepal length (cm)"]
    display = draw(model, X, y, columns=columns)
    for region, polygon in display.scene.outlines:
        members = X.iloc[model.region_members_[region]][columns]
        corners = [polygon.min(axis=0), polygon.max(axis=0)]
        assert np.allclose(corners, [members.min(), members.max()], atol=2e-3)
    assert display.ax_.get_xlabel() == columns[0]
    assert display.surface_ is None


@pytest.mark.parametrize("shape", [*SHAPES, Squared()], ids=str)
def test_a_projection_holds_the_members_and_says_what_it_is(shape):
    X, y = load_iris(return_X_y=True)
    model = fitted(shape, X[::3], y[::3])
    display = draw(model, X[::3], max_regions=2)
    assert len(display.scene.outlines) == 2
    for region, polygon in display.scene.outlines:
        members = display.scene.spots[model.region_members_[region]]
        assert (members >= polygon.min(axis=0) - 1e-3).all()
        assert (members <= polygon.max(axis=0) + 1e-3).all()
    (note,) = display.ax_.texts
    assert "projected from 4 columns" in note.get_text()
    assert f"2 largest of {model.n_regions_}" in note.get_text()
    assert "of the variance" in display.ax_.get_xlabel()


@pytest.mark.parametrize(
    "columns",
    [
        {"a": [0.0, 1, 2, 3]},
        {"a": [0.0, 1, 2, 3], "constant": 5.0},
        {"a": [0.0, 1, np.nan, 3], "b": [1.0, 0, 4, 5]},
        {"a": list("ppqq"), "b": list("rsst")},
    ],
    ids=["one column", "a constant", "a missing cell", "categories"],
)
@pytest.mark.parametrize("kind", [cc.SubclassClassifier, cc.DecisionListClassifier])
def test_odd_tables_are_drawn(columns, kind):
    X = pd.DataFrame(columns)
    model = kind("hull", random_state=0).fit(X, [0, 0, 1, 1])
    for rows in (X, X[:1]):
        display = draw(model, rows)
        assert np.isfinite(display.scatter_.get_offsets()).all()
        assert all(np.isfinite(polygon).all() for _, polygon in display.scene.outlines)
    assert len(draw(model, X).scene.outlines) == model.n_regions_


def test_a_default_rule_has_no_outline():
    X, y = make_moons(40, random_state=0)
    model = cc.DecisionListClassifier(uncovered="default").fit(X, y)
    assert len(draw(model, X).scene.outlines) == model.n_regions_ - 1


def test_users_text_stays_text():
    names = ["$\\broken$", "<script>", "=1+1", "[bold]", "_x"]
    X = pd.DataFrame({"$\\x$": np.arange(5.0), "_y": np.arange(5.0) ** 2})
    model = fitted("ball", X, names)
    coverage = CoverageDisplay.from_estimator(model, ax=Figure().subplots())
    coverage.figure_.savefig(io.BytesIO(), dpi=30)  # which would fail to typeset \broken
    for display in (draw(model, X, names), coverage):
        assert [text.get_text() for text in display.ax_.get_legend().get_texts()] == names


def test_each_coverage_curve_ends_with_its_class():
    X = np.array([[0.0], [1], [2], [3], [4]])
    model = fitted("box", X, list("aaaba"))
    lines = CoverageDisplay.from_estimator(model, ax=Figure().subplots()).lines_
    assert [line.get_ydata().tolist() for line in lines] == [[0, 0.75, 1], [0, 1]]


def test_bad_columns_are_refused():
    X = pd.DataFrame({"a": [0.0, 1], "b": [0.0, 1], "same": 1.0, "kind": ["p", "q"]})
    model = fitted("box", X, [0, 1])
    for columns in (["a"], ["a", "a"], ["a", "kind"], ["a", "nowhere"]):
        with pytest.raises(ValueError, match="two different numeric columns"):
            draw(model, X, columns=columns)
    with pytest.raises(ValueError, match="constant"):
        draw(model, X, columns=["a", "same"])


def test_pyplot_loads_only_when_no_axes_are_given():
    script = """
import sys, matplotlib, pandas
from matplotlib.figure import Figure
from convexcover.analysis.plots import CoverageDisplay
matplotlib.use("agg")
display = CoverageDisplay(pandas.DataFrame({"a": [0, 1.0]})).plot(Figure().subplots())
assert "matplotlib.pyplot" not in sys.modules
assert display.plot().figure_ is sys.modules["matplotlib.pyplot"].gcf()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_pipeline_is_refused_with_the_repair():
    X, y = load_iris(return_X_y=True)
    pipeline = make_pipeline(fitted("box", X, y))
    with pytest.raises(ValueError, match=r"pipeline\[-1\]"):
        RegionDisplay.from_estimator(pipeline, X, y)
    with pytest.raises(ValueError, match=r"pipeline\[-1\]"):
        CoverageDisplay.from_estimator(pipeline)


def test_a_shadow_on_two_columns_undoes_a_metric_that_mixes_them():
    X, y = load_iris(return_X_y=True)
    model = fitted("hull", X, y, metric="whitened")
    for region, polygon in draw(model, X, columns=[3, 0]).scene.outlines:
        members = X[model.region_members_[region]][:, [3, 0]]
        corners = [polygon.min(axis=0), polygon.max(axis=0)]
        assert np.allclose(corners, [members.min(axis=0), members.max(axis=0)], atol=2e-3)


@pytest.mark.parametrize("n_classes", [9, 31])
def test_many_classes_keep_a_colour_each_and_a_legend_while_it_fits(n_classes):
    X = np.random.default_rng(0).normal(size=(n_classes, 2))
    display = draw(fitted("box", X, np.arange(n_classes)), X, grid_resolution=16)
    assert len(np.unique(display.scatter_.get_facecolors(), axis=0)) == n_classes
    assert (display.ax_.get_legend() is None) == (n_classes > 30)
