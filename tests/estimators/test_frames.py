"""Every classifier reads tables through one embedding."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import convexcover as cc
from convexcover.features.scaling import ColumnScale, rescale


@pytest.fixture(params=[cc.SubclassClassifier, cc.SubclassClassifierCV, cc.DecisionListClassifier])
def model(request):
    return request.param("hull", random_state=0)


@pytest.fixture
def loans():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "income": rng.normal(size=120),
            "purpose": rng.choice(["car", "home", "study"], 120),
            "insured": rng.random(120) < 0.5,
            "branch": pd.Categorical(rng.choice(["north", "south"], 120)),
            "constant": 3.0,
        }
    )
    y = np.where(X["purpose"] == "home", "good", "bad")
    X.loc[::9, "income"] = np.nan
    X.loc[::11, "branch"] = None
    return X, y


def test_pandas_and_polars_give_the_same_model(model, loans):
    X, y = loans
    from_pandas = model.fit(X[:80], y[:80]).decision_function(X[80:])
    assert model.score(X[80:], y[80:]) > 0.9
    model.fit(pl.from_pandas(X[:80]), pl.Series(y[:80]))
    np.testing.assert_array_equal(model.decision_function(pl.from_pandas(X[80:])), from_pandas)


def test_nullable_columns_read_like_plain_ones(model, loans):
    X, y = loans
    model.fit(X, y)
    np.testing.assert_array_equal(model.embed(X.convert_dtypes()), model.embed(X))


def test_an_unseen_category_or_a_changed_constant_spoils_nothing(model, loans):
    X, y = loans
    assert model.fit(X, y).score(X.assign(branch="east", constant=1e9), y) > 0.9


@pytest.mark.parametrize("later", ["late", 2.5])
def test_a_text_column_that_was_empty_in_training_is_ignored(model, loans, later):
    X, y = loans
    assert model.fit(X.assign(remark=None), y).score(X.assign(remark=later), y) > 0.9


def test_a_class_of_one_row_has_a_region(model, loans):
    X, y = loans
    y[5] = "odd"
    assert "odd" in model.fit(X, y).region_classes_


def test_identical_rows_follow_their_majority(model):
    X, y = np.repeat([[0.0], [1.0]], 20, axis=0), np.repeat(["b", "a", "a", "b"], [14, 6, 15, 5])
    assert model.fit(X, y).predict([[0], [1]]).tolist() == ["b", "a"]


def test_a_class_that_is_outvoted_everywhere_takes_no_row(model):
    X = pd.DataFrame({"smoker": np.repeat(["no", "yes"], 100)})
    y = np.repeat(["ill", "well", "ill", "well"], [5, 95, 30, 70])
    assert set(model.fit(X, y).predict(X)) == {"well"}


@pytest.mark.parametrize("ticked", [1.0, 0.0, -7.0])
def test_a_box_that_is_ticked_or_empty_counts(model, ticked):
    y = np.arange(40) % 2
    X = pd.DataFrame({"box": np.where(y, np.nan, ticked), "size": np.arange(40) // 2})
    assert model.fit(X[:30], y[:30]).score(X, y) == 1


def test_a_stray_missing_cell_leaves_a_constant_column_ignored(model):
    X = pd.DataFrame({"size": np.arange(60.0), "year": [np.nan, *[2020] * 59]})
    y = X["size"] >= 30
    assert model.fit(X, y).score(X.assign(year=np.nan), y) == 1


def test_missing_cells_go_beyond_the_values_only_if_they_tell_classes_apart(model):
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    X = pd.DataFrame(rng.normal(size=(400, 2)), columns=["telling", "random"])
    X["telling"] = (X["telling"] + y).mask(rng.random(400) < 0.7 * y)
    X["random"] = X["random"].mask(rng.random(400) < 0.3)
    telling, random = model.fit(X, y).embedding_.scales
    assert telling.fill > X["telling"].max()
    assert random.fill == X["random"].median()
    assert model.predict(X.assign(telling=np.nan)).all()


def test_an_arrow_table_keeps_its_column_names(model, loans):
    X, y = loans
    assert list(model.fit(pa.table(X), y).feature_names_in_) == list(X)
    with pytest.raises(ValueError, match="same order"):
        model.predict(pa.table(X.iloc[:, ::-1]))


@pytest.mark.parametrize("kind", [cc.SubclassClassifier, cc.SubclassClassifierCV])
def test_too_many_features_are_refused(kind):
    X = np.tile(np.arange(30).repeat(3)[:, None], 400)
    with pytest.raises(ValueError, match="limit of 10,000 features"):
        kind(categorical=range(400)).fit(X, np.arange(90) % 2)


@pytest.mark.parametrize("outlier", [1e6, 1e15, 1e90])
def test_one_outlying_cell_does_not_flatten_its_column(model, outlier):
    X = np.random.default_rng(0).uniform(-1, 1, size=(400, 2))
    y = X[:, 0] > 0
    X[0, 0] *= outlier
    assert model.fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.93


def test_number_codes_can_be_named_as_categories(model):
    X = pd.DataFrame({"code": np.tile([1, 2, 3], 10), "size": np.linspace(0, 1, 30)})
    model.set_params(categorical=["code"]).fit(X, X["code"] == 2)
    assert model.embedding_.schema.categories == (("1", "2", "3"),)
    assert model.predict(X.astype(float))[:3].tolist() == [False, True, False]


@pytest.mark.parametrize(
    "labels", [["x", "y"], [True, False], [-1, 7], [1.0, 2.0], pd.Categorical(["x", "y"])], ids=str
)
def test_labels_come_back_as_they_went_in(model, labels):
    y = pd.Series(labels).repeat(10)
    predicted = model.fit(np.repeat([[0.0], [1.0]], 10, axis=0), y).predict([[0], [1]]).tolist()
    assert predicted == list(labels)
    assert type(predicted[0]) is type(labels[0])


@pytest.mark.parametrize(
    ("spoil", "options", "cause"),
    [
        (lambda X: X.assign(constant=np.where(X.index == 4, np.inf, 1)), {}, "'constant', row 4"),
        (lambda X: X, {"missing": "error"}, "'income', row 0"),
        (lambda X: X.assign(income=1), {"missing": "error"}, "'branch', row 0"),
        (lambda X: X.assign(day=pd.Timestamp("2020-01-01")), {}, "'day' holds datetime"),
        (lambda X: X.assign(age=[*map(str, range(119)), "?"]), {}, r"'age' .* as text.* '\?'"),
        (lambda X: X, {"categorical": ["colour"]}, "'colour', which is not a column"),
    ],
)
def test_a_bad_table_is_refused_by_column_and_row(model, loans, spoil, options, cause):
    with pytest.raises(ValueError, match=cause):
        model.set_params(**options).fit(spoil(loans[0]), loans[1])


def test_a_missing_label_is_refused_by_column_and_row(model, loans):
    y = pd.Series(loans[1], name="verdict").mask(loans[0].index == 7)
    with pytest.raises(ValueError, match="'verdict', row 7"):
        model.fit(loans[0], y)


def test_text_in_a_numeric_column_is_refused_at_prediction(model, loans):
    X, y = loans
    with pytest.raises(ValueError, match=r"'income', row 1 .* not a number"):
        model.fit(X, y).predict(X[:2].assign(income=["1.5", "lots"]))


def test_a_column_of_ids_is_refused(model):
    X = pd.DataFrame({"name": [f"n{row}" for row in range(1001)]})
    with pytest.raises(ValueError, match="'name' has 1,001 categories"):
        model.fit(X, np.arange(1001) % 2)


@given(st.integers(0, 2**32), st.sampled_from(["range", "standard", "blended"]))
def test_scales_rise_and_can_be_inverted(seed, kind):
    rng = np.random.default_rng(seed)
    scale = ColumnScale.learn(
        rng.lognormal(size=50).round(1), kind, np.zeros(50, dtype=int), np.ones(50)
    )
    values = np.linspace(-5, 50, 200)
    scaled = rescale(values[:, None], (scale,))[:, 0]
    assert (np.diff(scaled) > 0).all()
    np.testing.assert_allclose(scale.invert(scaled), values, atol=1e-9)


@pytest.mark.parametrize("categorical", [None, [0]])
def test_a_rows_category_does_not_depend_on_the_rest_of_its_batch(model, categorical):
    X = np.array([["01"], ["02"], ["A"]] * 4)
    model.set_params(categorical=categorical).fit(X, [0, 1, 2] * 4)
    assert model.predict(X[:2]).tolist() == [0, 1]


def test_numbers_in_an_array_of_text_are_numbers(model):
    X = np.array([[size, colour] for size in range(20) for colour in ("red", "blue")])
    model.fit(X, np.arange(40) >= 20)
    assert model.predict([["17.5", "red"], [2.5, "red"]]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("trained", "given"), [(bool, int), (bool, float), (int, bool), ("float32", "float32")]
)
def test_a_category_survives_a_change_of_type(model, trained, given):
    X = pd.DataFrame({"flag": [0.1 if trained == "float32" else 1, 0] * 10})
    model.set_params(categorical=["flag"]).fit(X.astype(trained), [1, 0] * 10)
    assert (model.embedding_.schema.read(X.astype(given)).codes >= 0).all()
    assert model.predict(X.astype(given))[:2].tolist() == [1, 0]


def test_columns_named_by_numbers_must_keep_their_order(model):
    X = pd.DataFrame({1: [0.0, 1, 5, 6], 2: [6.0, 5, 1, 0]})
    with pytest.raises(ValueError, match="same order"):
        model.fit(X, [0, 0, 1, 1]).predict(X[[2, 1]])


@pytest.mark.parametrize("n_values", [2, 7, 500])
def test_the_compiled_scaling_is_the_documented_map(n_values):
    rng = np.random.default_rng(0)
    column = rng.choice(rng.lognormal(size=n_values), 600)
    scale = ColumnScale.learn(column, "blended", np.zeros(600, dtype=int), np.ones(600))
    x = np.r_[scale.fill, -1e9, 1e9, scale.knots, rng.lognormal(size=200)]
    expected = (x - scale.origin) / scale.unit + np.interp(x, scale.knots, scale.bend)
    np.testing.assert_allclose(
        rescale(np.c_[[np.nan, *x[1:]]], [scale]).ravel(), expected, 1e-12, 1e-14
    )


@pytest.mark.parametrize("orient", ["records", "list"])
def test_records_and_a_dict_of_columns_are_tables(loans, orient):
    X, y = loans
    model = cc.SubclassClassifier("box", random_state=0).fit(X.to_dict(orient), y)
    assert (model.predict(X.to_dict(orient)) == model.predict(X)).all()
    assert model.predict(X.iloc[7].to_dict()).tolist() == [model.predict(X)[7]]


@pytest.mark.parametrize("scale", ["range", "standard", "blended"])
def test_tiny_numbers_are_numbers(scale):
    """As p-values are, which run down to the least number that there is, and then to 0."""
    X = np.random.default_rng(0).uniform(size=(200, 3))
    y = X[:, 0] > 0.5
    X = np.column_stack([1e-200 * X[:, 0], 10 ** (-335 * X[:, 1]), 1e-320 * X[:, 2]])
    model = cc.SubclassClassifier("box", scale=scale, random_state=0).fit(X[::2], y[::2])
    assert model.score(X[1::2], y[1::2]) > 0.9
