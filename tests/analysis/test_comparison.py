import importlib
import json
import pickle
import sys
import time
from decimal import Decimal

import numba
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.datasets import load_iris, load_wine
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import (
    KFold,
    LeaveOneOut,
    ShuffleSplit,
    StratifiedKFold,
    cross_val_predict,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import convexcover as cc
from convexcover.analysis import statistics
from convexcover.analysis.baselines import BASELINES

X, y = load_iris(return_X_y=True)
TIMES = ["fit_seconds", "predict_seconds"]


def quick(X, y, shapes=("box",), **options):
    return cc.compare(X, y, shapes, **{"method": "paper", "progress": False} | options)


def untimed(result):
    assert result["error"].isna().all(), result["error"].dropna().tolist()
    return result.drop(columns=TIMES)


class Broken:
    name = "broken"

    def enclose(self, Z):
        raise RuntimeError("no such\nregion")


@pytest.fixture(scope="module")
def result():
    return quick(X, y, ["box", Broken()], baselines=["majority", GaussianNB()])


@pytest.fixture(scope="module")
def mixed():
    rng = np.random.default_rng(0)
    colour = rng.choice(["red", "green", "blue"], 90)
    frame = pd.DataFrame({"noise": rng.normal(0, 1e6, 90), "colour": colour})
    frame.loc[::7, "noise"] = np.nan
    frame.loc[3, "colour"], frame.loc[4, "colour"] = None, "mauve"
    return frame.set_index(rng.permutation(90)), np.where(colour == "red", "yes", "no")


def test_scores_and_tests_match_those_worked_out_from_scikit_learn():
    models = {"bayes": GaussianNB(), "raw": KNeighborsClassifier()}
    X, y = load_wine(return_X_y=True)
    names = ["f1_macro", "accuracy", "balanced_accuracy"]
    found = quick(X, y, models, scoring=names, random_state=3)
    folds = StratifiedKFold(5, shuffle=True, random_state=3)
    scores = {k: cross_validate(m, X, y, cv=folds, scoring=names) for k, m in models.items()}
    for name in names:
        assert found[name].tolist() == pytest.approx(
            [s[f"test_{name}"].mean() for s in scores.values()]
        )

    differences = scores["bayes"]["test_f1_macro"] - scores["raw"]["test_f1_macro"]
    t = stats.ttest_1samp(differences, 0).statistic * np.sqrt((1 / 5) / (1 / 5 + 1 / 4))
    assert found.loc["raw", "p_value"] == pytest.approx(2 * stats.t.sf(t, 4))
    assert found.p_values.loc["raw", "bayes"] == found.loc["raw", "p_value"]
    assert found["significantly_worse"].tolist() == [False, True]
    predicted = cross_val_predict(models["raw"], X, y, cv=folds)
    assert (found.confusion("raw").to_numpy() == pd.crosstab(y, predicted).to_numpy()).all()
    assert found.loc["raw", "recall_2"] == pytest.approx((predicted[y == 2] == 2).mean())


def test_the_default_is_the_tuned_classifier():
    found = cc.compare(X, y, "box", cv=2, max_regions=3, random_state=5, progress=False)
    model = cc.SubclassClassifierCV("box", max_regions=3, random_state=5)
    scores = cross_validate(model, X, y, cv=StratifiedKFold(2, shuffle=True, random_state=5))
    assert found.fold_scores["accuracy"].tolist() == pytest.approx(scores["test_score"])
    assert found.loc["box", "regions"] == 3
    assert isinstance(quick(X, y, method="list").refit("box"), cc.DecisionListClassifier)


def test_folds_that_agree_do_not_claim_certainty():
    wilson = stats.binomtest(30, 30).proportion_ci(method="wilson")
    assert statistics.share_interval(np.ones(5), 0.25, 30) == pytest.approx(tuple(wilson))


def test_balanced_accuracy_weighs_classes_alike_when_folds_lack_some():
    found = quick(X[40:100], y[40:100], [], baselines="majority", cv=LeaveOneOut()).iloc[0]
    assert (found["accuracy"], found["balanced_accuracy"]) == pytest.approx((5 / 6, 1 / 2))


def test_the_simplest_is_the_smallest_within_error():
    forest = ExtraTreesClassifier(20)
    found = quick(X, y, {"forest": forest}, baselines=["majority", "logistic"])
    assert found.loc[["majority", "logistic"], "stored_numbers"].tolist() == [1, 15]
    assert found.loc["forest", "stored_numbers"] > 500
    assert found.simplest == "logistic"
    assert forest.random_state is None


def test_a_failure_loses_only_its_own_row(result):
    assert result["error"].dropna().to_dict() == {"broken": "RuntimeError: no such region"}
    assert result["accuracy"].isna().tolist() == [False, True, False, False]
    assert "broken failed. RuntimeError" in repr(result)
    with pytest.raises(ValueError, match="'broken' failed: RuntimeError"):
        result.refit("broken")
    with pytest.raises(ValueError, match="No entry is called 'ball'"):
        result.confusion("ball")
    nothing = quick(X, y, [Broken()])
    assert (nothing.best, nothing.simplest) == (None, None)
    assert "no such region" in nothing._repr_html_()


def test_it_is_a_data_frame(result):
    assert isinstance(result, pd.DataFrame)
    for part in (result[1:], result[["accuracy"]], result.T, result.describe(), result.copy()):
        assert type(part) is pd.DataFrame
    assert len(pd.concat([result, result])) == 8
    twin = pickle.loads(pickle.dumps(result))
    assert repr(twin) == repr(result)
    twin["remark"] = "mine"
    assert "mine" in repr(twin)


def test_files_hold_the_figures(result, tmp_path):
    result.save(tmp_path / "out.csv")
    result.save(tmp_path / "out.json")
    table = pd.read_csv(tmp_path / "out.csv", index_col="entry")
    assert table["accuracy"].tolist() == pytest.approx(result["accuracy"].tolist(), nan_ok=True)
    saved = json.loads((tmp_path / "out.json").read_text())
    assert saved["entries"][1]["accuracy"] is None
    assert (saved["best"], len(saved["folds"])) == (result.best, 15)


def test_every_baseline_copes_with_categories_missing_cells_and_units(mixed):
    found = quick(*mixed, baselines=[*BASELINES, LogisticRegression()], cv=3)
    assert (untimed(found)["accuracy"].drop("majority") > 0.9).all()
    assert found["stored_numbers"].notna().all()


def test_polars_gives_what_pandas_gives(mixed):
    frame, labels = mixed
    given = [(frame, labels), (pl.from_pandas(frame), pl.Series(labels))]
    first, second = (untimed(quick(*data, baselines="logistic")) for data in given)
    pd.testing.assert_frame_equal(first, second)


@pytest.mark.parametrize("labels", ["aaaaaaab", "aaabbbcd", "aabb", "aabc"])
def test_classes_smaller_than_the_folds_work(labels):
    rows = X[: len(labels)]
    found = quick(rows, list(labels), baselines=BASELINES.keys(), class_weight={"b": 2})
    assert untimed(found)["balanced_accuracy"].notna().all()
    assert found.confusion("box").to_numpy().sum() == len(labels)
    assert ("fewer rows than folds" in repr(found)) == (labels != "aabb")


def test_weights_reach_baselines_whose_labels_are_digits_as_text():
    labels = np.array(["01", "02", "3+"])[y]
    options = {"baselines": ["logistic", "svm", "tree", "forest"], "cv": 2}
    found = untimed(quick(X[:, 1:2], labels, [], class_weight={"02": 1000}, **options))
    assert (found["recall_02"] > 0.85).all()


def test_groups_and_copies_stay_together():
    rng = np.random.default_rng(0)
    groups = np.arange(60).repeat(3)
    copies, labels = rng.normal(size=(60, 3))[groups], rng.integers(2, size=60)[groups]
    rows, memory = copies + rng.normal(0, 1e-3, copies.shape), [KNeighborsClassifier(1)]
    assert quick(rows, labels, memory)["accuracy"].item() > 0.9
    assert quick(rows, labels, memory, groups=groups)["accuracy"].item() < 0.7
    assert quick(copies, labels, memory)["accuracy"].item() < 0.7


def test_rows_that_repeat_by_chance_are_split():
    bits = np.random.default_rng(0).integers(2, size=(600, 5))
    assert quick(bits, bits.sum(axis=1) % 2, [KNeighborsClassifier(1)])["accuracy"].item() == 1


def test_groups_and_the_ranking_score_reach_the_tuning():
    rng, groups = np.random.default_rng(0), np.arange(40).repeat(4)
    rows = rng.normal(size=(40, 3))[groups] + rng.normal(0, 1e-3, (160, 3))
    labels = rng.choice(["ill", "well"], 40)[groups]
    options = {"method": "tuned", "baselines": "knn", "cv": 2, "scoring": "f1:ill"}
    for given, leaks in ((None, True), (groups, False)):
        found = quick(rows, labels, groups=given, **options)
        for model in (found.refit("box"), found.refit("knn")[-1]):
            assert (model.best_score_ > 0.85) == leaks
            assert model.best_score_ > 0  # which minus the Brier score is not


def test_a_baseline_is_tuned_though_an_inner_fold_lacks_a_class():
    options = {"baselines": ["logistic", "knn"], "cv": 3, "scoring": "roc_auc_ovr"}
    assert (untimed(quick(X[:103], y[:103], [], **options))["roc_auc_ovr"] > 0.9).all()


def test_an_entry_may_choose_among_shapes():
    assert untimed(quick(X, y, [cc.SubclassClassifierCV(["box", "ball"], cv=2)], cv=2)).size


def test_an_unseeded_splitter_is_asked_once():
    found = quick(X, y, ["box", "box"], cv=ShuffleSplit(3, test_size=0.8))
    assert found.confusion("box").equals(found.confusion("box (2)"))
    assert found["p_value"].tolist() == [1, 1]


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shapes": ["blob"]}, "Unknown representation"),
        ({"shapes": []}, "nothing to compare"),
        ({"baselines": ["oracle"]}, "Unknown baseline"),
        ({"scoring": "luck"}, "Unknown scoring"),
        ({"cv": 1}, "at least 2"),
        ({"cv": KFold(), "groups": np.arange(150) % 9}, "both sides"),
        ({"groups": [1, 2]}, "groups has 2"),
        ({"groups": np.zeros(150)}, "All rows are in one group"),
        ({"cv": []}, "at least one fold"),
        ({"method": "best"}, "method must be one of tuned, paper"),
        ({"scoring": [len, max]}, "need a name each"),
        ({"scoring": {"regions": "f1_macro"}}, "'regions' is taken"),
        ({"class_weight": {7: 1}}, "class_weight names 7"),
        ({"method": "list", "max_regions": 4}, "takes no max_regions"),
    ],
)
def test_bad_input_is_refused_before_any_fit(options, message):
    with pytest.raises(ValueError, match=message):
        quick(X, y, **options)


