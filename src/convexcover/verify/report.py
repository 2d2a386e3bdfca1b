"""What was found, in words and as code to paste."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal

import attrs
import numpy as np

from convexcover.options import options_of
from convexcover.protocol import Exclusion, Representation
from convexcover.registry import representations
from convexcover.verify.law import Input, Topic

Status = Literal["passed", "failed", "not applicable"]
WIDTH = 100


@attrs.frozen(eq=False)
class Outcome:
    """How one law or probe ended.

    Attributes
    ----------
    name : str
    topic : str
        The heading under which it is printed.
    status : {"passed", "failed", "not applicable"}
    message : str
        What holds, what is wrong, or why the law does not apply.
    examples : int
        How many inputs kept the law.
    counterexample : dict or None
        The smallest input that broke it, as keyword arguments of `replay`.
    code : str
        Python that reproduces the failure.
    """

    name: str
    topic: Topic
    status: Status
    message: str
    examples: int = 0
    counterexample: Input | None = None
    code: str = ""

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [f"{self.name}: {self.message}", self.code]))


@attrs.frozen(eq=False, repr=False)
class Report:
    """The outcome of every law. Print it, or test `ok`.

    Attributes
    ----------
    name : str
        The representation's.
    seed : int
    laws : dict of str to Outcome
    probes : dict of str to Outcome
        Properties that were not promised. A failed probe is no fault.
    """

    name: str
    seed: int
    laws: dict[str, Outcome]
    probes: dict[str, Outcome]

    @property
    def failures(self) -> dict[str, Outcome]:
        """The laws that failed, the most basic first."""
        return {name: each for name, each in self.laws.items() if each.status == "failed"}

    @property
    def ok(self) -> bool:
        """Whether no law failed."""
        return not self.failures

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield f"The laws of {self.name!r}, with seed {self.seed}"
        for topic in Topic:
            outcomes = [*self.laws.values(), *self.probes.values()]
            if under := [each for each in outcomes if each.topic is topic]:
                yield f"\n{topic}"
                yield from map(_probe_row if topic is Topic.PROBES else _law_row, under)
        for failure in self.failures.values():
            yield f"\nFAILED {failure.name}\n{_wrapped(failure.message, '  ')}\n\n{failure.code}"
        counts = Counter(each.status for each in self.laws.values())
        yield (
            f"\n{counts['passed']} passed, {counts['failed']} failed, "
            f"{counts['not applicable']} not applicable."
        )


def _law_row(outcome: Outcome) -> str:
    if outcome.status == "failed":
        return _row("FAILED", outcome.name, "See below.")
    return _row(outcome.status, outcome.name, outcome.message)


def _probe_row(outcome: Outcome) -> str:
    label = {"passed": "seems so", "failed": "no"}.get(outcome.status, outcome.status)
    given = [f"{name} = {value.tolist()}" for name, value in (outcome.counterexample or {}).items()]
    return _row(label, outcome.name, " ".join([outcome.message, *given]))


def _row(label: str, name: str, message: str) -> str:
    return _wrapped(message, f"  {label:<15} {name:<18} ")


def _wrapped(text: str, lead: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead))


def reproduction(name: str, shape: Representation, given: Input) -> str:
    """Write the code that breaks the law `name` again."""
    imports = ["import numpy as np", "from convexcover.verify import replay"]
    if "exclusion" in given:
        imports.insert(1, "from convexcover import Exclusion")
    if representations().get(shape.name) is shape:
        subject = repr(shape.name)
    else:
        kind = type(shape)
        subject = _call(kind.__name__, options_of(shape))
        if kind.__module__ != "__main__" and kind.__name__ == kind.__qualname__:
            imports.append(f"from {kind.__module__} import {kind.__name__}")
    assignments = [f"{key} = {_literal(value)}" for key, value in given.items()]
    arguments = ", ".join(f"{key}={key}" for key in given)
    return "\n".join([*imports, *assignments, f"replay({name!r}, {subject}, {arguments})"])


def _call(function: str, arguments: dict[str, Any]) -> str:
    return f"{function}({', '.join(f'{k}={_literal(v)}' for k, v in arguments.items())})"


def _literal(value: Any) -> str:
    if isinstance(value, np.ndarray):
        rows = str(value.tolist())
        rows = rows.replace("], [", "],\n    [") if len(rows) > WIDTH else rows
        return f"np.array({rows})" if value.size else f"np.empty({value.shape})"
    if isinstance(value, Exclusion):
        return _call("Exclusion", {k: v for k, v in attrs.asdict(value).items() if v})
    return "np.inf" if value == math.inf else repr(value)
