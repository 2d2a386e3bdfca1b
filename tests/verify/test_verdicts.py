"""The laws on trial. benchmarks/laws.py repeats this over many seeds."""

import importlib

import attrs
import numpy as np
import pytest

from convexcover.verify import LAWS, Violation, check_representation, parametrize_with_laws, replay
from convexcover.verify.law import Topic
from convexcover_box import BoxRegion
from verify import specimens
from verify.specimens import RIGHT, WRONG, MeanBall, PlainBox, PrincipalBox

#: These break an earlier law too, and show that each law of covers can fail.
WRONG_COVERS = [
    (specimens.GrowerLetsANegativeIn(), "incremental-cover"),
    (specimens.GrowerAllowsTheBoundary(), "nearest-cover"),
    (specimens.GrowerIgnoresTheMargin(), "incremental-cover"),
    (specimens.GrowerIgnoresDelta(), "incremental-cover"),
    (specimens.GrowerIgnoresXi(), "incremental-cover"),
    (specimens.EnumeratesOnlyPairs(), "exact-cover"),
    (specimens.GrowerIsTimid(), "maximal-cover"),
]


def label(value):
    return value if isinstance(value, str) else type(value).__name__


@pytest.mark.parametrize(("shape", "law"), WRONG + WRONG_COVERS, ids=label)
def test_a_wrong_shape_breaks_its_law_on_an_input_that_can_be_pasted(shape, law):
    failure = check_representation(shape, laws=[law]).failures[law]
    assert all(len(value) <= 6 for value in failure.counterexample.values() if np.ndim(value))
    with pytest.raises(ValueError if "raised" in failure.message else Violation):
        exec(f"{failure.code}\n" * 50, {})  # many times, because one of the shapes is random


def test_every_law_is_seen_to_fail():
    required = {name for name, law in LAWS.items() if law.topic is not Topic.PROBES}
    assert {law for _, law in WRONG + WRONG_COVERS} == required


@pytest.mark.parametrize("shape", RIGHT, ids=label)
def test_a_right_shape_raises_no_alarm(shape):
    # The other probes cannot raise one.
    laws = [
        name for name, law in LAWS.items() if not (law.topic is Topic.PROBES or law.lacks(shape))
    ]
    report = check_representation(shape, examples=20, laws=[*laws, "excludes-something"])
    assert report.ok, report
    assert not report.warnings
    assert report.laws["convex"].examples >= 15


@pytest.mark.parametrize("corner", [[59, 1, 91], [671, 644, 3], [10, 4856, 12304], [900, 2, 3]])
def test_the_volume_of_a_thin_region_is_measured(corner):
    class Doubled(PlainBox):
        class region(BoxRegion):
            volume = 2.0 * np.prod(corner)

    Z = [[0, 0, 0], [0, 0, 0], corner]
    replay("volume", "box", Z=Z)
    if min(corner) > max(corner) / 100:
        with pytest.raises(Violation, match="measures"):
            replay("volume", Doubled(), Z=Z)


def test_shrinking_tries_no_input_twice():
    seen = []

    class Watched(specimens.RadiusALittleShort):
        def enclose(self, Z):
            seen.append(repr(Z.tolist()))
            return super().enclose(Z)

    assert not check_representation(Watched(), laws=["holds-its-points"])
    assert len(seen) < 1.2 * len(set(seen))


def test_one_fault_is_one_failure():
    report = check_representation(specimens.RaisesOnOnePoint(), examples=10)
    assert not report
    assert list(report.failures) == ["well-formed"]
    assert report.laws["convex"].status == "passed"
    assert report.laws["exact-cover"].message == "(mend well-formed first)"
    assert "enclose raised ValueError" in str(report)
    assert "specimens.py, line" in str(report)


def test_a_shape_that_always_raises_passes_nothing():
    class Unwritten:
        name = "unwritten"

        def enclose(self, Z):
            raise NotImplementedError

    report = check_representation(Unwritten(), examples=5)
    assert list(report.failures) == ["well-formed"]
    assert "passed" not in {each.status for each in report.laws.values()}


def test_probes_advise_and_do_not_fail_a_shape():
    report = check_representation(PlainBox(), examples=20, laws=["stable", "isotropic"])
    assert report.ok
    assert "promising it would speed up fitting" in report.probes["stable"].message
    assert report.probes["isotropic"].status == "failed"
    assert report.laws["isotropic"].status == "not applicable"


