"""What a decision list adds to its regions: an order, sets of categories, and a default."""

from typing import TYPE_CHECKING

import numpy as np

from convexcover.protocol import BoolArray, FloatArray, IndexArray

if TYPE_CHECKING:
    from convexcover.estimators.base import RegionClassifier


def is_list(model: "RegionClassifier") -> bool:
    return hasattr(model, "allowed_")


def catch_all(model: "RegionClassifier") -> BoolArray:
    """Mark the default rule if it covers every row, whatever its region, (n_regions,)."""
    is_last = np.arange(model.n_regions_) == model.n_regions_ - 1
    return is_last & getattr(model, "catch_all_", False)


def value_sets(model: "RegionClassifier") -> list[BoolArray]:
    """Mark, for each categorical column of a list, the codes that each rule allows."""
    if (allowed := getattr(model, "allowed_", None)) is None:
        return []
    return np.split(allowed, np.cumsum([len(book) for book in model.embedding_.codebooks]), 1)[:-1]


def row_strays(model: "RegionClassifier", codes: IndexArray, rule: int) -> FloatArray:
    """Return what each row's categories add to its squared distance to a rule, (n, n_columns)."""
    schema = model.embedding_.schema
    parts = np.zeros((len(codes), len(schema.names)))
    for slot, allowed in enumerate(value_sets(model)):
        parts[:, schema.categorical[slot]] = ~allowed[rule, codes[:, slot]]
    return parts


def rule_strays(model: "RegionClassifier", rules: IndexArray, rule: int) -> FloatArray:
    """Return the mean of `row_strays` over the values that each of `rules` allows."""
    schema = model.embedding_.schema
    parts = np.zeros((len(rules), len(schema.names)))
    for slot, allowed in enumerate(value_sets(model)):
        own = allowed[rules]
        parts[:, schema.categorical[slot]] = (own & ~allowed[rule]).sum(axis=1) / own.sum(axis=1)
    return parts
