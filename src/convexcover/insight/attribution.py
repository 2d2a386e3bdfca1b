"""Sharing a distance out among the user's columns."""

import numpy as np

from convexcover.engine.geometry import nearest_points
from convexcover.model.cover_model import CoverModel
from convexcover.model.decisions import DecisionList
from convexcover.protocol import FloatArray, IndexArray

#: How many of the largest regions tell which columns matter.
MOST_REGIONS = 48


def column_parts(model: CoverModel, points: FloatArray, index: int) -> FloatArray:
    """Split each point's squared distance to the region among the columns, (n, n_columns)."""
    offsets = points - nearest_points(model.regions[index], points)
    metric, sources = model.embedding.metric, model.embedding.sources
    if metric is not None and metric.mixes:
        # Each feature's own offset, times its pull on the distance. The products sum to the square.
        parts = (offsets @ np.linalg.pinv(metric.weights)) * (offsets @ metric.weights.T)
    else:
        parts = offsets**2
    by_column = np.zeros((len(model.schema.names), len(points)))
    np.add.at(by_column, sources if metric is None else sources[metric.kept], parts.T)
    return by_column.T.clip(min=0)


def centres(model: CoverModel, regions: IndexArray) -> FloatArray:
    """Return the mean of each region's members or, if that is not kept, its most central point."""
    summary = model.summary
    known = dict(zip(summary.centred.tolist(), summary.centres, strict=True))
    middle = model.embedding.through_metric(summary.middle[None])
    return np.array(
        [
            known[at] if at in known else nearest_points(model.regions[at], middle)[0]
            for at in regions
        ]
    )


def importances(model: CoverModel) -> FloatArray:
    """Share out the distances from the centres of regions to rival regions, (n_columns,)."""
    sizes, labels = model.sizes, model.labels
    largest = np.argsort(-sizes, kind="stable")[:MOST_REGIONS]
    points, totals = centres(model, largest), np.zeros(len(model.schema.names))
    # Each class's largest region is a rival, even if many of another class are larger.
    firsts = [np.argmax(sizes * (labels == label)) for label in np.unique(labels)]
    for rival in np.union1d(largest, firsts).tolist():
        if (others := labels[largest] != labels[rival]).any():
            parts = column_parts(model, points[others], rival)
            parts += _mean_strays(model, largest[others], rival)
            parts[parts.sum(axis=1) <= model.region_set.slack**2] = 0
            totals += sizes[rival] * sizes[largest[others]] @ as_shares(parts)
    return as_shares(totals)


def as_shares(parts: FloatArray) -> FloatArray:
    """Scale each row to sum to 1, unless it is all zeros."""
    totals = parts.sum(axis=-1, keepdims=True)
    return parts / np.where(totals > 0, totals, 1)


def _mean_strays(model: CoverModel, rules: IndexArray, rule: int) -> FloatArray:
    """Return the share of each of `rules`' values that a list's `rule` lacks, (n, n_columns)."""
    parts = np.zeros((len(rules), len(model.schema.names)))
    if isinstance(model.rule, DecisionList):
        for column, allowed in zip(model.schema.categorical, model.rule.value_sets, strict=True):
            own = allowed[rules]
            parts[:, column] = (own & ~allowed[rule]).sum(axis=1) / own.sum(axis=1)
    return parts
