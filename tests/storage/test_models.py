import dataclasses
import datetime
import decimal
import functools
from pathlib import Path

import attrs
import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold

import convexcover as cc
from convexcover import registry
from convexcover.storage.models import records
from convexcover.storage.models.archive import unpack
from convexcover_box import Box
from verify.specimens import MeanBall

KINDS = [cc.SubclassClassifier, cc.SubclassClassifierCV, cc.DecisionListClassifier]
KEPT = Path(__file__).parent / "model_files"
X, y = cc.read_table(KEPT / "format-1" / "rows.csv")


@dataclasses.dataclass(frozen=True)
class Padded:
    padding: float = 0.0
    name = "padded"

    def enclose(self, Z):
        ball = MeanBall().enclose(Z)
        return dataclasses.replace(ball, radius=ball.radius + self.padding)


class Secretive:
    """Its option is no field, so a file cannot hold it."""

    name = "secretive"

    def __init__(self, padding=0.0):
        self.enclose = Padded(padding).enclose


@pytest.fixture
def new_process(monkeypatch):
    """Return a function that forgets what was registered."""
    fresh = functools.cache(registry.default_registry.__wrapped__)
    monkeypatch.setattr(registry, "default_registry", fresh)
    return fresh.cache_clear


@pytest.fixture
def path(tmp_path):
    return tmp_path / "fitted.model"


def reloaded(model, path):
    cc.save(model, path)
    return cc.load(path)


def assert_same(model, loaded, rows=X):
    assert type(loaded) is type(model)
    methods = ["predict", "decision_function", "apply", "region_distances", "predict_proba"]
    for method in filter(functools.partial(hasattr, model), methods):
        expected = getattr(model, method)(rows)
        np.testing.assert_array_equal(getattr(loaded, method)(rows), expected, strict=True)
    pd.testing.assert_frame_equal(loaded.explain(rows), model.explain(rows), check_exact=True)
    assert str(loaded.describe()) == str(model.describe())


@pytest.mark.parametrize("shape", ["ball", "box", "ellipsoid", "hull"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_model_is_the_saved_one(kind, shape, path):
    model = kind(shape, random_state=0).fit(X[:42], y[:42])
    loaded = reloaded(model, path)
    assert_same(model, loaded)
    assert loaded.get_params() == model.get_params()
    assert vars(loaded).keys() == vars(model).keys() - {"memory_"}  # which is the training rows
    cc.save(loaded, again := path.with_name("again"))
    assert again.read_bytes() == path.read_bytes()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        (X[["a", "b"]].to_numpy(), y),
        (X[["colour"]], y),
        (X.assign(a=1.0, b=np.nan), y),
        (X[:1], y[:1]),
        (X[["a"]] * 1e9 + 1e15, y),
    ],
    ids=["array", "categories", "constant", "one row", "far"],
)
def test_odd_tables_survive(kind, rows, labels, path):
    model = kind("box", random_state=0).fit(rows, labels)
    assert_same(model, reloaded(model, path), rows)


def test_the_same_fit_gives_the_same_bytes(tmp_path):
    for name in "ab":
        cc.save(cc.SubclassClassifierCV("box", random_state=0).fit(X, y), tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize(
    "classes",
    [
        np.array([-1, 1], dtype=np.int8),
        np.array([2**63 + 1, 0], dtype=np.uint64),
        np.array([0.0, 2.0], dtype=np.float32),
        np.array([True, False]),
        np.array(["=é", ""]),
        np.array(["a", "é"], dtype="T"),
        np.array([b"a", b"\xff"]),
        np.array(["01", "\x1b\0"], dtype=object),
        np.array([np.str_("a"), np.str_("b")], dtype=object),
        np.array([10**30, 1], dtype=object),
        np.array(["2020-01-01", "2021-01-01"], dtype="datetime64[D]"),
        np.array([datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)]),
        np.array([datetime.time(1), datetime.time(2)]),
        np.array([decimal.Decimal("0.10"), decimal.Decimal(2)]),
        pd.date_range("2020", periods=2, tz="Europe/Paris").to_numpy(),
        pd.period_range("2020", periods=2, freq="Q").to_numpy(),
        pd.IntervalIndex.from_breaks([0, 0.5, np.inf]).to_numpy(),
    ],
    ids=lambda classes: f"{classes.dtype}-{type(classes[0]).__name__}",
)
def test_labels_keep_their_type(classes, path):
    model = cc.SubclassClassifier("box").fit(X, classes[np.arange(len(X)) % 3 // 2])
    loaded = reloaded(model, path)
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X), strict=True)
    assert list(map(str, loaded.classes_)) == list(map(str, model.classes_))
    assert list(map(type, loaded.classes_)) == list(map(type, model.classes_))


def test_odd_parameters_survive(path):
    model = cc.SubclassClassifier(
        Box(),
        xi=np.inf,
        delta=np.float32(0.25),
        max_regions=np.int64(9),
        class_weight={0: 2, np.int64(1): 0.5},
        categorical=pd.Index(["colour"]),
        random_state=0,
    ).fit(X, (y == "low").astype(int))
    loaded = reloaded(model, path)
    assert loaded.get_params() == model.get_params() | {"categorical": ["colour"]}
    assert_same(model, clone(loaded).fit(X, (y == "low").astype(int)))


