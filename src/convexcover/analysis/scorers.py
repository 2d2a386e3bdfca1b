"""The scores of a comparison, by name."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray
from sklearn.metrics import get_scorer

from convexcover.analysis.study import COSTS
from convexcover.analysis.uncertainty import SHARES
from convexcover.fitting.scoring import NEED_PROBABILITIES, Scorer, scorer_for


def named_scorers(scoring: Any, default: str, classes: NDArray[Any]) -> dict[str, Any]:
    """Return the scorers, the one that ranks first."""
    if isinstance(scoring, Mapping):
        named = {str(name): scorer for name, scorer in scoring.items()}
    else:
        several = scoring if isinstance(scoring, list | tuple) else [scoring or default]
        named = {each if isinstance(each, str) else "score": each for each in several}
        if len(named) < len(several):
            raise ValueError("Several scorers need a name each: give scoring as a dict.")
    for name, scorer in named.items():
        if name in (*SHARES, *COSTS, "kind", "p_value", "error") and scorer != name:
            raise ValueError(f"The column {name!r} is taken. Give that scorer another name.")
    return {
        name: scorer_for(scorer, classes) for name, scorer in (named or {default: default}).items()
    }


def tuning_scorer(scoring: Any, scorers: dict[str, Any]) -> Any:
    """Return the ranking scorer if the entries are to be tuned for it.

    A plain function may want the real rows and the finished model, which a search cannot give it.
    """
    ranking = next(iter(scorers.values()))
    if isinstance(ranking, Scorer):
        return ranking if scoring and ranking.name != "accuracy" else None
    return ranking if isinstance(ranking, type(get_scorer("accuracy"))) else None


def need_probabilities(scorers: dict[str, Any]) -> bool:
    return any(isinstance(s, Scorer) and s.name in NEED_PROBABILITIES for s in scorers.values())
