import attrs
import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

import convexcover as cc
from convexcover_polytope import PolytopeRegion
from insight.models import NUMERIC, fitted, loans
from verify.specimens import MeanBall

X, Y = loans()
PRICES, OWN = np.array([0.1, -0.05, -0.5]), {"home": "own"}
#: Wider than the training range, which the constraints must not cut short.
LIMITS = np.array([[-100, -50, -10], [300, 150, 20]])


def cheapest(model, **options):
    x = cp.Variable(3)
    limits = [x >= LIMITS[0], x <= LIMITS[1]]
    problem = cp.Problem(cp.Minimize(PRICES @ x), model.constraints(x, **options) + limits)
    problem.solve()
    return problem.value, x.value


def as_row(numbers, home="own"):
    return pd.DataFrame([numbers], columns=NUMERIC).assign(home=home)[X.columns]


@pytest.mark.parametrize("kind", ["hull", "box", "open-box", "ellipsoid", "list"])
def test_a_region_admits_its_own_points_and_no_others(kind):
    model, x, point = fitted(kind), cp.Variable(3), cp.Parameter(3)
    rows = X.dropna().query("home == 'own'")
    region = np.bincount(model.apply(rows)).argmax()
    stated = model.constraints(x, region=region, categories=OWN)
    problem = cp.Problem(cp.Minimize(cp.norm1(x - point)), stated)
    distances = model.region_distances(rows)[:, region]
    for at in [*distances.argsort()[:3], *distances.argsort()[-3:]]:
        point.value = rows[NUMERIC].to_numpy()[at]
        assert (problem.solve() < 1e-3) == (distances[at] < 1e-7)
        assert model.region_distances(as_row(x.value))[0, region] < 1e-5


@pytest.mark.parametrize("shape", ["polytope", "hull", "ball", "box", "open-box", "ellipsoid"])
def test_a_union_is_as_good_as_its_best_region(shape):
    model = cc.SubclassClassifier(shape, max_regions=7, random_state=0).fit(X[NUMERIC], Y)
    values = np.array([cheapest(model, region=at)[0] for at in range(model.n_regions_)])
    label = pd.Series(model.region_classes_).mode()[0]
    is_own = model.region_classes_ == label
    value, x = cheapest(model, label=label)
    assert value == pytest.approx(values[is_own].min(), abs=1e-3)
    assert model.region_distances(pd.DataFrame([x], columns=NUMERIC))[0, is_own].min() < 1e-6
    assert cheapest(model)[0] == pytest.approx(values.min(), abs=1e-3)


def test_an_outlier_opens_no_gap_in_a_union():
    rows = np.array([*np.linspace(0, 1, 20), *np.linspace(2, 3, 20), *np.linspace(4, 5, 20), 1e9])
    model = cc.SubclassClassifier("box").fit(rows[:, None], np.isin(rows // 2, [1]))
    x = cp.Variable(1)
    problem = cp.Problem(cp.Minimize(x[0]), [*model.constraints(x, label=False), x >= 1.01])
    assert problem.solve() == pytest.approx(4)


def test_the_tuned_model_serves_once_it_is_linear():
    with pytest.raises(ValueError, match="linear=True"):
        cheapest(fitted("polytope"), region=0, categories=OWN)
    model = cc.SubclassClassifierCV(linear=True, cv=2, random_state=0).fit(X, Y)
    x = cheapest(model, label="good", categories={"home": "rent"})[1]
    distances = model.region_distances(as_row(x, "rent"))[0]
    assert distances[model.region_classes_ == "good"].min() == pytest.approx(0, abs=1e-6)

    grid = pd.DataFrame(np.random.default_rng(0).uniform(*LIMITS, (20_000, 3)), columns=NUMERIC)
    grid = grid.assign(home="own")[X.columns]
    for label in model.classes_:
        value, x = cheapest(model, label=label, categories=OWN, predicted=True)
        rows = pd.concat([as_row(x), grid])
        is_admitted = model.predict(rows) == label
        assert is_admitted[0]
        assert value <= (rows[NUMERIC] @ PRICES)[is_admitted].min() + 1e-3


def test_predicted_cuts_off_the_part_of_a_region_that_another_class_wins():
    model, x = (
        cc.SubclassClassifier("polytope", scale=None).fit([[0], [10]], [0, 1]),
        cp.Variable(1),
    )
    overlapping = [PolytopeRegion([[1]], [7]), PolytopeRegion([[-1]], [-3])]
    regions = attrs.evolve(model.atlas_, regions=overlapping)
    model.model_ = attrs.evolve(model.model_, region_set=regions)
    for predicted, most in [(False, 7), (True, 5)]:
        stated = model.constraints(x, label=0, predicted=predicted)
        assert cp.Problem(cp.Maximize(x[0]), stated).solve() == pytest.approx(most, abs=1e-3)
    assert model.predict([x.value]) == [0]


def test_a_rule_has_its_categories_and_the_papers_default_covers_everything():
    rows, x = pd.DataFrame({"size": [1, 2, 1, 2, 3], "kind": list("aabbb")}), cp.Variable(1)
    model = cc.DecisionListClassifier("box", uncovered="default").fit(rows, rows.kind)
    assert model.constraints(x, label="b", categories={"kind": "a"}) == []
    for kind, least in [("a", 1), ("b", np.inf)]:
        stated = model.constraints(x, label="a", categories={"kind": kind})
        assert cp.Problem(cp.Minimize(x[0]), stated).solve() == pytest.approx(least)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"categories": None}, "Choose a value for 'home'"),
        ({"categories": {"home": "tent"}}, "no category 'tent'"),
        ({"categories": OWN | {"age": 3}}, "Constrain a numeric column in x"),
        ({"region": 0, "label": "bad"}, "not both"),
        ({"region": 999}, "region == 999, must be <="),
        ({"label": "bad", "predicted": True}, '"polytope", linear=True'),
        ({"predicted": True}, "needs the label"),
        ({"label": "best"}, "not a class"),
        ({"x": cp.Variable(4)}, r"shape \(3,\).*'income', 'age', 'cards'"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        fitted("box").constraints(**{"x": cp.Variable(3), "categories": OWN} | options)


def test_a_shape_without_constraints_names_one_with_them():
    model = cc.SubclassClassifier(MeanBall()).fit([[0], [1]], [0, 1])
    with pytest.raises(ValueError, match='"hull"'):
        model.constraints(cp.Variable(1))


@pytest.mark.parametrize("shape", ["hull", "ellipsoid"])
def test_an_envelope_accepts_the_best_point_of_its_regions(shape):
    envelope = cc.Envelope(shape, region_size=40, random_state=0).fit(X[NUMERIC])
    value, x = cheapest(envelope)
    each = [cheapest(envelope, region=at)[0] for at in range(envelope.n_regions_)]
    assert value == pytest.approx(min(each), abs=1e-3)
    assert envelope.predict(pd.DataFrame([x], columns=NUMERIC)) == [1]


def test_none_stands_for_a_missing_category():
    rows, x = pd.DataFrame({"size": [1, 2, 5, 6], "kind": ["a", "a", None, None]}), cp.Variable(1)
    model = cc.SubclassClassifier("box").fit(rows, np.zeros(4) + rows.kind.isna())
    stated = model.constraints(x, categories={"kind": None})
    assert cp.Problem(cp.Minimize(x[0]), stated).solve() == pytest.approx(5)