def test_a_parameter_that_is_code_becomes_a_note(path):
    model = cc.SubclassClassifierCV(
        ["box", Padded()],
        cv=StratifiedKFold(2),
        scoring=lambda estimator, X, y: 0.0,
        random_state=np.random.default_rng(0),
    )
    candidates = model.representation
    model.set_params(representation="box").fit(X, y).set_params(representation=candidates)
    loaded = reloaded(model, path)
    assert_same(model, loaded)
    assert loaded.cv == "<StratifiedKFold, not saved>"
    assert loaded.representation == ["box", "padded"]
    with pytest.raises(ValueError, match="not saved"):
        loaded.set_params(representation="box", random_state=0).fit(X, y)


@pytest.mark.parametrize("kind", KINDS)
def test_a_plain_shape_is_enclosed_again_with_its_options(kind, path, new_process):
    cc.register(Padded())
    model = kind(Padded(0.01), random_state=0).fit(X[:24], y[:24])
    loaded = reloaded(model, path)
    assert_same(model, loaded)
    assert loaded.representation_ == Padded(0.01)


def test_an_unregistered_shape_is_named_on_saving_and_on_loading(path, new_process):
    model = cc.SubclassClassifier(Padded()).fit(X, y)
    with pytest.warns(UserWarning, match=r"cc.register\(Padded\(\)\)"):
        cc.save(model, path)
    with pytest.raises(ValueError, match="'padded', which is not installed"):
        cc.load(path)
    cc.register(Padded())
    assert_same(model, cc.load(path))


def test_a_shape_that_changed_is_refused(path, new_process):
    cc.register(Secretive())
    cc.save(cc.SubclassClassifier("secretive").fit(X, y), path)
    new_process()
    cc.register(Secretive(0.01))
    with pytest.raises(ValueError, match="rebuilds other regions"):
        cc.load(path)


class Impostor(Box):
    pass


class Custom(cc.SubclassClassifier):
    pass


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: cc.SubclassClassifier(Secretive(0.01)).fit(X, y), "rebuilds other regions"),
        (lambda: cc.SubclassClassifier(Impostor()).fit(X, y), "a name of its own"),
        (lambda: Custom("box").fit(X, y), "not a Custom"),
        (cc.SubclassClassifier, "not fitted"),
    ],
)
def test_what_could_not_be_loaded_is_not_saved(make, cause, path, new_process):
    cc.register(Secretive())
    path.write_text("earlier")
    with pytest.raises(ValueError, match=cause):
        cc.save(make(), path)
    assert path.read_text() == "earlier"


def test_an_ensemble_survives(path):
    model = cc.SubclassEnsembleClassifier(["box", "ball"], random_state=0).fit(X, y)
    loaded = reloaded(model, path)
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert str(loaded.describe()) == str(model.describe())
    assert loaded.get_params() == model.get_params()


def test_the_best_estimator_survives(path):
    model = cc.SubclassClassifierCV("box", random_state=0).fit(X, y)
    assert_same(model.best_estimator_, clone(reloaded(model, path).best_estimator_).fit(X, y))


def test_saving_says_how_many_training_rows_the_file_holds(path):
    model = cc.SubclassClassifier("hull", random_state=0).fit(X, y)
    vertices = np.unique(np.vstack([region.vertices for region in model.regions_]), axis=0)
    with pytest.warns(cc.TrainingRowsWarning, match=f"holds {len(vertices)} training rows"):
        cc.save(model, path)


def test_a_field_can_be_renamed_under_its_key():
    renamed = attrs.make_class("Renamed", {"stretch": attrs.field(type=int)})
    record = records.Record(renamed, "weights", renamed={"weights": "stretch"})
    assert record.write(renamed(2)) == {"weights": 2}
    assert record.read({"weights": 2}) == renamed(2)


def test_the_format_has_a_key_for_every_field():
    left = [value for value in vars(records).values() if isinstance(value, records.Record)]
    for record in left:
        left += record.parts.values()
        assert set(record.fields.values()) == set(attrs.fields_dict(record.kind))


@pytest.mark.filterwarnings("error::convexcover.exceptions.TrainingRowsWarning")
@pytest.mark.parametrize("seed", range(3))
def test_a_default_file_holds_no_row_and_no_mean_of_a_few(seed, path):
    rng = np.random.default_rng(seed)
    labels = np.repeat(range(5), [60, 40, 3, 2, 1])
    rows = rng.normal(size=(len(labels), 4)) + 6 * rng.normal(size=(5, 4))[labels]
    model = cc.SubclassClassifierCV(random_state=seed).fit(rows, labels)
    cc.save(model, path)
    with path.open("rb") as file:
        content = unpack(file)[2]
    # Arrays of other types lie between, so the numbers may start at any byte.
    views = (np.frombuffer(content[at:][: (len(content) - at) // 8 * 8]) for at in range(8))
    runs = np.vstack([sliding_window_view(numbers, 4) for numbers in views])
    runs = runs[(np.abs(runs) < 1e6).all(axis=1)]
    for points in (rows, model.embed(rows)):
        means = [points[labels == label].mean(axis=0) for label in (2, 3, 4)]
        assert cdist(np.vstack([points, *means]), runs).min() > 1e-6
    assert cdist(model.regions_[0].normals, runs).min() == 0  # so the search does find things
