import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris, make_circles, make_classification

import convexcover as cc
from convexcover_hull.facets import Facets
from verify.specimens import MeanBall

SETTINGS = ["nearest", "default"]


def fit(X, y, shape="hull", **options):
    return cc.DecisionListClassifier(shape, random_state=0, **options).fit(X, y)


def table(n_rows, n_numeric, n_categorical, seed):
    """Three noisy classes on a lattice, where distances often tie."""
    rng = np.random.default_rng(seed)
    y = rng.choice(3, n_rows, p=[0.5, 0.3, 0.2])
    numbers = {f"x{i}": (rng.normal(y, 0.8) * 2).round() for i in range(n_numeric)}
    words = {
        f"c{i}": np.array(["u", "v", "w", None])[(y + rng.geometric(0.7, n_rows)) % 4]
        for i in range(n_categorical)
    }
    return pd.DataFrame(numbers | words), y


def test_the_papers_classifier_rule_by_rule():
    rows = [
        (0, 0, "red", "A"),  # 0-3: the corners of a large square
        (10, 0, "red", "A"),
        (10, 10, "red", "A"),
        (0, 10, "red", "A"),
        (4, 4, "red", "A"),  # 4, 5: inside B's square, in one of B's colours
        (6, 6, "red", "A"),
        (3, 6, "green", "A"),  # 6: inside B's square, in another colour
        (2, 2, "red", "B"),  # 7-10: the corners of a small square
        (8, 2, "blue", "B"),
        (8, 8, "red", "B"),
        (2, 8, "blue", "B"),
        (20, 0, "blue", "C"),  # 11-13: a triangle off to the side
        (24, 0, "blue", "C"),
        (20, 4, "blue", "C"),
        (5, 5, "red", "B"),  # 14: on the segment from row 4 to row 5
        (21, 1, "blue", "A"),  # 15: inside C's triangle, in C's colour
    ]
    X = pd.DataFrame(rows, columns=["x", "y", "colour", "class"])
    y = X.pop("class")
    model = fit(X, y, uncovered="default", scale=None)

    # A has 8 rows, B 5 and C 3, so the default rule says A, and 8 rows are wrong.
    # 1. B has the most errors. Its square in {blue, red} mends 5 rows and breaks rows 4 and 5,
    #    while row 6 escapes by its colour: 5 errors.
    # 2. C now has the most, 3 to A's 2. Its triangle mends them and breaks row 15: 3 errors.
    # 3. A's errors are rows 4, 5 and 15. Their triangle in {blue, red} mends them, and breaks row
    #    14, which is on its edge: 1 error. No other row lies in it.
    # 4. Row 14 alone, a single point, mends the last error.
    assert model.region_classes_.tolist() == ["B", "A", "C", "B", "A"]
    # A rule's members are all the rows that it covers, whatever their class.
    assert [rows.tolist() for rows in model.region_members_] == [
        [14],
        [4, 5, 14, 15],
        [11, 12, 13, 15],
        [4, 5, 7, 8, 9, 10, 14],
        list(range(16)),
    ]
    assert [region.vertices.tolist() for region in model.regions_[:4]] == [
        [[5, 5]],
        [[4, 4], [6, 6], [21, 1]],
        [[20, 0], [24, 0], [20, 4]],
        [[2, 2], [8, 2], [8, 8], [2, 8]],
    ]
    colours = [sets["colour"] for sets in model.value_sets_[:4]]
    assert colours == [("red",), ("blue", "red"), ("blue",), ("blue", "red")]
    assert model.score(X, y) == 1

    new = pd.DataFrame(
        [(5, 5, "blue"), (3, 7, "red"), (3, 7, "green"), (22, 2, "blue"), (25, 0, "blue")],
        columns=X.columns,
    )
    # The wrong colour for the point; in the square; the wrong colour for the square; on the edge
    # of C's triangle; and just beyond its corner.
    assert model.apply(new).tolist() == [1, 3, 4, 2, 4]


def test_the_paper_stops_at_the_first_rule_that_does_not_help():
    # B's interval would mend 2 rows and break 2, so C is never tried.
    X, y = np.c_[[0, 2, 3, 5, 1, 4, 9]], list("AAAABBC")
    assert fit(X, y, uncovered="default").region_classes_.tolist() == ["A"]
    assert set(fit(X, y).region_classes_) == {"A", "B", "C"}


