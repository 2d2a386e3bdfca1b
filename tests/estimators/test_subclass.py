import numpy as np
import pytest
from sklearn.datasets import load_wine, make_moons

import convexcover as cc
from verify.specimens import MeanBall

SHAPES = ["ball", "box", "ellipsoid", "hull", MeanBall()]
X, y = make_moons(300, noise=0.25, random_state=0)


def fitted(shape="ball", **options):
    return cc.SubclassClassifier(shape, random_state=0, **options).fit(X, y)


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: getattr(shape, "name", shape))
def test_the_papers_method_is_consistent_and_follows_the_nearest_region(shape):
    model, new = fitted(shape, algorithm="nearest"), X + 0.037
    assert model.score(X, y) == 1
    nearest = model.region_distances(new).argmin(axis=1)
    np.testing.assert_array_equal(model.predict(new), model.region_classes_[nearest])
    np.testing.assert_array_equal(model.predict(new), model.region_classes_[model.apply(new)])
    np.testing.assert_array_equal(model.predict(new), model.decision_function(new) > 0)


def test_unscaled_regions_are_those_of_their_rows():
    model = fitted("box", scale=None)
    for region, rows in zip(model.regions_, model.region_members_, strict=True):
        np.testing.assert_array_equal(region.lower, X[rows].min(axis=0))
    assert model.n_stored_numbers_ == 4 * model.n_regions_


def test_range_scaling_makes_units_irrelevant():
    wine, kinds = load_wine(return_X_y=True)
    units = 2.0 ** np.arange(-30, 35, 5)
    plain, converted = (
        cc.SubclassClassifier(random_state=0).fit(table[::2], kinds[::2]).predict(table[1::2])
        for table in (wine, wine * units)
    )
    np.testing.assert_array_equal(plain, converted)
    assert (plain == kinds[1::2]).mean() > 0.9


@pytest.mark.parametrize("names", [["a", "b"], ["b", "a"]])
def test_a_tie_goes_to_the_larger_region_whatever_its_label(names):
    model = cc.SubclassClassifier("box").fit([[0], [1], [3], [3.5], [4]], np.repeat(names, [2, 3]))
    assert model.predict([[2]]) == [names[1]]
    assert model.classes_[int(model.decision_function([[2]])[0] > 0)] == names[1]


@pytest.mark.parametrize("names", [["a", "b"], ["b", "a"]])
def test_a_full_tie_does_not_go_by_the_names_of_the_classes(names):
    assert cc.SubclassClassifier().fit([[0], [2]], names).predict([[1]]) == [names[0]]


def test_a_wide_raw_column_does_not_drown_a_narrow_one():
    rows = [[0, 0], [0, 0.1], [1e9, 0], [1e9, 0.1]]
    assert (
        cc.SubclassClassifier("box", scale=None).fit(rows, [0, 1, 0, 1]).score(rows, [0, 1, 0, 1])
        == 1
    )


def test_equal_class_weights_change_nothing():
    np.testing.assert_equal(
        fitted(class_weight={0: 2, 1: 2}).region_members_, fitted().region_members_
    )


def test_set_cover_keeps_every_row_with_fewer_regions():
    full, pruned = fitted(), fitted(min_gain=1)
    assert pruned.n_regions_ < full.n_regions_
    assert pruned.score(X, y) == 1
    assert fitted(min_gain=5).n_regions_ < pruned.n_regions_


def test_editing_simplifies_the_cover():
    assert fitted(edit=9).n_regions_ < fitted().n_regions_


def test_thinning_stores_fewer_numbers_in_as_many_regions():
    wine = load_wine(return_X_y=True)
    full, thin = (cc.SubclassClassifier("hull", thin=share).fit(*wine) for share in (0, 0.4))
    assert thin.n_regions_ == full.n_regions_
    assert thin.n_stored_numbers_ < 0.7 * full.n_stored_numbers_
    assert thin.score(*wine) == 1


@pytest.mark.parametrize("options", [{"max_regions": 2}, {"min_gain": 1e9}, {"margin": 50}])
def test_no_class_loses_its_last_region(options):
    assert fitted(**options).region_classes_.tolist() == [0, 1]


def test_class_weights_are_looked_up_by_label():
    labels = np.array(["01", "1"])[y]
    model = cc.SubclassClassifier(class_weight={"01": 50}, random_state=0).fit(X, labels)
    assert (model.predict(X) == "01").mean() > 0.55


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_regions": 1}, "each of the 2 classes needs a region"),
        ({"scale": "unit"}, "scale must be"),
        ({"edit": -1}, "edit"),
        ({"thin": 2}, "thin"),
        ({"min_gain": np.nan}, "min_gain"),
        ({"class_weight": {5: 2}}, "class_weight names 5"),
        ({"class_weight": {0: 0}}, "must be positive"),
        ({"shape": "sphere"}, "known ones are: ball, box"),
    ],
)
def test_bad_settings_name_their_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(**options)
