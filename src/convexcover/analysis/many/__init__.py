"""Comparing the same entries on many data sets."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from convexcover.analysis.entries import Named
from convexcover.analysis.many.result import FORMATS, MultiComparison
from convexcover.analysis.planning import Request, plan
from convexcover.analysis.running import run
from convexcover.engine.cover import RandomState
from convexcover.features.labels import ClassWeight
from convexcover.storage.writing import Destination

__all__ = ["FORMATS", "MultiComparison", "compare_many", "naming"]


def compare_many(
    datasets: Mapping[Any, tuple[Any, ...]],
    representations: Named = None,
    *,
    baselines: Named = (),
    method: str = "tuned",
    cv: Any = 5,
    scoring: Any = None,
    class_weight: ClassWeight = None,
    max_regions: int | None = None,
    random_state: RandomState = 0,
    n_jobs: int | None = None,
    cache: Destination | None = None,
    progress: bool = True,
) -> MultiComparison:
    """Run `compare` on each data set, then rank the entries and test their differences.

    Every data set is checked before the first fit. The parameters that are not listed here are
    those of `compare`.

    Parameters
    ----------
    datasets : dict
        By name, ``(X, y)`` or ``(X, y, groups)``.
    cache : str, path or None
        A folder that keeps each finished fit. A later run repeats only those whose rows, settings
        or code have changed, and those that failed.

    Returns
    -------
    MultiComparison
    """
    if not isinstance(datasets, Mapping) or not datasets:
        raise ValueError('datasets must be a dict with a data set or more, as {"iris": (X, y)}.')
    if len(set(map(str, datasets))) < len(datasets):
        raise ValueError("Two data sets have names that are spelled alike. Rename one.")
    request = Request(
        representations, baselines, method, cv, scoring, class_weight, max_regions, random_state
    )
    plans = {}
    for name, data in datasets.items():
        with naming(str(name)):
            if not isinstance(data, tuple | list) or len(data) not in (2, 3):
                raise ValueError("Give it as (X, y) or (X, y, groups).")
            plans[str(name)] = plan(request, *data)
    return MultiComparison(run(plans, n_jobs, cache, progress))


@contextmanager
def naming(dataset: str) -> Iterator[None]:
    """Say which data set a refusal is about."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"Data set {dataset!r}: {error}") from error
