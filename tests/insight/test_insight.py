"""`explain` and `describe`, checked against what the model does."""

import pickle
import re

import attrs
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError

import convexcover as cc
from convexcover.features.embedding import Embedding
from convexcover.features.metric import Metric
from convexcover.insight.figures import figure
from convexcover.model.short_rules import needed_bounds
from convexcover.wording import aligned, printable
from verify.specimens import MeanBall

SHAPES = ["ball", "box", "ellipsoid", "hull"]


def loans(n=120, seed=0):
    """Income and purpose decide. The other columns are noise, and some cells are empty."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "purpose": rng.choice(["car", "home", "study", "trip"], n),
            "income": rng.uniform(10_000, 90_000, n),
            "stamp": 1.7e9 + rng.integers(0, 500, n),
            "town": rng.choice(["north", "south", None], n),
            "flat": 3.0,
        },
        index=[f"row {at}" for at in range(n)],
    )
    return X, np.where((X["income"] > 45_000) & X["purpose"].isin(["car", "home"]), "yes", "no")


def fitted(shape, X, y, **options):
    return cc.SubclassClassifier(shape, algorithm="nearest", random_state=0, **options).fit(X, y)


@pytest.fixture
def learn_with(monkeypatch):
    """Make the classifiers use an embedding with these parts."""

    def replace(**parts):
        learn = Embedding.learn
        monkeypatch.setattr(Embedding, "learn", lambda *args: attrs.evolve(learn(*args), **parts))

    return replace


def meets(X, condition):
    """Read one printed bound or set as a person would."""
    if found := re.fullmatch(r"(\w+) (not )?in \{(.*)\}", condition):
        return X[found[1]].fillna("(missing)").isin(found[3].split(", ")) ^ bool(found[2])
    if (found := re.fullmatch(r"(\w+) ([=≠]) (.*)", condition)) and X[found[1]].dtype.kind == "O":
        return (X[found[1]].fillna("(missing)") == found[3]) ^ (found[2] == "≠")
    return X.eval(condition.replace("≤", "<=").replace("≥", ">=").replace(" = ", " == "))


def selected(X, conditions):
    return np.all([np.ones(len(X)), *(meets(X, c) for c in conditions if c != "any row")], axis=0)


def evaluate(X, expression):
    """Work out a printed linear expression."""
    code = re.sub(r"\[(\w+) = (.*?)\]", r"(X['\1'].fillna('(missing)') == '\2')", expression)
    return eval(code.replace("·", "*").replace("−", "-"), {"X": X, **X})


@pytest.mark.parametrize("shape", [*SHAPES, MeanBall()], ids=str)
@pytest.mark.parametrize("kind", ["cover", "nearest", "default"])
def test_explain_agrees_with_the_model(shape, kind):
    (X, y), new = loans(60), loans(40, seed=1)[0]
    if kind == "cover":
        model = fitted(shape, X, y)
    else:
        model = cc.DecisionListClassifier(shape, uncovered=kind, random_state=0).fit(X, y)
    why, distances = model.explain(new), model.region_distances(new)
    assert why.index.equals(new.index)
    assert (why["prediction"] == model.predict(new)).all()
    assert (why["region"] == model.apply(new)).all()
    assert np.allclose(why["distance"], distances.min(axis=1))
    assert (why["runner_up"] != why["prediction"]).all()
    assert ((why["distance_from"] == "") == why["inside"]).all()

    described = pickle.loads(pickle.dumps(model)).describe()
    assert str(described) == str(model.describe())
    assert described.regions["members"].tolist() == list(map(len, model.region_members_))
    assert described.classes["rows"].to_dict() == pd.Series(y).value_counts().to_dict()


@pytest.mark.parametrize("shape", [*SHAPES, MeanBall()], ids=str)
def test_distance_is_shared_by_squared_offsets(shape):
    X = pd.DataFrame({"a": [0.0, 100], "b": [0.0, 100], "c": [0.0, 100]})
    why = fitted(shape, X, [0, 1], scale=None).explain(pd.DataFrame({"a": [3], "b": [-4], "c": 0}))
    assert why.loc[0, ["distance", "distance_from"]].tolist() == [pytest.approx(5), "b 64%, a 36%"]


def test_a_mixing_metric_blames_the_column_that_moved(learn_with):
    learn_with(metric=Metric(np.array([1, 2]), np.array([[1.0, 2.0], [-1.0, 0.5]])))
    model = fitted("ball", np.array([[0.0, 0, 0], [9, 9, 9]]), [0, 1], scale=None)
    assert model.explain([[5.0, 0, 1]])["distance_from"].tolist() == ["x2 100%"]


def test_a_list_blames_the_category_outside_its_set():
    X = pd.DataFrame({"a": list("ppqq") * 5, "b": list("rrss") * 5, "c": list("ttuu") * 5})
    model = cc.DecisionListClassifier(random_state=0).fit(X, [0, 0, 1, 1] * 5)
    why = model.explain(pd.DataFrame({"a": ["p"], "b": ["r"], "c": ["u"]}))
    assert why.loc[0, ["prediction", "distance_from"]].tolist() == [0, "c 100%"]


def test_ties_missing_cells_and_novelties_are_named():
    X = pd.DataFrame({"kind": ["a", "a"], "size": [0.0, 2.0]})
    new = pd.DataFrame({"kind": ["a", None, "new"], "size": [0.5, np.nan, 3.0]})
    why = fitted("box", X, [0, 1]).explain(new)
    assert why["tied"].tolist() == [False, True, False]
    assert why["filled"].tolist() == ["", "kind, size", ""]
    assert why["unseen"].tolist() == ["", "", "kind, size"]


def test_one_class_has_no_runner_up():
    with pytest.warns(cc.DataWarning, match="cc.Envelope"):
        model = fitted("ball", [[0.0], [1.0]], ["only", "only"])
    why = model.explain([[4.0]])
    assert why[["runner_up", "runner_up_distance"]].isna().all(axis=None)
    assert not why["tied"].any()
    assert "1 class," in str(model.describe())


@pytest.mark.parametrize("shape", ["ball", "hull"])
def test_lying_outside_every_region_is_not_unusual_in_many_dimensions(shape):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 40)), np.arange(400) % 2
    X[:, :5] += 2 * y[:, None]
    model = fitted(shape, X[:200], y[:200])
    assert (model.explain(X[200:])["unusual"] > 0.95).mean() < 0.12
    assert (model.explain(2 * X[200:])["unusual"] > 0.95).mean() > 0.95


@pytest.mark.parametrize("options", [{"thin": 0.7}, {"max_regions": 3}])
def test_rows_that_a_small_model_leaves_outside_are_not_unusual(options):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1200, 2)), np.arange(1200) % 2
    X[:, 0] += (12 if "thin" in options else 1) * y
    model = fitted("hull", X[:800], y[:800], **options)
    why = model.explain(X[800:])
    assert (~why["inside"]).mean() > 0.3
    assert (why["unusual"] > 0.95).mean() < 0.15


def test_a_hole_in_the_data_is_unusual():
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    model = fitted("box", ring, np.arange(200) // 25 % 2)
    assert model.explain([[0.0, 0.0]])["unusual"].item() > 0.999


@pytest.mark.parametrize("scale", ["range", "standard", "blended", None])
@pytest.mark.parametrize("learned", [False, True])
def test_a_box_reads_as_the_rule_that_it_is(scale, learned, learn_with):
    X, y = loans()
    if learned:
        books = (np.array([[0.1], [0.3], [0.7], [0.9], [0.5], [0.5]]), np.eye(4)[:, [0, 1, 3]])
        learn_with(codebooks=books, metric=Metric(np.array([0, 3, 4]), np.array([2, 0.5, 1])))
    model = fitted("box", X, y, scale=scale)
    inside = model.region_distances(X) <= model.atlas_.slack
    full, short = model.describe(all_bounds=True), model.describe()
    for region, label in enumerate(model.region_classes_):
        assert (selected(X, full.conditions(region)) == inside[:, region]).all()
        chosen = selected(X, short.conditions(region))
        assert chosen[inside[:, region]].all()
        assert (y[chosen] == label).all()
        assert short.regions["support"][region] == chosen.sum()


def test_only_the_bounds_that_matter_are_printed():
    X, y = load_iris(return_X_y=True, as_frame=True)
    described = fitted("box", X, y).describe()
    assert described.conditions(0) == ["petal length (cm) ≤ 1.9"]
    assert "≤ 1.9\n      (and bounds on 3 more columns)" in str(described)
    assert set(described.features.index[:2]) == {"petal length (cm)", "petal width (cm)"}
    assert "purpose in {car, home}" in str(fitted("box", *loans()).describe())


def test_fewer_bounds_admit_no_more_of_any_rival():
    rng = np.random.default_rng(0)
    points = np.indices((6, 6, 6)).reshape(3, -1).T[:, None] * [[-1], [1]]
    for _ in range(200):
        own, *rivals = boxes = np.sort(rng.integers(0, 6, (5, 2, 3)), axis=1) * [[-1], [1]]
        loose = np.where(needed_bounds(own, boxes[1:]), own, np.inf)
        for rival in rivals:
            within = points[(points <= rival).all(axis=(1, 2))]
            assert ((within <= loose).all(axis=(1, 2)) == (within <= own).all(axis=(1, 2))).all()


def test_a_printed_list_classifies_as_the_model_does():
    X, y = loans()
    model = cc.DecisionListClassifier("box", uncovered="default").fit(X, y)
    described = model.describe(None)
    covers = [selected(X, described.conditions(rule)) for rule in range(model.n_regions_)]
    assert (np.argmax(covers, axis=0) == model.apply(X)).all()
    assert re.findall(r"Rule (\d+)", str(described)) == list(map(str, range(model.n_regions_)))
    assert "no by default" in str(model.describe(1))


@pytest.mark.parametrize("mixes", [False, True])
def test_equations_hold_in_the_users_units(mixes, learn_with):
    (X, y), rng = loans(), np.random.default_rng(0)
    if mixes:
        learn_with(metric=Metric(np.array([0, 1, 3, 4, 9]), rng.normal(size=(5, 3))))
    model = fitted("ball", X, y)
    points, words = model.embed(X), model.describe().words
    coefficients = rng.normal(size=points.shape[1])
    values = evaluate(X, words.linear(coefficients, 0.7))
    assert np.allclose(values, points @ coefficients + 0.7, atol=5e-3)


def test_points_are_named_in_the_users_units():
    X, y = loans()
    X.loc["row 0"] = ["trip", 12_500.0, 1_700_000_042.0, None, 3.0]
    model = fitted("ball", X, y, scale="blended")
    assert model.describe().words.point(model.embed(X)[0]) == (
        "(purpose = trip, income = 12500, stamp = 1700000042, town = (missing), flat = 3)"
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_hull_has_its_extent_in_the_columns_though_they_are_mixed(seed, learn_with):
    X, y = loans(seed=seed)
    X["income"] = X["income"].round(-2)
    mixing = np.eye(10) + np.random.default_rng(seed).normal(size=(10, 10)) / 4
    learn_with(metric=Metric(np.arange(10), mixing))
    model = fitted("hull", X, y, scale="blended")
    described = model.describe()
    for region, members in enumerate(model.region_members_):
        corners = model.embedding_.features(model.embedding_.schema.read(X.iloc[members]))
        extent = described.words.feature_bounds(np.array([corners.min(0), corners.max(0)]))
        assert set(described.conditions(region)[1:]) == set(extent)


@pytest.mark.parametrize("shape", ["box", "hull"])
def test_a_tuned_model_explains_itself(shape):
    X, y = loans()
    model = cc.SubclassClassifierCV(shape, random_state=0).fit(X, y)
    assert (model.explain(X)["prediction"] == model.predict(X)).all()
    assert ("thinned" in str(model.describe())) == (model.best_params_["thin"] > 0)
    assert set(model.describe().features.index[:2]) == {"income", "purpose"}


def test_terms_that_are_not_the_users_are_explained(learn_with):
    X, y = load_iris(return_X_y=True)
    learn_with(metric=Metric(np.arange(4), np.random.default_rng(0).normal(size=(4, 3))))
    text = str(fitted("hull", X, y, scale="blended").describe())
    assert re.search(r"≤ axis 1 ≤.*axis 1 = .*scaled\(x0\).*scaled\(column\)", text, re.DOTALL)
    assert "scaled units" in text


@pytest.mark.parametrize(
    ("value", "span", "text"),
    [(0.1 + 0.2, 1, "0.3"), (1e-17, 1, "0"), (1.23456e-7, 1e-6, "1.2346e-07"), (-5, 0, "-5")],
)
def test_figures_lose_their_noise(value, span, text):
    assert figure(value, span) == text


def test_hardness_and_overlaps():
    X = np.array([[0.0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [5, 5], [9, 9]])
    model = cc.SubclassClassifier("box", algorithm="exact", scale=None).fit(X, list("aaaabba"))
    described = model.describe()
    assert described.classes.loc["a"].tolist() == pytest.approx([5, 3, 1 / 3, 0.6, 3, 1])
    assert described.coverage["a"].tolist() == pytest.approx([0, 0.6, 0.8, 1])
    assert described.coverage["b"].tolist() == [0, 1, 1, 1]
    assert described.overlaps[["class", "shared"]].to_numpy().tolist() == [["a", 1]]
    assert described.regions["volume"].max() == 16
    assert "scaled" not in str(described)


def test_a_long_model_says_how_much_is_left_out():
    model = fitted("ball", np.arange(40.0)[:, None], np.arange(40) % 2)
    text = str(model.describe(5))
    assert text.count("Region ") == 5
    assert "35 more" in text


def test_users_text_stays_text():
    X = pd.DataFrame({"<script>": [0.0, 1, 2, 3], "a\x1b[31m": ["<b>", "<b>", "$x$", "$x$"]})
    described = fitted("ball", X, ["<i>", "<i>", "[bold]", "[bold]"]).describe()
    html, text = described._repr_html_(), str(described)
    assert "&lt;script&gt;" in html
    assert not re.search("<script>|<i>|= <b>", html)
    assert "[bold]" in text
    assert "\x1b" not in text


def test_the_summary_is_small():
    X = np.random.default_rng(0).normal(size=(30_000, 3))
    model = fitted("box", X, X[:, 0] > 0)
    assert len(pickle.dumps(model.summary_)) < 12_000


def test_a_description_outlives_the_next_fit():
    model = fitted("box", *loans())
    described, before = model.describe(), str(model.describe())
    model.fit(*load_iris(return_X_y=True))
    assert str(described) == before


def test_bad_calls_are_refused():
    with pytest.raises(NotFittedError):
        cc.SubclassClassifier().describe()
    with pytest.raises(NotFittedError):
        cc.SubclassClassifier().explain([[0.0]])
    with pytest.raises(ValueError, match="max_regions"):
        fitted("box", *loans()).describe(0)


@pytest.mark.parametrize("name", ["a\xa0b", "長\u3000い", "می\u200cرود", "<b>$x$"])
def test_ordinary_names_are_printed_as_they_are(name):
    assert printable(name) == name


def test_a_notebook_gets_no_control_codes():
    X, y = load_iris(return_X_y=True)
    names = np.array(["\x1b[2J", "a\u202eb", "c\x07", "d\x9b"])
    markup = fitted("box", pd.DataFrame(X, columns=names), names[y]).describe()._repr_html_()
    assert markup.replace("\n", "").isprintable()
    assert all(ascii(str(name))[1:-1] in markup for name in names[:3])


def test_wide_characters_line_up():
    assert aligned([["class", "犬"], ["長い", 1], ["a", 100]]) == [
        "class   犬",
        "長い     1",
        "a      100",
    ]


def test_what_is_cut_short_is_counted_and_can_be_printed_in_full():
    model = fitted("box", np.eye(32), np.arange(32))
    notes = re.findall(r"… and (\d+ more \w+)\.", str(model.describe()))
    assert notes == ["2 more classes", "20 more regions", "22 more columns"]
    assert "…" not in str(model.describe(max_regions=None))


def test_a_long_rule_shows_a_few_lines_and_breaks_only_between_terms():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 14))).add_prefix("long name ")
    described = fitted("ellipsoid", X, np.arange(60) % 2, max_regions=2).describe()
    rule = str(described).partition("Region 0")[2].partition("→")[0].splitlines()[1:-1]
    n_shown = sum(not line.startswith(" " * 8) for line in rule[:-1])
    assert len(rule) < 12
    assert rule[-1].strip() == f"… and {len(described.conditions(0)) - n_shown} more lines."
    assert all(re.match(r" {6}\S| {8}([+−] |long name)", line) for line in rule)


@pytest.mark.parametrize(("barred", "text"), [("a", "c ≠ a"), ("ab", "c not in {a, b}")])
def test_a_few_barred_categories_are_named_in_place_of_the_rest(barred, text):
    X = pd.DataFrame({"c": list("abcdefgh")})
    rules = fitted("box", X, X["c"].isin(list(barred))).describe().regions["rule"]
    assert rules[0] == text


@pytest.mark.parametrize("thin", [0, 0.5])
def test_a_thinned_model_says_so(thin):
    model = fitted("hull", *load_iris(return_X_y=True), thin=thin)
    assert ("thinned" in str(model.describe())) == (thin > 0)


def test_rules_say_whether_they_take_missing_cells_that_lie_apart():
    X = pd.DataFrame({"dose": [1, 2, 3, 7, 8, *[np.nan] * 20] * 4, "box": [1, np.nan] * 50})
    y = np.where(X["dose"] < 5, "low", "high or none")
    rules = cc.SubclassClassifier("box").fit(X[["dose"]], y).describe().regions["rule"]
    assert set(rules) == {"dose ≤ 3", "dose ≥ 7, or (missing)"}
    rules = cc.SubclassClassifier("box").fit(X[["box"]], X["box"].isna()).describe().regions["rule"]
    assert set(rules) == {"box = (missing)", "box ≠ (missing)"}


def test_rules_say_whether_they_take_missing_cells_that_become_the_median():
    X, y = pd.DataFrame({"dose": [1, 2, 3, np.nan, 7, 8]}), list("aaaabb")
    description = cc.SubclassClassifier("box").fit(X, y).describe()
    rules = description.regions.set_index("rule")["support"]
    assert rules.to_dict() == {"dose ≤ 3, or (missing)": 4, "dose ≥ 7": 2}
    assert "a missing cell counts as dose = 3." in str(description)


@pytest.mark.parametrize("region", [-1, 2])
def test_conditions_refuses_a_region_that_does_not_exist(region):
    description = fitted("box", [[0], [1]], [0, 1]).describe()
    with pytest.raises(ValueError, match=f"region == {region}, must be"):
        description.conditions(region)


def test_a_long_inequality_keeps_its_constant_and_its_end():
    X = np.random.default_rng(0).normal(size=(40, 40))
    described = fitted("polytope", X, X[:, 0] > 0).describe()
    assert f"+ … {' '.join(described.conditions(0)[0].split()[-4:])}" in " ".join(
        str(described).split()
    )


def test_importance_counts_every_rival_and_not_only_the_nearest():
    """The large classes differ in `a` alone. Each is nearest, in `b`, to a tiny class."""
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    large = np.tile(corners, (10, 1)) + np.random.default_rng(0).uniform(0, 0.1, (40, 2))
    X = pd.DataFrame(
        np.vstack([large, np.add(large, (9, 0)), [[0.5, 2], [9.5, 2]]]), columns=["a", "b"]
    )
    model = cc.SubclassClassifier("box", scale=None).fit(X, np.repeat([0, 1, 2, 3], [40, 40, 1, 1]))
    assert model.describe().features["importance"]["a"] > 0.9
