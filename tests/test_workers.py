"""Fits and comparisons under each of joblib's backends. In one file, they share the workers."""

import os

import attrs
import numpy as np
import pandas as pd
import pytest
from joblib import Parallel, parallel_config
from sklearn import config_context, get_config
from sklearn.datasets import load_iris, make_moons
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

import convexcover as cc
from convexcover.registry import default_registry

X, y = load_iris(return_X_y=True)


def compared(X, y, shapes=("box",), **options):
    result = cc.compare(X, y, shapes, method="paper", progress=False, **options)
    assert result["error"].isna().all(), result["error"].dropna().tolist()
    return result


def assert_same_but_for_times(first, second):
    times = ["fit_seconds", "predict_seconds"]
    pd.testing.assert_frame_equal(
        first.drop(columns=times), second.drop(columns=times), check_exact=True
    )


@pytest.fixture(scope="module")
def cluster():
    from dask.distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with Client(n_workers=2, **local) as client:
        yield client


@pytest.fixture
def local_shape(monkeypatch):
    """Register a shape as a notebook would, which no other process can import."""

    @attrs.frozen
    class Local:
        name = "local"

        def enclose(self, Z):
            return cc.get_representation("box").enclose(Z)

    monkeypatch.setitem(default_registry().by_name, "local", Local())


@pytest.mark.parametrize("backend", ["threading", "loky", "multiprocessing", "dask"])
@pytest.mark.parametrize(
    "kind", [cc.SubclassClassifier, cc.SubclassClassifierCV, cc.DecisionListClassifier]
)
def test_the_model_is_identical_under_any_backend(kind, backend, request):
    if backend == "dask":
        request.getfixturevalue("cluster")
    X, y = make_moons(150, noise=0.3, random_state=0)
    serial = kind("hull", random_state=0).fit(X, y)
    with parallel_config(backend=backend):
        parallel = kind("hull", random_state=0, n_jobs=2).fit(X, y)
    np.testing.assert_equal(parallel.region_members_, serial.region_members_)
    np.testing.assert_array_equal(
        parallel.decision_function(X + 0.1), serial.decision_function(X + 0.1)
    )


def test_joblibs_configuration_sets_the_workers(monkeypatch):
    counts, start = [], Parallel.__init__
    monkeypatch.setattr(
        Parallel, "__init__", lambda *a, **k: (counts.append(a[1]), start(*a, **k))[1]
    )
    with parallel_config(n_jobs=2):
        cc.SubclassClassifier("box").fit(X, y)
    assert set(counts) == {2}


@pytest.mark.usefixtures("local_shape")
def test_a_registered_name_reaches_another_process():
    X, y = np.arange(12.0)[:, None], np.arange(12) >= 6
    assert cross_val_score(cc.SubclassClassifier("local"), X, y, cv=3, n_jobs=2).min() > 0.7


@pytest.mark.usefixtures("local_shape")
def test_workers_give_the_same_comparison_and_know_a_notebooks_shape():
    entries = ["local", cc.SubclassClassifier("local"), ExtraTreesClassifier(3)]
    assert_same_but_for_times(*(compared(X[::3], y[::3], entries, n_jobs=n) for n in (1, 2)))


def test_a_cluster_shares_a_comparison_and_gets_the_data_once(cluster, monkeypatch):
    def done():
        return pd.Series(cluster.run(lambda dask_worker: dask_worker.state.executed_count))

    frame, sent, scatter, before = pd.DataFrame(X), [], cluster.scatter, done()
    monkeypatch.setattr(cluster, "scatter", lambda x, **k: sent.append(x) or scatter(x, **k))
    with parallel_config(backend="dask"):
        spread = compared(frame, y, baselines="tree")
    assert (done() > before).all()
    assert sum(isinstance(each, pd.DataFrame) for each in sent) == 1
    assert_same_but_for_times(spread, compared(frame, y, baselines="tree"))


def test_workers_follow_the_configuration_of_joblib_and_scikit_learn():
    def where(model, X, y):
        return os.getpid() * (get_config()["transform_output"] == "pandas")

    with config_context(transform_output="pandas"), parallel_config(n_jobs=2):
        places = compared(X, y, [GaussianNB()], scoring={"where": where}).fold_scores["where"]
    assert not places.isin([0, os.getpid()]).any()


def test_a_backend_that_cannot_stream_serves_too():
    with parallel_config(backend="multiprocessing"):
        spread = compared(X, y, baselines="majority", n_jobs=2)
    assert_same_but_for_times(spread, compared(X, y, baselines="majority"))
