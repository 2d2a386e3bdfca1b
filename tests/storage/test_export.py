"""Exports say what `predict` says.

To try PostgreSQL too, install psycopg and set CONVEXCOVER_TEST_POSTGRES to a connection string.
"""

import itertools
import os
import runpy
import sqlite3
import subprocess
import sys
from pathlib import Path

import attrs
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError

import convexcover as cc
from cli.running import command
from convexcover.model.calibration import Calibration
from convexcover_ball import BallRegion
from convexcover_box import BoxRegion
from convexcover_polytope import PolytopeRegion
from storage.exported import in_database, in_python

pytestmark = pytest.mark.filterwarnings("ignore::convexcover.exceptions.DataWarning")

KEPT = Path(__file__).parent / "model_files" / "format-2" / "varied"
POSTGRES = os.environ.get("CONVEXCOVER_TEST_POSTGRES")
DATABASES = ["sqlite", "duckdb", *["postgresql"] * bool(POSTGRES)]
in_databases = pytest.mark.parametrize("target", DATABASES)


@pytest.fixture(params=["python", *DATABASES])
def target(request):
    return request.param


@pytest.fixture
def run(target, tmp_path):
    def run(model, X, table="rows", **options):
        if target == "python":
            cc.export(model, tmp_path / "model.py")
            return in_python(tmp_path / "model.py", X)
        cc.export(model, tmp_path / "model.sql", table=table, dialect=target, **options)
        return in_database(tmp_path / "model.sql", X, target, table, POSTGRES)

    return run


def assert_agrees(found, model, X):
    assert found["prediction"].tolist() == model.predict(X).tolist()
    if hasattr(model, "predict_proba"):
        np.testing.assert_allclose(found.iloc[:, 1:], model.predict_proba(X), atol=1e-9)
    else:
        assert list(found) == ["prediction"]


def varied_rows(model, n=300):
    """Shuffle each column of the kept rows, and add noise, missing cells and unseen categories."""
    rng, rows = np.random.default_rng(0), pd.read_csv(KEPT / "rows.csv")
    X = rows.apply(lambda column: rng.choice(column, n))
    X[["a", "b"]] += rng.normal(size=(n, 2)) * rng.choice([0, 1, 100], (n, 1))
    X.loc[::7, ["colour", "shop"]] = "new"
    return pd.concat([rows, X.mask(rng.random(X.shape) < 0.1)])[model.feature_names_in_]


def with_regions(regions, labels, dimension, *, barred=(), precedence=None, **calibration):
    """Make a tuned model of these regions, among unscaled columns x0, x1 and so on."""
    labels, n_classes = np.array(labels), max(labels) + 1
    X = np.arange(2.0 * dimension).reshape(2, -1)
    fitted = cc.SubclassClassifier("box", scale=None).fit(X, [0, 1]).model_
    precedence = np.ones(len(labels)) if precedence is None else np.array(precedence, float)
    ties = attrs.evolve(
        fitted.region_set,
        representation=HandMade(),
        regions=regions,
        precedence=precedence,
        barred=np.array(barred, dtype=np.intp),
    )
    calibration = {"sharpness": 3.0, "softness": 0.1, "bias": np.zeros(n_classes)} | calibration
    model = cc.SubclassClassifierCV()
    model.model_ = attrs.evolve(
        fitted,
        classes=np.arange(n_classes),
        region_set=ties,
        labels=labels,
        members=[np.zeros(1, dtype=np.intp)] * len(labels),
        summary=NoSummary(),
        calibration=Calibration(**calibration),
    )
    return model


class HandMade:
    name = "hand-made"


class NoSummary:
    n_exposed = 0

    def check(self, *_):
        pass


def named(points):
    return pd.DataFrame(points).add_prefix("x")


def box(lower, upper):
    return BoxRegion(np.array(lower, float), np.array(upper, float))


@pytest.mark.parametrize(
    "name",
    [
        *(f"{kind}-{shape}" for kind in ("plain", "tuned", "list") for shape in ("ball", "box")),
        *(f"metric-{kind}" for kind in ("none", "weighted", "learned", "whitened")),
        "list-paper",
    ],
)
def test_a_kept_model_agrees(name, run):
    model = cc.load(KEPT / f"{name}.model")
    X = varied_rows(model)
    assert_agrees(run(model, X), model, X)