def test_a_flat_hull_stays_flat():
    X, y = [[0, 0], [2, 2], [9, 0], [9, 1], [8, 0]], list("BBAAA")
    assert fit(X, y, uncovered="default").predict([[1, 1], [0.5, 1.5]]).tolist() == ["B", "A"]


def test_a_stray_category_adds_one_to_the_squared_distance():
    X = pd.DataFrame({"x": [0, 1, 2, 10, 11], "c": list("uuuvv")})
    model = fit(X, list("AAABB"), scale=None)
    new = pd.DataFrame({"x": [5, 1, 1], "c": ["u", "u", "new"]})
    assert model.region_classes_.tolist() == ["B", "A"]
    assert_allclose(model.region_distances(new) ** 2, [[26, 9], [82, 0], [82, 1]])


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("columns", [(2, 0), (2, 2), (0, 3), (7, 1)], ids=str)
@pytest.mark.parametrize(
    "shape", ["hull", "box", "ball", MeanBall()], ids=["hull", "box", "ball", ""]
)
def test_the_methods_agree(shape, columns, setting):
    X, y = table(150, *columns, seed=0)
    model = fit(X, y, shape, uncovered=setting)
    new = pd.concat([X, table(200, *columns, seed=1)[0].replace("w", "unseen")])
    rules, predicted = model.apply(new), model.predict(new)
    assert_array_equal(rules, model.region_distances(new).argmin(axis=1))
    assert_array_equal(predicted, model.region_classes_[rules])
    assert_array_equal(predicted, model.classes_[model.decision_function(new).argmax(axis=1)])
    assert np.isfinite(model.decision_function(new)).all()
    assert_array_equal(pickle.loads(pickle.dumps(model)).apply(new), rules)


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("columns", [(1, 0), (2, 2), (0, 2)], ids=str)
def test_the_order_of_the_classes_decides_nothing(columns, setting):
    X, y = table(120, *columns, seed=2)
    rows = np.sort(np.concatenate([np.flatnonzero(y == label)[:15] for label in range(3)]))
    one = fit(X.iloc[rows], y[rows], uncovered=setting)
    other = fit(X.iloc[rows], 2 - y[rows], uncovered=setting)
    assert_array_equal(one.predict(X), 2 - other.predict(X))


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("shape", ["box", "hull"])
def test_a_rules_members_are_the_rows_that_it_covers(shape, setting):
    X, y = table(150, 2, 3, seed=0)
    model = fit(X, y, shape, uncovered=setting)
    assert model.embed(X).shape == (150, 2)
    rules = model.describe().regions
    for rule, covers in enumerate(model.region_distances(X).T == 0):
        assert_array_equal(model.region_members_[rule], np.flatnonzero(covers))
        assert rules["members"][rule] == rules["support"][rule] == covers.sum()
        assert rules["precision"][rule] == np.mean(y[covers] == model.region_classes_[rule])


def test_no_rule_acts_through_its_distance_alone():
    rng = np.random.default_rng(0)
    C = rng.integers(4, size=(800, 12))
    y = (C < 2).sum(axis=1) + rng.normal(0, 1.5, 800) > 7
    model = fit(C, y, "box", categorical=range(12))
    assert model.region_sizes_.min() >= 20
    assert model.score(C, y) > np.mean(~y) + 0.03


def test_groups_stay_together_in_the_folds():
    rng, groups = np.random.default_rng(0), np.arange(60).repeat(8)
    X = rng.normal(size=(60, 2))[groups] + rng.normal(0, 1e-3, (480, 2))
    model, y = cc.DecisionListClassifier("box", random_state=0), rng.integers(2, size=60)[groups]
    # The labels are noise, so further rules only memorise.
    assert model.fit(X, y, groups=groups).n_regions_ < model.fit(X, y).n_regions_


def test_workers_change_nothing():
    X, y = table(300, 2, 2, seed=3)
    assert_array_equal(fit(X, y).region_distances(X), fit(X, y, n_jobs=2).region_distances(X))


