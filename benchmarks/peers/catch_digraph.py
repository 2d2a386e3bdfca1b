"""The class cover catch digraph, the baseline in section 2.4 of the convex subclass paper."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin


class CatchDigraphClassifier(ClassifierMixin, BaseEstimator):
    """Open balls centred on rows, each reaching to the nearest row of another class.

    A greedy dominating set keeps enough of them to catch each class. A new row goes to the ball
    whose centre is the fewest radii away.
    """

    def fit(self, X, y):
        X, y = np.asarray(X, dtype=float), np.asarray(y)
        distances, same = cdist(X, X), y[:, None] == y
        radii = np.where(same, np.inf, distances).min(axis=1)
        catches = distances < radii[:, None]
        # A row that coincides with one of another class has an empty ball, and none catches it.
        kept, loose = [], catches.any(axis=0)
        while loose.any():
            kept.append(catches[:, loose].sum(axis=1).argmax())
            loose &= ~catches[kept[-1]]
        self.classes_ = np.unique(y)
        self.centers_, self.radii_, self.region_classes_ = X[kept], radii[kept], y[kept]
        return self

    def predict(self, X):
        return self.region_classes_[(cdist(X, self.centers_) / self.radii_).argmin(axis=1)]