@pytest.fixture(
    scope="module", params=["polytope", "open-box", cc.Mixed(["box", "polytope"]), "ensemble"]
)
def fitted(request):
    kept = cc.load(KEPT / "metric-none.model")
    X = varied_rows(kept, 40)
    if request.param == "ensemble":
        model = cc.SubclassEnsembleClassifier(["polytope", "ball"], cv=2, random_state=0)
    else:
        model = cc.SubclassClassifier(request.param, scale="blended", random_state=0)
    X = X.assign(constant=1.0)
    return model.fit(X, kept.predict(X.drop(columns="constant"))), varied_rows(kept).assign(
        constant=5
    )


def test_the_other_shapes_agree(fitted, run):
    model, X = fitted
    assert_agrees(run(model, X), model, X)


@pytest.mark.filterwarnings("ignore:X has feature names")
class TestHandMadeRegions:
    LATTICE = named(np.mgrid[-2:9, -2:9].reshape(2, -1).T)  # whole numbers, which SQL might divide

    @pytest.mark.parametrize("barred", [(), (0,), (1, 4)])
    def test_ties_go_to_depth_and_then_to_precedence(self, barred, run):
        regions = [
            box([0, 0], [4, 4]),
            box([0, 0], [2, 6]),
            box([0, 0], [4, 4]),
            BallRegion(np.array([4.0, 2.0]), 2.0),
            box([3, 6], [6, 6]),
            BallRegion(np.array([6.0, 6.0]), 0.0),
            PolytopeRegion([[0.0, 1.0]], [0.0]),
            box([-2, 1], [8, 3]),
        ]
        model = with_regions(
            regions,
            range(8),
            2,
            barred=barred,
            precedence=[5, 1, 5, 7, 0, 6, 2, 9],
            bias=np.linspace(-1, 0, 8),
            horizon=0.5,
            correction=np.linspace(0.3, 0, 8),
        )
        assert_agrees(run(model, self.LATTICE), model, self.LATTICE)

    def test_the_winner_of_a_tie_is_the_likeliest(self, run):
        model = with_regions([box([0, 0], [1, 1])] * 2, [0, 1], 2, precedence=[1, 2])
        found = run(model, self.LATTICE)
        assert (found["probability_1"] > found["probability_0"]).all()

    def test_nothing_underflows_or_overflows(self, run):
        regions = [BallRegion(np.zeros(2), 0.0), box([1e-200, 1], [2, 2])]
        regions.append(PolytopeRegion([[1e-40, 1.0]], [-5.0]))
        model = with_regions(regions, [0, 1, 2], 2, sharpness=500.0, softness=1e-9)
        X = named([[1e-300, 0], [0, 1e-170], [0, 1], [1e100, -1e100], [1.5, 1.5]])
        assert_agrees(run(model, X), model, X)

    def test_a_plugin_may_use_the_whole_vocabulary(self, run):
        model = with_regions([Odd(1.0), Odd(4.0), Odd(6.0)], [0, 1, 0], 2)
        assert_agrees(run(model, self.LATTICE), model, self.LATTICE)

    def test_more_columns_regions_and_classes_than_a_function_takes_arguments(self, run):
        rng, n = np.random.default_rng(0), 130
        regions = [PolytopeRegion(np.eye(n)[[at]], [at / n]) for at in range(n)]
        regions[0] = box(-np.ones(n), np.ones(n))
        model, X = with_regions(regions, range(n), n), named(rng.normal(size=(20, n)))
        assert_agrees(run(model, X), model, X)

    @pytest.mark.parametrize(
        ("n_regions", "dimension", "why"), [(1700, 2, "1,600"), (900, 300, "numbers")]
    )
    def test_too_large_a_query_is_refused(self, n_regions, dimension, why, tmp_path):
        regions = [PolytopeRegion(np.ones((1, dimension)), [1.0])] * n_regions
        model = with_regions(regions, np.arange(n_regions) % 2, dimension)
        with pytest.raises(ValueError, match=f"{why}.*Export to Python"):
            cc.export(model, tmp_path / "model.sql")
        assert not any(tmp_path.iterdir())

    def test_an_inherited_formula_is_not_trusted(self, tmp_path):
        class Wider(BallRegion):
            def directed_distance(self, X):
                return super().directed_distance(X) - 1

        with pytest.raises(ValueError, match="differs from its `directed_distance`"):
            cc.export(with_regions([Wider(np.zeros(2), 1.0)] * 2, [0, 1], 2), tmp_path / "m.py")


