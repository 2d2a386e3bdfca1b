"""Numbers with as many digits as people need."""

import math
from collections.abc import Callable, Iterable

DIGITS = 4
#: What scaling a value and scaling it back may add, as a share of its column's span.
NOISE = 1e-9


def figure(
    value: float, span: float, rounding: Callable[[float], int] = round, noise: float = NOISE
) -> str:
    """Write a value with a few digits, and enough to tell apart the values within `span`."""
    span = span if 0 < span < math.inf else abs(value)
    if abs(value) <= noise * span:
        return "0"
    last_digit = math.floor(math.log10(min(abs(value), span))) - DIGITS
    step = 10.0 ** max(last_digit, math.ceil(math.log10(noise * span)))
    steps = value / step
    # Noise must not push a value of few digits over a step.
    is_whole = abs(steps - round(steps)) * step <= noise * span
    return f"{(round(steps) if is_whole else rounding(steps)) * step:.15g}"


def interval(name: str, low: float, high: float, span: float, noise: float = NOISE) -> str:
    """Round outward, so that whatever lies within the bounds meets them as they are written."""
    if high - low <= noise * span:
        return f"{name} = {figure(low, span, round, noise)}"
    if low == -math.inf:
        return f"{name} ≤ {figure(high, span, math.ceil, noise)}"
    least = figure(low, span, math.floor, noise)
    if high == math.inf:
        return f"{name} ≥ {least}"
    return f"{least} ≤ {name} ≤ {figure(high, span, math.ceil, noise)}"


def signed_sum(terms: Iterable[tuple[float, str]]) -> str:
    """Write the sum of each factor times its text. An empty text stands for 1."""
    written = "".join(
        f" {'−' if factor < 0 else '+'} {abs(factor):.{DIGITS}g}{'·' if text else ''}{text}"
        for factor, text in terms
        if factor != 0
    )
    return f"−{written[3:]}" if written.startswith(" −") else written[3:] or "0"
