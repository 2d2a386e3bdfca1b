"""Telling standard error how far a comparison has come."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator

from convexcover.analysis.trials import Outcome

Finished = tuple[tuple[str, int], Outcome]
BAR = 24


def with_progress(trials: Iterable[Finished], n_entries: int, n_folds: int) -> Iterator[Finished]:
    """Pass `trials` on. A terminal or a notebook gets a bar, and a log gets a line an entry."""
    is_live = sys.stderr.isatty() or "ipykernel" in sys.modules
    total, done = n_entries * n_folds, Counter[str]()
    if is_live:
        _draw(_bar(0, total))
    try:
        for count, trial in enumerate(trials, 1):
            (label, _), _ = trial
            done[label] += 1
            if is_live:
                _draw(_bar(count, total))
            elif done[label] == n_folds:
                print(f"Finished {label!r} ({count} of {total} fits).", file=sys.stderr)
            yield trial
    finally:
        if is_live:
            _draw("")


def _bar(count: int, total: int) -> str:
    return f"[{'#' * (BAR * count // total):{BAR}}] {count} of {total} models fitted"


def _draw(line: str) -> None:
    print(f"\r{line:79}\r", end="", file=sys.stderr, flush=True)