@attrs.frozen
class Odd:
    """No convex set, but it has every operation, and probabilities that are flat inside."""

    at: float

    def formula(self, x):
        moved = (x - self.at) @ np.array([[1.0, 0.5, 0.0], [-0.5, 1.0, 2.0]])
        cube = np.max(abs(moved[1:])) + np.clip(-x[0], -1, 1) / 7 + np.array([0.1, 0.0]) @ x
        return np.where(x[1] >= 3, cube, np.sum(moved * moved).clip(max=9) - x.min()) - 2

    def directed_distance(self, X):
        return np.array([self.formula(x) for x in X])

    def outside_distance(self, X, looseness=0.0):
        return self.directed_distance(X).clip(min=0)


@pytest.mark.parametrize("kind", [cc.SubclassClassifier, cc.DecisionListClassifier])
def test_a_table_may_have_no_numbers_and_an_empty_column(kind, run):
    X = pd.DataFrame({"c": list("xxyyz"), "d": list("uvuvv"), "empty": None})
    model = kind("box").fit(X, list("ppqrr"))
    X = pd.DataFrame(itertools.product("xyzn", ["u", "v", "n", None], ["n", None]), columns=list(X))
    assert_agrees(run(model, X), model, X)


def by_category(categories):
    """Fit a class to each category, and one to the missing cells."""
    X = pd.DataFrame({"c": pd.Series([*categories, None], dtype=object)})
    return cc.SubclassClassifier("ball").fit(X, np.arange(len(X)))


def test_categories_match_by_the_one_rule(run):
    known = ["Red", "a", "A", " pad", "Été", "01", "2.5", "0.1", "True", "1000", "1e3", "", "nan"]
    known += ["Straße", "9007199254740993", "1,250"]
    spelled = [" red\t", "RED", "a ", " A", "pad", "ÉTÉ", "e\u0301te\u0301", "1", "2,5", "+2.50"]
    spelled += ["0.10000000149011612", "TRUE", "1000.0", " ", "NaN", "STRASSE", "9007199254740992"]
    spelled += ["2.5x", "1.25", "2,500", "1e999", "red\u00a0", "new", None]
    model, X = by_category(known), pd.DataFrame({"c": pd.Series(known + spelled, dtype=object)})
    assert_agrees(run(model, X), model, X)


@pytest.mark.parametrize(
    ("known", "cells"),
    [
        ([False, True], [True, False]),
        ([False, True], [1, 0, 2]),
        (["0", "1"], [True, False]),
        (["a", "1", "2", str(1 / 3)], [2.0, 1 / 3, 7.0, np.nan]),
    ],
)
def test_categories_may_be_numbers_or_booleans(known, cells, run):
    model, X = by_category(known), pd.DataFrame({"c": cells})
    assert_agrees(run(model, X), model, X)


def test_any_spelling_stays_text(run):
    odd = [
        "it's",
        'say "hi"',
        "a\\",
        "'; DROP TABLE x; --",
        '"""\nraise X\n',
        "$x {0} %s ?",
        "日本",
    ]
    odd += ["code_0", "*/ select"]
    X = pd.DataFrame({name: np.arange(len(odd)) % 2 for name in odd})
    X[odd[0]], y = [f"{text}\r\n" for text in odd], odd
    model = cc.SubclassClassifier("box").fit(X, y)
    assert run(model, X, table='step1 "a.b";')["prediction"].tolist() == odd
    assert run(model, X, table="step1")["prediction"].tolist() == odd


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([True, False], None),
        ([-1.0, 2.0], None),
        (pd.cut([1, 9], [0, 5, 10]), ["(0, 5]", "(5, 10]"]),
    ],
)
def test_labels_are_numbers_booleans_or_text(labels, expected, run):
    X = pd.DataFrame({"a": [0.0, 1.0]})
    found = run(cc.SubclassClassifier("box").fit(X, labels), X)
    assert found["prediction"].tolist() == (expected or labels)


@in_databases
def test_a_row_that_predict_refuses_gets_null(run):
    X = pd.DataFrame({"a": [0.0, 1.0], "c": ["x", "y"]})
    model = cc.SubclassClassifier("box", missing="error").fit(X, ["p", "q"])
    new = pd.DataFrame({"id": range(4), "a": [1, np.nan, np.inf, 1], "c": ["y", "y", "y", None]})
    found = run(model, new, keep="id")
    assert found.fillna("-").to_numpy().tolist() == [[0, "q"], [1, "-"], [2, "-"], [3, "-"]]


def test_sqlite_takes_no_text_for_zero_and_no_absent_column_for_text(tmp_path):
    model = cc.SubclassClassifier("box").fit(pd.DataFrame({"a": [0, 5]}), ["p", "q"])
    cc.export(model, path := tmp_path / "model.sql", schema="temp")
    found = in_database(path, pd.DataFrame({"a": ["4.5", "five", "", "0"]}), "sqlite")
    assert found["prediction"].fillna("-").tolist() == ["q", "-", "-", "p"]
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        in_database(path, pd.DataFrame({"b": [1]}), "sqlite")


