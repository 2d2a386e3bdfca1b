import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris, make_moons
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

import convexcover as cc

SHAPES = ["ball", "box", "ellipsoid", "hull"]
ESTIMATORS = [*map(cc.SubclassClassifier, SHAPES), cc.SubclassClassifierCV(cv=2)]
ESTIMATORS += [cc.DecisionListClassifier(uncovered=rule) for rule in ("nearest", "default")]
ESTIMATORS += [cc.SubclassEnsembleClassifier(("ball", "box"), cv=2)]
ESTIMATORS += [cc.Envelope(), cc.Envelope("hull")]
KINDS = [cc.SubclassClassifier, cc.SubclassClassifierCV, cc.DecisionListClassifier]


@pytest.mark.filterwarnings("ignore:Every row has the same label")
@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
def test_column_names_are_checked(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize("shape", SHAPES)
def test_it_works_in_a_bagged_pipeline_that_is_pickled(shape):
    X, y = load_iris(return_X_y=True)
    bag = BaggingClassifier(cc.SubclassClassifier(shape), n_estimators=3, random_state=0)
    model = make_pipeline(StandardScaler(), bag).fit(X[::2], y[::2])
    assert model.score(X[1::2], y[1::2]) > 0.85
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


def test_a_grid_search_reaches_the_options_of_a_named_shape():
    grid = {"representation__solver": ["iterative"], "margin": [0, 0.02]}
    search = GridSearchCV(cc.SubclassClassifier("ellipsoid"), grid, cv=2)
    best = search.fit(*load_iris(return_X_y=True)).best_estimator_
    assert best.representation_.solver == "iterative"
    assert clone(best).get_params()["representation__solver"] == "iterative"
    with pytest.raises(ValueError, match=r"no option 'colour'\. Its options are: solver"):
        best.set_params(representation__colour="red")


@pytest.mark.parametrize("kind", KINDS)
def test_threads_can_predict_at_once(kind):
    X, y = make_moons(300, noise=0.3, random_state=0)
    model = kind("hull", random_state=0).fit(X, y)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(model.predict, [X + 0.05] * 8))
    np.testing.assert_array_equal(answers, [model.predict(X + 0.05)] * 8)


def test_a_name_shows_its_options_and_stays_a_name():
    model = cc.SubclassClassifier("ellipsoid")
    assert model.get_params()["representation__solver"] == "auto"
    assert model.set_params(**model.get_params()).representation == "ellipsoid"
    with pytest.raises(ValueError, match="which of several shapes"):
        cc.SubclassClassifierCV(["ellipsoid", "box"]).set_params(representation__solver="cvxpy")