def test_times_leave_out_compiling_and_importing_but_not_work(tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text("import time\ntime.sleep(0.6)\n")
    monkeypatch.syspath_prepend(tmp_path)

    class Slow(DummyClassifier):
        def fit(self, X, y):
            importlib.import_module("slow_to_import")
            with numba.core.compiler_lock.global_compiler_lock:
                time.sleep(0.4)
            time.sleep(0.05)
            return super().fit(X, y)

    seconds = quick(X, y, [Slow()], cv=ShuffleSplit(1))["fit_seconds"].item()
    del sys.modules["slow_to_import"]
    assert 0.05 <= seconds < 0.4


def test_progress_goes_to_standard_error(capsys):
    quick(X, y, progress=True)
    assert tuple(capsys.readouterr()) == ("", "5 of 5 fits: finished 'box'\n")


@pytest.mark.parametrize("n_rare", [1, 3])
def test_no_entry_fails_to_give_probabilities_for_a_rare_class(n_rare):
    labels = np.array(["rare"] * n_rare + ["no", "yes"] * 20)
    scoring = ["neg_log_loss", "neg_brier_score", "roc_auc_ovr", "roc_auc_ovo"]
    options = {"method": "tuned", "baselines": ["logistic", "knn", "svm"], "cv": 2}
    found = quick(X[: len(labels)], labels, scoring=scoring, **options)
    assert np.isfinite(untimed(found)[scoring]).all(axis=None)


@pytest.mark.parametrize(
    "classes",
    [
        pd.interval_range(0, 3),
        pd.date_range("2020", periods=3),
        pd.date_range("2020", periods=3, tz="UTC"),
        pd.period_range("2020", periods=3, freq="M"),
        pd.to_timedelta([1, 2, 3], "D"),
        np.array([b"a", b"b", b"c"]),
        np.array([Decimal(1), Decimal(2), Decimal(5)]),
        pd.array([1, 2, 5], dtype="Int64"),
    ],
    ids=lambda classes: str(classes.dtype),
)
def test_labels_of_every_kind_score_as_numbers_do(classes, tmp_path):
    options = {"baselines": ["majority", GaussianNB()], "cv": 2, "scoring": "f1_macro"}
    found, expected = (quick(X, labels, **options) for labels in (classes[y], y))
    assert untimed(found)["f1_macro"].tolist() == expected["f1_macro"].tolist()
    for entry in ("box", "GaussianNB"):
        assert found.refit(entry).predict(X[:1])[0] == classes[0]
    bayes = found.refit("GaussianNB")
    assert bayes.classes_[bayes.predict_proba(X[-1:]).argmax()] == classes[2]
    assert "Highest" in repr(found)
    assert found.confusion("box").shape == (3, 3)
    found.save(tmp_path / "out.json")


def test_weights_reach_the_neighbours_whatever_the_labels():
    bands = pd.interval_range(0, 3)
    found = quick(X[:, 1:2], bands[y], [], baselines="knn", cv=2, class_weight={bands[1]: 1000})
    assert untimed(found)[f"recall_{bands[1]}"].item() > 0.85


@pytest.mark.parametrize("scoring", [{"mine": "f1_macro"}, make_scorer(f1_score, average="macro")])
def test_the_ranking_score_is_tuned_for_however_it_is_given(scoring):
    found = quick(X[::2], y[::2], method="tuned", cv=2, scoring=scoring)
    assert found.refit("box").best_score_ > 0.5


def test_codes_are_categories_for_shapes_and_baselines_alike():
    codes = pd.DataFrame({"code": np.arange(120) % 6})
    found = quick(codes, codes["code"] % 2, baselines="logistic", categorical="code", cv=2)
    assert found["accuracy"].tolist() == [1, 1]  # and a line through the codes gets two thirds
    assert found.refit("box").categorical == ["code"]


def test_a_generator_seeds_the_folds():
    def scores(seed):
        found = quick(X, y, [GaussianNB()], random_state=np.random.default_rng(seed))
        return found.fold_scores["accuracy"].tolist()

    assert scores(0) == scores(0) != scores(1)


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        (X[:9], range(9), "Every row has a label of its own"),
        (X[:12].repeat(5, axis=0), np.arange(60) // 5, "Each class is copies of one row"),
    ],
)
def test_a_target_that_names_the_rows_is_refused(rows, labels, message):
    with pytest.raises(ValueError, match=message):
        quick(rows, list(labels))
