"""Merging the rows that lie on one point."""

from typing import NamedTuple

import attrs
import numpy as np
import pandas as pd

from convexcover.fitting.dataset import Dataset
from convexcover.protocol import FloatArray, IndexArray


class Merged(NamedTuple):
    """Distinct rows, and for each original row the id of the one that stands for it, or -1."""

    rows: Dataset
    merged_into: IndexArray


def merge_copies(data: Dataset) -> Dataset:
    """Return one row for each point and label, with the weight of all that have them."""
    return _merge(data, data.points)[0]


def merge_by_majority(data: Dataset, cells: FloatArray, *, placeholders: bool) -> Merged:
    """Give the rows that have the same `cells` their majority label.

    With `placeholders`, a class that wins nowhere keeps a row where it is strongest.
    """
    parties, party_of, spots = _merge(data, cells)
    labels = parties.labels
    # A tied vote goes to the heavier class, and then to the earlier row.
    ranking = np.lexsort((-data.by_class(data.votes)[labels], -parties.votes))
    winners, strongest = _first_of_each(spots, ranking), _first_of_each(labels, ranking)
    outvoted = strongest[~np.isin(labels[strongest], labels[winners])]
    kept = np.sort(np.concatenate([winners, outvoted]) if placeholders else winners)
    merged_into = np.full(len(parties), -1)
    merged_into[kept] = parties.ids[kept]
    rows = attrs.evolve(parties.take(kept), is_placeholder=np.isin(kept, outvoted))
    return Merged(rows, merged_into[party_of])


def rows_behind(
    ids: IndexArray, merged_into: IndexArray, families: list[IndexArray]
) -> list[IndexArray]:
    """Return, for each family of merged rows' ids, the `ids` of the rows that they stand for."""
    order = np.argsort(merged_into, kind="stable")
    ids, owners = ids[order], merged_into[order]
    wanted = np.concatenate(families)
    ends = owners.searchsorted(wanted, "right")
    counts = ends - owners.searchsorted(wanted)
    found = ids[(ends - counts.cumsum()).repeat(counts) + np.arange(counts.sum())]
    cuts = counts.cumsum()[np.cumsum([len(family) for family in families]) - 1]
    return [np.sort(rows) for rows in np.split(found, cuts[:-1])]


def typical_weight(distinct: Dataset) -> float:
    """Return what one observation weighs: above 1 for copied rows, or the counts of a survey."""
    return max(1.0, float(np.median(distinct.weights)))


def _merge(data: Dataset, cells: FloatArray) -> tuple[Dataset, IndexArray, IndexArray]:
    """Return the parties, which are the rows of one label on one spot, in order of appearance.

    Also return each row's party, and each party's spot.
    """
    cells = np.ascontiguousarray(cells + 0.0)  # which turns -0.0 into 0.0
    rows_as_bytes = cells.view(np.dtype((np.void, cells[0].nbytes))).ravel()
    spots = pd.factorize(rows_as_bytes.astype(object))[0]
    keys = spots * len(data.classes) + data.labels
    _, first, party_of = np.unique(keys, return_index=True, return_inverse=True)
    order = first.argsort()
    party_of, first = order.argsort()[party_of], first[order]
    parties = attrs.evolve(
        data.take(first), weights=np.bincount(party_of, data.weights).astype(float)
    )
    return parties, party_of, spots[first]


def _first_of_each(keys: IndexArray, ranking: IndexArray) -> IndexArray:
    """Return, for each distinct key, the index that comes first in `ranking`."""
    return ranking[np.unique(keys[ranking], return_index=True)[1]]
