"""Noise editing: a point whose surroundings outvote its label is neither positive nor negative."""

import attrs
import numpy as np
from sklearn.neighbors import NearestNeighbors

from convexcover.engine.sample import Sample
from convexcover.protocol import FloatArray, IndexArray


def edit(sample: Sample, leads: FloatArray, least: float = 0.0) -> Sample:
    """Keep the points whose label leads the vote by `least` or more.

    A class that has none keeps its best point as a token.
    """
    kept, is_token = leads >= least, sample.is_token.copy()
    for label in np.setdiff1d(sample.labels, sample.labels[kept]):
        best = np.where(sample.labels == label, leads, -np.inf).argmax()
        kept[best] = is_token[best] = True
    return attrs.evolve(sample, is_token=is_token).keep(kept)


def lead_of(votes: FloatArray, labels: IndexArray) -> FloatArray:
    """Return by how much each row's own class beats the best other one in `votes`."""
    own = labels[:, None] == np.arange(votes.shape[1])
    return votes[own] - np.where(own, -np.inf, votes).max(axis=1)


def neighbour_leads(sample: Sample, n_neighbours: int) -> FloatArray:
    """Let each point and its nearest neighbours vote with their weights."""
    centred = sample.points - np.median(sample.points, axis=0)
    search = NearestNeighbors(n_neighbors=min(n_neighbours + 1, len(sample))).fit(centred)
    votes = np.zeros((len(sample), sample.labels.max() + 1))
    for voters in search.kneighbors(centred, return_distance=False).T:
        votes[np.arange(len(sample)), sample.labels[voters]] += sample.weights[voters]
    return lead_of(votes / votes.sum(axis=1, keepdims=True), sample.labels)
