import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config

import convexcover as cc
from convexcover.engine.antichain import antichain
from verify.specimens import MeanBall


def members_of(cover):
    return [subclass.members.tolist() for subclass in cover]


def overlapping(n, d=2, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)), rng.normal(2.5, size=(n, d))


def by_the_book(positives, negatives, seeds, candidates_of, patience):
    """Algorithm 2 with boxes, written out without the engine."""
    family = []
    for seed in seeds:
        if any(seed in members for members in family):
            continue
        members, refusals = {seed}, 0
        for candidate in candidates_of(seed):
            if candidate != seed and refusals < patience:
                Z = positives[[*members, candidate]]
                refused = ((Z.min(0) <= negatives) & (negatives <= Z.max(0))).all(axis=1).any()
                members |= set() if refused else {candidate}
                refusals = refusals + 1 if refused else 0
        family.append(members)
    return [sorted(each) for each in family if not any(each < other for other in family)]


def test_incremental_is_algorithm_2_to_the_letter():
    positives, negatives = overlapping(150)
    rng = np.random.default_rng(3)
    seeds, order = rng.permutation(150).tolist(), rng.permutation(150).tolist()
    expected = by_the_book(positives, negatives, seeds, lambda seed: order, math.inf)
    assert members_of(cc.subclass_cover(positives, negatives, "box", random_state=3)) == expected


@pytest.mark.parametrize("patience", [1, 3, 8, 70])
def test_nearest_counts_refusals_across_batches(patience):
    positives, negatives = overlapping(400)

    def nearest_first(seed):
        return np.linalg.norm(positives - positives[seed], axis=1).argsort().tolist()

    seeds = np.random.default_rng(3).permutation(400).tolist()
    cover = cc.subclass_cover(
        positives, negatives, "box", algorithm="nearest", patience=patience, random_state=3
    )
    assert members_of(cover) == by_the_book(positives, negatives, seeds, nearest_first, patience)


@pytest.mark.parametrize("backend", ["threading", "loky"])
@pytest.mark.parametrize("shape", ["hull", MeanBall()], ids=["hull", "mean-ball"])
def test_the_cover_does_not_depend_on_the_workers(backend, shape):
    problem = (*overlapping(80), shape)
    serial = cc.subclass_cover(*problem, algorithm="nearest", random_state=0)
    with parallel_config(backend=backend):
        parallel = cc.subclass_cover(*problem, algorithm="nearest", random_state=0, n_jobs=2)
    assert len(serial) > 2
    assert members_of(parallel) == members_of(serial)


@pytest.mark.parametrize("algorithm", ["exact", "incremental", "nearest"])
def test_a_positive_on_a_negative_is_listed_as_uncovered(algorithm):
    cover = cc.subclass_cover([[0], [1], [5]], [[5]], "ball", algorithm=algorithm)
    assert (members_of(cover), cover.uncovered.tolist()) == ([[0, 1]], [2])


def test_without_negatives_one_region_holds_everything():
    assert members_of(cc.subclass_cover([[0, 1], [2, 3], [9, 9]], [], "hull")) == [[0, 1, 2]]


@pytest.mark.parametrize(
    ("exclusion", "n_regions"),
    [
        (cc.Exclusion(), 2),
        (cc.Exclusion(xi=0.49), 2),
        (cc.Exclusion(xi=0.5), 1),
        (cc.Exclusion(xi=math.inf, delta=0.5), 2),
        (cc.Exclusion(xi=math.inf, delta=0.51), 1),
    ],
)
def test_relaxed_rules_at_their_thresholds(exclusion, n_regions):
    # One negative of two lies halfway between the centre of the pair and its boundary.
    assert len(cc.subclass_cover([[0], [4]], [[1], [9]], exclusion=exclusion)) == n_regions


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"delta": 0.1}, "delta has no effect"),
        ({"margin": 1, "xi": 1}, "set only one"),
        ({"margin": -1}, "margin must be"),
        ({"xi": math.nan}, "xi must be"),
        ({"xi": 1, "delta": 2}, "delta must be"),
    ],
)
def test_senseless_exclusions_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        cc.Exclusion(**options)


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (([[0, math.nan]], [[1, 1]]), {}, "positives holds nan in row 0, column 1"),
        (([[0, 0]], [[1, 1], [math.inf, 1]]), {}, "negatives holds inf in row 1, column 0"),
        (([[0, 0]], [[1]]), {}, "2 columns and the negatives 1"),
        (([0, 1], [[1]]), {}, "one point a row"),
        (([[0]], [[1]]), {"algorithm": "greedy"}, "exact, incremental, nearest"),
        (([[0]], [[1]]), {"patience": 0}, "patience"),
    ],
)
def test_bad_input_names_its_cause(arguments, options, cause):
    with pytest.raises(ValueError, match=cause):
        cc.subclass_cover(*arguments, **options)


def test_a_plugin_that_returns_nan_cannot_corrupt_a_cover():
    class Broken(MeanBall):
        def enclose(self, Z):
            return self.region(Z[0], math.nan)

    with pytest.raises(ValueError, match="one finite number for each row"):
        cc.subclass_cover([[0.0]], [[1.0]], Broken())


@given(st.lists(st.frozensets(st.integers(0, 5), min_size=1), max_size=12))
def test_antichain_keeps_the_first_of_each_maximal_set(family):
    expected = [
        index
        for index, each in enumerate(family)
        if family.index(each) == index and not any(each < other for other in family)
    ]
    assert antichain([np.array(sorted(each)) for each in family], 6) == expected


def test_an_exclusion_of_the_wrong_type_is_named():
    with pytest.raises(TypeError, match=r"must be a cc\.Exclusion"):
        cc.subclass_cover([[0]], [[1]], exclusion=None)
    with pytest.raises(TypeError, match="take numbers, not None"):
        cc.Exclusion(xi=None)
