"""How far points lie from the other classes."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from convexcover.protocol import FloatArray


def clearances(X: FloatArray, others: FloatArray) -> FloatArray:
    """Return the distance from each row of `X` to the nearest of `others`, if there are any."""
    if len(others) == 0:
        return np.zeros(len(X))
    # Centred, because the search expands squares; a tree pays only in a few dimensions.
    center = np.median(X, axis=0)
    search = NearestNeighbors(n_neighbors=1, algorithm="kd_tree" if X.shape[1] < 6 else "brute")
    return search.fit(others - center).kneighbors(X - center)[0][:, 0]
