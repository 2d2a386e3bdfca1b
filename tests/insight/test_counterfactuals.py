import itertools

import numpy as np
import pandas as pd
import pytest

import convexcover as cc
from insight.models import KINDS, NUMERIC, fitted, loans
from verify.specimens import PrincipalBox

TRAINING, NEW = loans()[0], loans(12, seed=1)[0]
QUIET = pytest.mark.filterwarnings("ignore::convexcover.NoCounterfactualWarning")


def cost(rows, answers):
    moves = (answers[NUMERIC] - rows[NUMERIC]).abs() / TRAINING[NUMERIC].std(ddof=0)
    return moves.sum(axis=1) + (answers.home.fillna("") != rows.home.fillna(""))


def halves(**options):
    """Boxes that put the boundary at x0 = 5, whatever x1 is."""
    X = [[0, 0], [4, 10], [6, 0], [10, 10]]
    return cc.SubclassClassifier("box", **options).fit(X, list("aabb"))


@pytest.mark.parametrize("kind", KINDS)
def test_answers_have_the_class_and_keep_the_rules(kind):
    model = fitted(kind)
    answers = model.counterfactual(NEW, "good", integer=["cards"], bounds={"income": (12, None)})
    assert (model.predict(answers) == "good").all()
    assert answers.dtypes.equals(NEW.dtypes)
    assert answers.income.min() >= 12
    is_in_range = answers[NUMERIC].ge(TRAINING[NUMERIC].min()) & answers[NUMERIC].le(
        TRAINING[NUMERIC].max()
    )
    assert (is_in_range | answers[NUMERIC].eq(NEW[NUMERIC]) | answers[NUMERIC].isna()).all(
        axis=None
    )
    is_done = (model.predict(NEW) == "good") & (NEW.income >= 12)
    assert answers[is_done].equals(NEW[is_done])
    assert (model.predict(model.counterfactual(NEW)) != model.predict(NEW)).all()


@QUIET
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("free", [["income", "home"], ["age", "cards"]])
def test_a_grid_finds_no_more_and_nothing_much_cheaper(kind, free):
    model, rows, fixed = fitted(kind), NEW[1:7], NEW.columns.difference(free)
    answers = model.counterfactual(rows, "good", fixed=fixed, integer="cards")
    for index in rows.index:
        axes = [
            [rows.at[index, name], *np.linspace(TRAINING[name].min(), TRAINING[name].max(), 60)]
            if name in ("income", "age")
            else TRAINING[name].dropna().unique()
            for name in free
        ]
        cells = pd.DataFrame(itertools.product(*axes), columns=free)
        copies = rows.loc[[index] * len(cells)].reset_index(drop=True)
        grid = copies.assign(**cells)
        if (is_hit := model.predict(grid) == "good").any():
            assert (answers.loc[index, fixed] == rows.loc[index, fixed]).all()
            assert cost(rows, answers)[index] <= 1.05 * cost(copies, grid)[is_hit].min()


@pytest.mark.parametrize("scale", [None, "range", "blended"])
def test_the_answer_lies_just_past_the_boundary(scale):
    answer = halves(scale=scale).counterfactual([[1, 3]], "b")
    assert answer.to_numpy()[0] == pytest.approx([5, 3], abs=0.01)
    assert answer.iloc[0, 1] == 3
    assert halves().counterfactual([[1.5, 3]], "a", integer=[0]).iloc[0].tolist() == [2, 3]


def test_scale_says_which_column_is_cheap():
    model = cc.SubclassClassifier("ball").fit([[0, 0], [10, 10]], [0, 1])
    for scale, expected in [([1, 2], [2, 8]), ([2, 1], [8, 2]), ([0, 0.1], [2, 8])]:
        answer = model.counterfactual([[2, 2]], scale=scale)
        assert answer.to_numpy()[0] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("scale", [{"size": 0.1, "kind": 0}, [0, 0.1]])
