"""Running the laws: all at once, one a test, or one on a given input."""

import contextlib
import functools
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from convexcover.protocol import Representation
from convexcover.registry import get_representation
from convexcover.toolkit import as_points
from convexcover.verify.hunt import Hunt
from convexcover.verify.law import Law, Topic, Undecided, Violation
from convexcover.verify.laws import LAWS
from convexcover.verify.laws.traits import GAINS
from convexcover.verify.report import Outcome, Report, reproduction

EXAMPLES = 100
#: An input that breaks one of these would break other laws too, for no new reason.
_FOUNDATIONS = ("well-formed", "holds-its-points", "repeatable")


def check_representation(
    representation: str | Representation,
    *,
    seed: int = 0,
    examples: int = EXAMPLES,
    laws: Iterable[str] | None = None,
) -> Report:
    """Try every law on a shape, and probe what it does not promise.

    Parameters
    ----------
    representation : str or Representation
    seed : int
        Another seed tries other inputs.
    examples : int
        About how many inputs each law gets: more if it is cheap, fewer if it is costly.
    laws : iterable of str, optional
        The names of the only laws and probes to try.

    Returns
    -------
    Report
        Whatever the shape raises is a failed law in it.
    """
    shape, chosen = get_representation(representation), _chosen(laws, examples)
    outcomes: dict[str, Outcome] = {}
    probes: dict[str, Outcome] = {}
    for law in chosen:
        failed = [LAWS[name] for name, each in outcomes.items() if each.status == "failed"]
        if law.topic is not Topic.PROBES:
            outcomes[law.name] = _try(law, shape, seed, examples, failed)
        if law.topic is Topic.PROBES or (law.name in GAINS and law.lacks(shape)):
            probes[law.name] = _probe(law, shape, seed, examples, failed)
    return Report(shape.name, seed, outcomes, probes)


def parametrize_with_laws(
    representations: Iterable[str | Representation], *, seed: int = 0, examples: int = EXAMPLES
) -> Any:
    """Make a pytest test of each law that applies to each of `representations`.

    `seed` and `examples` are those of `check_representation`.

    Examples
    --------
    >>> @parametrize_with_laws(["ball", "box"])
    ... def test_laws(representation, law):
    ...     law(representation)
    """
    import pytest

    def test(law: Law, shape: Representation) -> None:
        __tracebackhide__ = True
        outcome = _try(law, get_representation(shape), seed, examples)
        if outcome.status == "failed":
            raise Violation(str(outcome))
        if outcome.status == "not applicable":
            pytest.skip(outcome.message)

    cases = [
        pytest.param(shape, functools.partial(test, law), id=f"{shape.name}-{law.name}")
        for shape in map(get_representation, representations)
        for law in _chosen(None, examples)
        if law.topic is not Topic.PROBES and not law.lacks(shape)
    ]
    return pytest.mark.parametrize(("representation", "law"), cases)


def replay(law: str, representation: str | Representation, **given: Any) -> None:
    """Try one law on one input, such as a report's counterexample.

    Parameters
    ----------
    law : str
    representation : str or Representation
    **given
        `Z`, or `positives`, `negatives` and `exclusion`.

    Raises
    ------
    Violation
        If the law is broken. What the shape itself raises passes through, for a debugger.
    """
    given = {key: each if key == "exclusion" else as_points(each) for key, each in given.items()}
    with contextlib.suppress(Undecided):
        _chosen([law])[0].check(get_representation(representation), **given)


def _chosen(names: Iterable[str] | None, examples: int = EXAMPLES) -> list[Law]:
    if examples < 1:
        raise ValueError(f"examples must be at least 1, not {examples}.")
    wanted = set(LAWS if names is None else [names] if isinstance(names, str) else names)
    if unknown := sorted(wanted - LAWS.keys()):
        raise ValueError(f"Unknown law {unknown[0]!r}. The known ones are: {', '.join(LAWS)}.")
    return [law for name, law in LAWS.items() if name in wanted]


def _try(
    law: Law, shape: Representation, seed: int, examples: int, failed: Sequence[Law] = ()
) -> Outcome:
    outcome = functools.partial(Outcome, law.name, law.topic)
    if reason := law.lacks(shape) or _waits_for(law, failed):
        return outcome("not applicable", f"({reason})")
    hunt = Hunt(law, shape, [each for each in failed if each.name in _FOUNDATIONS])
    hunt.run(seed, examples)
    if (given := hunt.counterexample) is not None:
        code = reproduction(law.name, shape, given)
        return outcome("failed", hunt.fault, counterexample=given, code=code)
    if hunt.decided == 0:
        return outcome("not applicable", f"({hunt.doubt})")
    return outcome("passed", law.statement, hunt.decided)


def _waits_for(law: Law, failed: Sequence[Law]) -> str | None:
    """The engine trusts regions and traits, so its results mean nothing until they are right."""
    causes = [each.name for each in failed if each.topic in (Topic.REGIONS, Topic.TRAITS)]
    needs_engine = law.topic in (Topic.FAST_PATHS, Topic.COVERS)
    return f"mend {causes[0]} first" if causes and needs_engine else None


def _probe(
    law: Law, shape: Representation, seed: int, examples: int, failed: Sequence[Law]
) -> Outcome:
    if causes := [each.name for each in failed if each.topic is Topic.REGIONS]:
        return Outcome(law.name, Topic.PROBES, "not applicable", f"(mend {causes[0]} first)")
    unpromised = attrs.evolve(law, topic=Topic.PROBES, lacks=lambda shape: None)
    outcome = _try(unpromised, shape, seed, examples)
    if outcome.status == "passed" and law.name in GAINS:
        advice = f"No counterexample to {law.name}; promising it would {GAINS[law.name]}."
        return attrs.evolve(outcome, message=advice)
    return outcome