def test_duckdb_takes_nan_for_missing(tmp_path):
    X = pd.DataFrame({"a": [0, 5, 5, 5], "c": [1, 2, 2, np.nan]})
    model = cc.SubclassClassifier("box", categorical=["c"]).fit(X, list("pqqr"))
    cc.export(model, tmp_path / "model.sql", dialect="duckdb")
    database = duckdb.connect()
    database.execute("""CREATE TABLE "rows" AS SELECT 'NaN'::DOUBLE AS a, 'NaN'::DOUBLE AS c""")
    assert database.execute((tmp_path / "model.sql").read_text("utf-8")).fetchall() == [("r",)]


class TestThePythonFile:
    @pytest.fixture
    def parts(self, tmp_path):
        model = cc.load(KEPT / "tuned-ball.model")
        cc.export(model, tmp_path / "model.py")
        return model, runpy.run_path(tmp_path / "model.py"), varied_rows(model, 30)

    def test_takes_every_kind_of_table(self, parts):
        model, module, X = parts
        records = [row.dropna().to_dict() for _, row in X.iterrows()]
        tables = [X.iloc[:, ::-1].assign(other=1), X.convert_dtypes(), X.to_dict("list"), records]
        tables += [X.to_numpy(), X.to_numpy().tolist(), X.to_records(index=False)]
        tables += [pl.from_pandas(X), pl.from_pandas(X).to_arrow()]
        for table in tables:
            np.testing.assert_allclose(module["predict_proba"](table), model.predict_proba(X))
        assert module["predict"](records[0]).tolist() == model.predict(X[:1]).tolist()
        assert module["predict_proba"]([]).shape == (0, 3)
        many = pd.concat([X] * (1 + module["BLOCK_ROWS"] // len(X)))
        assert (module["predict"](many) == model.predict(many)).all()

    def test_names_what_is_wrong(self, parts):
        _, module, X = parts
        for table, why in [
            (X.drop(columns="b"), "no column 'b'"),
            (X.assign(b="five"), "'b', row 0 .* not a number"),
            (X.assign(b=np.inf), "'b', row 0 .* infinite"),
            (X.to_dict("list") | {"b": [1]}, "differ in length"),
            (np.zeros(5), r"shape \(n, 5\)"),
        ]:
            with pytest.raises(ValueError, match=why):
                module["predict"](table)

    def test_the_command_writes_one_that_needs_numpy_alone(self, tmp_path):
        assert command("export", KEPT / "tuned-box.model", "-o", tmp_path / "model.py").status == 0
        script = (
            "import sys; before = set(sys.modules); import model; "
            "model.predict([[0, 0, 0, 0, 'red']]); "
            "print(*{name.split('.')[0] for name in sys.modules.keys() - before})"
        )
        loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
        others = set(loaded.split()) - sys.stdlib_module_names
        assert {name for name in others if "cython" not in name} == {"model", "numpy"}


def test_what_cannot_be_exported_says_why(tmp_path):
    ball, sql = cc.load(KEPT / "tuned-ball.model"), tmp_path / "model.sql"
    alike = cc.SubclassClassifier("box").fit(pd.DataFrame({"a": [0, 1], "A": [0, 1]}), [0, 1])
    for model, path, options, why in [
        (cc.load(KEPT / "tuned-hull.model"), sql, {}, "'hull'.*: ball, box, .*open-box, polytope"),
        (ball, tmp_path / "model.txt", {}, "end in .py or .sql"),
        (ball, sql, {"dialect": "oracle"}, "sqlite, duckdb, postgresql"),
        (ball, sql, {"table": "a\0"}, "cannot hold"),
        (alike, sql, {}, "'a' and 'A'"),
        (cc.Envelope("box"), sql, {}, "An envelope cannot be exported"),
        ("model", sql, {}, "only the classifiers"),
    ]:
        with pytest.raises(ValueError, match=why):
            cc.export(model, path, **options)
    with pytest.raises(NotFittedError):
        cc.export(cc.SubclassClassifier(), sql)
    assert not any(tmp_path.iterdir())


def test_a_file_that_holds_training_rows_says_so(tmp_path):
    model = cc.SubclassClassifier("ball").fit([[0.0], [1.0]], [0, 1])
    with pytest.warns(cc.TrainingRowsWarning):
        cc.export(model, tmp_path / "model.py")