def test_a_category_with_a_scale_of_0_stays(scale):
    X = pd.DataFrame({"kind": ["a", "a", "b", "b"], "size": [0, 10, 0, 10]})
    model = cc.SubclassClassifier("box").fit(X, [0, 1, 1, 1])
    assert model.counterfactual(X[:1], scale=0.1).iloc[0].tolist() == ["b", 0]
    answer = model.counterfactual(X[:1], scale=scale).iloc[0].tolist()
    assert answer == ["a", pytest.approx(5, abs=0.01)]


def test_a_row_with_none_is_empty_and_named():
    rows = pd.DataFrame([[1, 3], [7, 3]], index=["same", "same"])
    with pytest.warns(cc.NoCounterfactualWarning, match="1 row of 2, left empty: 0"):
        answers = halves().counterfactual(rows, "b", fixed=[0])
    assert answers.index.equals(rows.index)
    assert answers.iloc[0].isna().all()
    assert answers.iloc[1].tolist() == [7, 3]


@QUIET
def test_only_bounds_lead_beyond_the_training_range():
    model = cc.SubclassClassifier("ball", scale=None).fit([[0, 0], [1, 4]], [0, 1])
    assert model.counterfactual([[0, 0]], fixed=[1]).isna().all(axis=None)
    answer = model.counterfactual([[0, 0]], fixed=[1], bounds={0: (None, np.inf)})
    assert answer.iloc[0, 0] == pytest.approx(8.5, abs=0.01)


@pytest.mark.parametrize(
    "values", [[False, True], [3, 7], ["01", "x"], pd.Categorical(["b", "a"], ["b", "a"], True)]
)
def test_a_new_category_has_the_type_of_its_column(values):
    X = pd.DataFrame({"kind": values})
    model = cc.SubclassClassifier("box", categorical=["kind"]).fit(X, [0, 1])
    assert model.counterfactual(X[:1]).equals(X[1:].reset_index(drop=True))


def test_bounds_limit_the_categories_and_a_missing_cell_is_filled_only_at_need():
    answers = fitted("tuned").counterfactual(NEW, "good", bounds={"home": ["rent", "family"]})
    assert set(answers.home) <= {"rent", "family"}
    answer = halves().counterfactual([[1, np.nan]], "b")
    assert answer.iloc[0].isna().tolist() == [False, True]
    wanted = {"a": "b", "b": "a"}[halves().predict([[np.nan, 3]])[0]]
    assert halves().counterfactual([[np.nan, 3]], wanted).notna().all(axis=None)


def test_a_shape_needs_only_its_distance():
    X, y = loans(60)
    model = cc.SubclassClassifier(PrincipalBox(), random_state=0).fit(X, y)
    assert (model.predict(model.counterfactual(NEW[:3], "bad")) == "bad").all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "best"}, "'best' is not a class. The classes are 'bad'"),
        ({"fixed": ["aeg"]}, "fixed names 'aeg', which is not a column"),
        ({"fixed": [True, False, False, False]}, "not a column"),
        ({"bounds": {"age": (50, 40)}}, r"'age' must be \(low, high\)"),
        ({"bounds": {"age": 50}}, r"'age' must be \(low, high\)"),
        ({"bounds": {"home": ["tent"]}}, "no category 'tent'"),
        ({"bounds": {"cards": (1.2, 1.8)}, "integer": "cards"}, "No whole number"),
        ({"scale": [1, 2]}, "each of the 3 numeric"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        fitted("box").counterfactual(NEW, **options)


@pytest.mark.parametrize("name", ["constraints", "counterfactual", "safe_radius"])
def test_an_ensemble_says_what_to_use(name):
    with pytest.raises(AttributeError, match="Use a SubclassClassifierCV"):
        getattr(cc.SubclassEnsembleClassifier(), name)


def test_too_many_free_columns_are_refused():
    X = np.random.default_rng(0).random((2, 1400))
    with pytest.raises(ValueError, match="1,400 free columns are too many"):
        cc.SubclassClassifier("box").fit(X, [0, 1]).counterfactual(X)
