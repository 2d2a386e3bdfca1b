"""The grower and the enumeration, against the engine's generic loops."""

import math
import types

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import convexcover as cc
from convexcover_ball import Ball

GENERIC = types.SimpleNamespace(name="generic ball", traits=Ball.traits, enclose=Ball().enclose)
EXCLUSIONS = {
    "hard": cc.Exclusion(),
    "margin": cc.Exclusion(margin=1),
    "xi": cc.Exclusion(xi=0.5),
    "xi and delta": cc.Exclusion(xi=3, delta=0.1),
    "delta": cc.Exclusion(xi=math.inf, delta=0.2),
}


@st.composite
def two_classes(draw, n_positives, dimensions):
    """Draw overlapping classes, scattered or on a lattice, with up to a few blocks of negatives."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    d, n_negatives = rng.choice(dimensions), rng.choice([0, 3, 30, 30, 300, 300])
    X = rng.normal(scale=2, size=(n_positives + n_negatives, d))
    X[:n_positives, 0] += rng.choice([0, 4])
    X = (X.round() if draw(st.booleans()) else X) + rng.choice([0, 1e4])
    return X[:n_positives], X[n_positives:]


def members(classes, shape, **options):
    return [s.members.tolist() for s in cc.subclass_cover(*classes, shape, **options)]


@pytest.mark.parametrize("rule", EXCLUSIONS)
@settings(max_examples=25)
@given(two_classes(25, [1, 2, 3, 6, 40]), st.sampled_from(["incremental", "nearest"]))
def test_grower_agrees_with_the_generic_loop(rule, classes, algorithm):
    options = {"algorithm": algorithm, "exclusion": EXCLUSIONS[rule], "random_state": 0}
    assert members(classes, Ball(), **options) == members(classes, GENERIC, **options)


@given(two_classes(25, [2, 6]), st.sampled_from(list(EXCLUSIONS.values())))
def test_grower_forgets_earlier_subclasses(classes, exclusion):
    def grow(grower, seed):
        return grower.start(seed) and grower.offer(np.delete(np.arange(25), seed), 25).tolist()

    used = Ball().grower(*classes, exclusion)
    for seed in range(25):
        assert grow(used, seed) == grow(Ball().grower(*classes, exclusion), seed)


@pytest.mark.parametrize("rule", EXCLUSIONS)
@settings(max_examples=10)
@given(two_classes(11, [1, 2, 3]))
def test_enumeration_agrees_with_the_generic_search(rule, classes):
    options = {"algorithm": "exact", "exclusion": EXCLUSIONS[rule]}
    assert sorted(members(classes, Ball(), **options)) == sorted(
        members(classes, GENERIC, **options)
    )


def test_enumeration_spans_several_words_of_bits():
    classes = np.arange(150.0)[:, np.newaxis], np.array([[59.5], [130.0]])
    expected = [list(range(60)), list(range(60, 130)), list(range(131, 150))]
    assert sorted(members(classes, Ball(), algorithm="exact")) == expected


def test_enumeration_gives_up_on_a_vast_family():
    # The ball of up to 10 corners of this simplex excludes the negative: 2 million maximal sets.
    classes = np.eye(24, 25), np.array([[*np.full(24, 1 / 24), 0.923]])
    with pytest.raises(ValueError, match="incremental"):
        members(classes, Ball(), algorithm="exact")
