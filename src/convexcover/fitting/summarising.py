"""Summarising the training rows, for a model that must explain itself without them."""

from collections.abc import Sequence

import numpy as np

from convexcover.engine.nearest import RegionSet
from convexcover.engine.problem import Subclass
from convexcover.engine.set_cover import greedy_cover
from convexcover.engine.sizes import stored_numbers
from convexcover.features.embedding import Embedding
from convexcover.features.schema import MISSING
from convexcover.fitting.counting import Coverage, count_covered, within_bounds
from convexcover.fitting.dataset import Dataset
from convexcover.fitting.grouping import FEWEST_IN_A_MEAN
from convexcover.fitting.novelty import learn_novelty
from convexcover.fitting.threads import one_blas_thread
from convexcover.model.decisions import DecisionList, NearestRegion
from convexcover.model.short_rules import closed_boxes, short_bounds
from convexcover.model.summary import Summary
from convexcover.protocol import FloatArray, IndexArray, Storable

#: How many rows stand for the training set.
SAMPLE = 1024
#: How many of the largest regions get a centre, and from how many members.
CENTRES, CENTRE_MEMBERS = 48, 32
#: How many of the largest boxes get a short rule.
SHORT_RULES = 100


@one_blas_thread
def summarise(
    data: Dataset,
    drawn: Dataset,
    rows: Dataset,
    subclasses: Sequence[Subclass],
    embedding: Embedding,
    regions: RegionSet,
    rule: NearestRegion | DecisionList,
    members: Sequence[IndexArray],
    coverage: Coverage | None,
) -> Summary:
    """Take the arguments of `assemble`, and the `coverage` if that is counted already."""
    labels, shape = np.array([each.label for each in subclasses]), regions.representation
    coverage = coverage or count_covered(data, rows, subclasses, embedding, regions, rule)
    counts, slacks = coverage.counts[:, None].repeat(2, axis=1), coverage.slacks
    positions = [data.positions(ids) for ids in members]
    largest = np.argsort([-len(each) for each in members], kind="stable")

    shortened = largest[:0]
    # In a list, a looser rule would take rows from the default. With one class, no bound is needed.
    may_shorten = isinstance(rule, NearestRegion) and len(data.classes) > 1
    if may_shorten and (boxes := closed_boxes(regions.regions)) is not None:
        shortened = largest[:SHORT_RULES]
        counts[shortened, 1] = _count_short_rules(data, embedding, boxes, labels, shortened, slacks)

    # A generator of its own, so that the summary leaves the model's random state alone.
    some = np.random.default_rng(0).choice(len(data), min(SAMPLE, len(data)), replace=False)
    features = embedding.features(data.table[some])
    middle = np.median(features, axis=0)
    radii = np.linalg.norm(embedding.through_metric(features - middle), axis=1)
    centred, centres = _centres(data, embedding, positions, largest)
    return Summary(
        class_rows=np.bincount(data.labels),
        class_sampled=np.bincount(drawn.labels, minlength=len(data.classes)),
        lowest=np.fmin.reduce(data.table.numbers, initial=np.inf),
        highest=np.fmax.reduce(data.table.numbers, initial=-np.inf),
        deviations=np.array([_deviation(column) for column in data.table.numbers.T]),
        has_missing=(data.table.codes == MISSING).any(axis=0),
        has_missing_numbers=np.asarray(np.isnan(data.table.numbers).any(axis=0)),
        middle=middle,
        radius=float(np.median(radii) or radii.max()),
        centred=centred,
        centres=centres,
        gains=_gains(data, labels, positions),
        shortened=shortened,
        counts=counts,
        estimated=coverage.estimated,
        is_thinned=any(0 < len(each.defining) < len(each.members) for each in subclasses),
        n_exposed=_count_exposed(regions, rows, subclasses),
        novelty=learn_novelty(
            data, embedding, sum(stored_numbers(shape, region) for region in regions.regions)
        ),
    )


def _count_short_rules(
    data: Dataset,
    embedding: Embedding,
    boxes: FloatArray,
    labels: IndexArray,
    shortened: IndexArray,
    slacks: FloatArray,
) -> IndexArray:
    bounds = [short_bounds(boxes, labels, index) for index in shortened]
    counts = np.zeros((len(shortened), 2), dtype=np.intp)
    for block in embedding.blocks(len(data)):
        points = embedding.points(data.table[block])
        for count, index, (lower, upper) in zip(counts, shortened, bounds, strict=True):
            covered = data.labels[block][
                within_bounds(points, lower - slacks[index], upper + slacks[index])
            ]
            count += np.array([len(covered), np.count_nonzero(covered == labels[index])])
    return counts


def _deviation(column: FloatArray) -> float:
    present = column[~np.isnan(column)]
    return float(present.std()) if len(present) else 0.0


def _centres(
    data: Dataset, embedding: Embedding, members: list[IndexArray], largest: IndexArray
) -> tuple[IndexArray, FloatArray]:
    centred, centres = [], []
    picks = [members[at][:: 1 + len(members[at]) // CENTRE_MEMBERS] for at in largest[:CENTRES]]
    points = embedding.points(data.table[np.concatenate(picks)])
    for index, own in zip(
        largest, np.split(points, np.cumsum([len(p) for p in picks]))[:-1], strict=False
    ):
        if len(set(map(bytes, own))) >= FEWEST_IN_A_MEAN:
            centred.append(index)
            centres.append(own.mean(axis=0))
    return np.array(centred, dtype=np.intp), np.reshape(centres, (-1, embedding.dimension))


def _gains(data: Dataset, labels: IndexArray, members: list[IndexArray]) -> IndexArray:
    own = [rows[data.labels[rows] == label] for rows, label in zip(members, labels, strict=True)]
    gains = np.zeros(len(labels), dtype=np.intp)
    for index, gain in greedy_cover(own, np.ones(len(data))):
        gains[index] = gain
    return gains


def _count_exposed(regions: RegionSet, rows: Dataset, subclasses: Sequence[Subclass]) -> int:
    """Count the members that stand, number for number, in what the regions store."""
    is_member = np.zeros(len(rows), dtype=bool)
    for subclass in subclasses:
        is_member[subclass.defining] = True
    if not isinstance(shape := regions.representation, Storable):
        return int(is_member.sum())
    d = rows.points.shape[1]
    arrays = (np.asarray(a) for region in regions.regions for a in shape.to_arrays(region).values())
    stored = np.vstack(
        [np.empty((0, d)), *(a.reshape(-1, d) for a in arrays if a.shape[-1:] == (d,))]
    )
    as_bytes = np.dtype((np.void, 8 * d))
    members, stored = (
        np.ascontiguousarray(a).view(as_bytes) for a in (rows.points[is_member], stored)
    )
    return len(np.intersect1d(members, stored))