@pytest.mark.parametrize(
    ("shape", "probe"),
    [
        (PrincipalBox(), "order-independent"),
        (specimens.PaddedBox(), "scale-independent"),
        (specimens.BallAboutTheOrigin(), "shift-independent"),
    ],
    ids=label,
)
def test_a_dependence_is_reported(shape, probe):
    assert check_representation(shape, laws=[probe]).probes[probe].status == "failed"


def test_the_seed_chooses_the_inputs():
    def inputs(seed):
        seen = []

        class Watched(MeanBall):
            def enclose(self, Z):
                seen.append(Z.tolist())
                return super().enclose(Z)

        check_representation(Watched(), seed=seed, examples=10, laws=["convex"])
        return seen

    assert inputs(1) == inputs(1) != inputs(2)


def test_parametrize_makes_a_test_of_each_law_that_applies():
    shape = specimens.FalselyStable()
    tests = {case.id: case.values[1] for case in parametrize_with_laws([shape]).args[1]}
    assert "mean-ball-monotonic" not in tests
    tests["mean-ball-convex"](shape)
    with pytest.raises(Violation, match=r"(?s)changes the region.*replay\('stable'"):
        tests["mean-ball-stable"](shape)


def test_an_expected_failure_is_shown_and_holds_up_no_other_law():
    reasons = {"isotropic": "It follows the axes.", "convex": "A mistake."}
    laws = [*reasons, "nearest-cover"]
    shape = specimens.FalselyIsotropic()
    report = check_representation(shape, examples=20, laws=laws, expected_failures=reasons)
    assert report.ok
    assert [each.status for each in report.laws.values()] == [
        "passed",
        "expected failure",
        "passed",
    ]
    assert report.laws["convex"].message.endswith("It was expected to fail.")
    assert "2 passed, 0 failed, 0 not applicable, 1 expected to fail." in str(report)
    for given in (reasons, lambda shape: reasons):
        cases = parametrize_with_laws([shape], expected_failures=given).args[1]
        marked = {case.id: mark.kwargs["reason"] for case in cases for mark in case.marks}
        assert marked == {f"plain-box-{law}": reason for law, reason in reasons.items()}


def test_a_region_that_excludes_nothing_is_lawful_and_reported():
    report = check_representation(specimens.Everything(), examples=10)
    assert report.ok
    assert list(report.warnings) == ["excludes-something"]
    assert "WARNING excludes-something" in str(report)


def test_the_constants_of_imported_modules_change_no_input(tmp_path, monkeypatch):
    def inputs():
        seen = []
        for name, law in LAWS.items():
            check = lambda shape, **given: seen.append(repr(given))  # noqa: E731
            check.__name__ = name
            monkeypatch.setitem(LAWS, name, attrs.evolve(law, check=check, lacks=lambda _: None))
        check_representation("box", examples=10)
        return seen

    before = inputs()
    constants = [*(bytes([n] * n) for n in range(1, 100)), *range(100, 300), 0.25, "text"]
    (tmp_path / "full_of_constants.py").write_text(f"CONSTANTS = {constants!r}")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("full_of_constants")
    assert inputs() == before


def test_replay_is_silent_once_the_shape_is_mended():
    with pytest.raises(Violation, match="outside R"):
        replay("holds-its-points", specimens.RadiusALittleShort(), Z=[[0], [1]])
    replay("holds-its-points", MeanBall(), Z=[[0], [1]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"laws": ["concave"]}, "Unknown law"),
        ({"examples": 0}, "at least 1"),
        ({"time_limit": 0}, "above 0"),
        ({"expected_failures": {"concave": "Why not."}}, "Unknown law"),
        ({"expected_failures": ["convex"]}, "a reason"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        check_representation("box", **options)


def test_a_region_too_small_for_the_rays_is_no_false_alarm():
    replay("diameter", specimens.PaddedBox(), Z=[[570.0, 0.0]])


def test_a_ray_that_slips_off_a_flat_region_is_no_false_alarm():
    rng = np.random.default_rng(4)
    line = rng.integers(0, 5, (12, 1)) @ rng.normal(size=(1, 11))
    replay("relative-depth", "ellipsoid", Z=line + 1e6)  # so far out that rounding bends it
