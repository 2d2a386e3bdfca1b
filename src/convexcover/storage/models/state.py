"""A fitted classifier as plain values, and back."""

import re
from typing import Any

from convexcover.engine.nearest import Atlas
from convexcover.estimators.base import RegionClassifier
from convexcover.estimators.decision_list import DecisionListClassifier
from convexcover.estimators.subclass import SubclassClassifier
from convexcover.estimators.subclass_cv import SubclassClassifierCV
from convexcover.protocol import Storable
from convexcover.storage.models.archive import Unusable
from convexcover.storage.models.codec import is_savable
from convexcover.storage.models.consistency import check_model, require
from convexcover.storage.models.probes import (
    check_distances,
    place_probes,
    plugin_changed,
    probe_gaps,
)
from convexcover.toolkit import as_finite_points

CLASSIFIERS: dict[str, type[RegionClassifier]] = {
    "decision-list": DecisionListClassifier,
    "subclass": SubclassClassifier,
    "subclass-cv": SubclassClassifierCV,
}
_TAGS = {kind: tag for tag, kind in CLASSIFIERS.items()}
_FITTED = re.compile(r"[a-z][a-z0-9_]*_")


def state_of(model: RegionClassifier) -> dict[str, Any]:
    """Take `model` apart. Any fitted attribute that the codec knows is kept, with no code here."""
    if type(model) not in _TAGS:
        known = ", ".join(kind.__name__ for kind in _TAGS)
        raise ValueError(
            f"a model file holds one of {known}, and not a {type(model).__name__}. From a search, "
            "save best_estimator_. The classifiers scale and fill columns themselves; a pipeline "
            "that must do more can be pickled."
        )
    if not model.__sklearn_is_fitted__():
        raise ValueError("it is not fitted. Call fit first.")
    fitted = {name: value for name, value in sorted(vars(model).items()) if _FITTED.fullmatch(name)}
    atlas = fitted.pop("atlas_")
    shape, probes = atlas.representation, place_probes(model)
    return {
        "classifier": _TAGS[type(model)],
        "parameters": {
            # A note, so that a new fit fails on it and does not quietly use a default.
            name: value if is_savable(value) else f"<{type(value).__name__}, not saved>"
            for name, value in model.get_params(deep=False).items()
        },
        "fitted": fitted,
        "representation": shape,
        "regions": None
        if model.region_points_ is not None
        else [dict(shape.to_arrays(region)) for region in atlas.regions],
        "precedence": atlas.precedence,
        "slack": atlas.slack,
        "probes": probes,
        "gaps": probe_gaps(atlas.regions, probes),
    }


def model_of(state: dict[str, Any]) -> RegionClassifier:
    """Put a model together, and refuse one whose parts do not fit each other."""
    shape = state["representation"]
    if isinstance(shape, str):
        raise Unusable(
            f"it needs the representation {shape!r}, which is not installed. Install its plugin, "
            "or pass it to cc.register before loading."
        )
    model: RegionClassifier = CLASSIFIERS[state["classifier"]](**state["parameters"])
    require(all(map(_FITTED.fullmatch, state["fitted"])), "the names of the attributes")
    for name, value in state["fitted"].items():
        setattr(model, name, value)
    if state["regions"] is None:
        regions = [shape.enclose(as_finite_points(Z)) for Z in state["fitted"]["region_points_"]]
    elif isinstance(shape, Storable):
        regions = [shape.from_arrays(arrays) for arrays in state["regions"]]
    else:
        raise plugin_changed(shape.name)
    model.atlas_ = Atlas(shape, regions, state["precedence"], float(state["slack"]))
    dimension = check_model(model)
    probes = as_finite_points(state["probes"], "probes")
    require(probes.shape[1] == dimension, "the probes")
    check_distances(model.atlas_, probes, state["gaps"])
    return model