@pytest.mark.parametrize("setting", SETTINGS)
def test_no_facets_are_built(setting, monkeypatch):
    monkeypatch.setattr(Facets, "of", lambda *_: pytest.fail("facets were built"))
    X, y = load_iris(return_X_y=True)
    model = fit(X, y, uncovered=setting)
    assert np.mean(model.decision_function(X).argmax(axis=1) == y) == model.score(X, y) > 0.95


def test_an_exception_is_prepended_to_a_ring():
    X, y = make_circles((300, 200), noise=0.08, factor=0.4, random_state=0)
    y = np.where(np.linalg.norm(X, axis=1) < 0.7, "core", "ring")
    X, y = np.r_[X, X[y == "core"] * 0.9], np.r_[y, y[y == "core"]]
    model = fit(X, y)
    assert model.region_classes_[:2].tolist() == ["core", "ring"]
    assert model.score(X, y) > 0.97


@pytest.mark.parametrize(
    "concept",
    [
        lambda C: (C[:, 0] == 0) ^ (C[:, 1] == 0),
        lambda C: (C[:, :5] == 0).sum(axis=1) >= 2,
        lambda C: ((C[:, 0] == 0) & (C[:, 1] == 1)) | ((C[:, 2] == 0) & (C[:, 3] > 0)),
    ],
    ids=["xor", "two of five", "two conjunctions"],
)
def test_value_sets_learn_logical_concepts(concept):
    C = np.random.default_rng(0).integers(3, size=(900, 8))
    model = fit(C[:600], concept(C[:600]), categorical=range(8))
    assert model.score(C[600:], concept(C[600:])) > 0.95


@pytest.mark.parametrize("kind", ["a rough copy of the label", "300 irrelevant levels"])
def test_a_poor_category_does_not_drown_out_the_numbers(kind):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(900, 2)), columns=["a", "b"])
    y = X["a"] > 0
    rough = X["a"] + rng.normal(size=900) > 0
    X["c"] = rough if "copy" in kind else pd.Categorical(rng.integers(300, size=900))
    assert fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.95


def test_wrong_labels_are_left_out():
    X, y = make_classification(900, 4, n_clusters_per_class=1, class_sep=2, random_state=0)
    noisy = np.where(np.arange(600) % 6 == 0, 1 - y[:600], y[:600])
    assert fit(X[:600], noisy).score(X[600:], y[600:]) > 0.95


def test_new_categories_go_to_the_largest_class():
    X = pd.DataFrame({"c": list("uuvvvww")})
    model = fit(X, list("AABBBCC"))
    assert model.predict(pd.DataFrame({"c": ["u", "w", "new", None]})).tolist() == list("ACBB")


def test_a_missing_category_is_a_value():
    model = fit(pd.DataFrame({"c": ["u", "u", "u", None, None]}), list("AAABB"))
    assert model.value_sets_ == [{"c": (None,)}, {"c": ("u",)}]


def test_identical_rows_take_their_majority_label():
    X, y = np.c_[[0, 0, 0, 0, 1, 1, 1, 2]], list("AAACBBAA")
    model = fit(X, y)
    assert model.predict([[0], [1], [2]]).tolist() == ["A", "B", "A"]
    assert "C" not in model.region_classes_  # it is outvoted on its only row


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_class_of_one_row_keeps_to_itself(setting):
    X, y = load_iris(return_X_y=True)
    X, y = np.r_[X, [X[:50].mean(axis=0)]], np.r_[y, 3]
    model = fit(X, y, uncovered=setting)
    assert model.predict(X[-1:]) == 3
    assert model.score(X, y) > 0.94


@pytest.mark.parametrize("shape", ["hull", "ball", "box"])
def test_an_extreme_outlier_stretches_no_rule(shape):
    X, y = load_iris(return_X_y=True)
    spoilt = X.copy()
    spoilt[0, 2] = 1e12
    assert fit(spoilt, y, shape).score(X, y) >= fit(X, y, shape).score(X, y) - 0.03


def test_an_unknown_setting_is_refused():
    with pytest.raises(ValueError, match='uncovered must be "nearest" or "default"'):
        fit([[0], [1]], [0, 1], uncovered="closest")
