"""Settling the folds, entries and scorers of a comparison, and refusing bad input early."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from numbers import Integral
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from convexcover.analysis.baselines import Brief
from convexcover.analysis.entries import Lineup, Named
from convexcover.analysis.folds import make_folds
from convexcover.analysis.labels import are_ordinary, for_scikit_learn
from convexcover.analysis.methods import Method
from convexcover.analysis.scorers import named_scorers, need_probabilities, tuning_scorer
from convexcover.analysis.study import Study
from convexcover.analysis.trials import Scorers
from convexcover.analysis.uncertainty import SHARES
from convexcover.engine.cover import RandomState, make_rng
from convexcover.features.frames import as_columns
from convexcover.features.labels import ClassWeight, class_weights, encode_labels
from convexcover.features.schema import Schema
from convexcover.fitting.copies import copies_in
from convexcover.protocol import IndexArray
from convexcover.wording import counted


class Plan(NamedTuple):
    """A study that has no outcomes yet, and the scorers that need the fitted models."""

    study: Study
    scorers: Scorers


def _repeatable(given: Any) -> Any:
    """An iterator would serve only the first table."""
    return list(given) if isinstance(given, Iterator) else given


def _as_method(name: str) -> Method:
    if name not in list(Method):
        raise ValueError(f"method must be one of {', '.join(Method)}, not {name!r}.")
    return Method(name)


def _as_seed(random_state: RandomState) -> int:
    """Draw one seed, in the range that scikit-learn takes."""
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    return int(make_rng(random_state).integers(2**32))


@attrs.frozen
class Request:
    """The settings that hold for every table of a comparison. `compare` explains them."""

    shapes: Named = attrs.field(converter=_repeatable)
    baselines: Named = attrs.field(converter=_repeatable)
    method: Method = attrs.field(converter=_as_method)
    cv: Any = attrs.field(converter=_repeatable)
    scoring: Any
    class_weight: ClassWeight
    max_regions: int | None
    seed: int = attrs.field(converter=_as_seed)


def plan(
    request: Request,
    X: Any,
    y: Any,
    groups: Any = None,
    categorical: Iterable[Hashable] | None = None,
) -> Plan:
    """Plan the comparison on one table."""
    X = as_columns(X)
    classes, labels = encode_labels(y, len(X))
    if len(classes) < 2:
        raise ValueError(f"A comparison needs two classes, and every label is '{classes[0]}'.")
    if categorical is not None:
        categorical = [categorical] if isinstance(categorical, str) else list(categorical)
    # Read here, so that a bad cell is one error with the right row, and not one for each fold.
    table = Schema.learn(X, categorical).read(X)
    scorers = named_scorers(request.scoring, SHARES[request.class_weight == "balanced"], classes)
    copies = copies_in(table) if groups is None else None
    targets = for_scikit_learn(classes, labels)
    folds = make_folds(request.cv, X, targets, groups, copies, request.seed)
    groups = None if groups is None else np.ravel(groups)

    class_weight = _for_every_class(request.class_weight, classes, labels)
    brief = Brief(
        n_rows=min(len(fold.train) for fold in folds),
        n_columns=X.shape[1],
        categorical=categorical,
        class_weight=class_weight if are_ordinary(classes) else _by_position(class_weight),
        scoring=tuning_scorer(request.scoring, scorers),
        needs_probabilities=need_probabilities(scorers),
        seed=request.seed,
    )
    template = request.method.classifier(
        categorical=categorical,
        class_weight=class_weight,
        max_regions=request.max_regions,
        scoring=None if request.method in (Method.PAPER, Method.LIST) else brief.scoring,
        random_state=request.seed,
    )
    is_plain = not (table.codes.size or np.isnan(table.numbers).any())
    lineup = Lineup(brief, template, is_plain, has_groups=groups is not None)
    study = Study(
        X=X.copy(),
        classes=classes,
        labels=labels,
        groups=copies if groups is None else groups,
        originals=np.arange(len(X)) if copies is None else copies,
        folds=folds,
        entries={each.label: each for each in lineup.entries(request.shapes, request.baselines)},
        outcomes={},
        scoring=tuple(scorers),
        design=_design(request.cv, len(folds), groups is not None, copies is not None),
        method=type(template).__name__,
    )
    return Plan(study, {name: scorer for name, scorer in scorers.items() if name not in SHARES})


def _design(cv: Any, n_folds: int, has_groups: bool, has_copies: bool) -> str:
    if not isinstance(cv, Integral):
        return counted(n_folds, "split")
    folds = counted(n_folds, "grouped fold" if has_groups else "stratified fold")
    return f"{folds} that keep a row's copies together" if has_copies else folds


def _for_every_class(given: ClassWeight, classes: NDArray[Any], labels: IndexArray) -> ClassWeight:
    """Complete the weights, or scikit-learn refuses them in a fold that lacks a class."""
    class_weights(given, classes, labels)  # one error now, and not one for each fold
    if not isinstance(given, Mapping):
        return given
    return {name: given.get(name, 1.0) for name in classes.tolist()}


def _by_position(weights: ClassWeight) -> ClassWeight:
    return dict(enumerate(weights.values())) if isinstance(weights, Mapping) else weights
