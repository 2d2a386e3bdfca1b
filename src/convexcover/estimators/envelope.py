"""Convex regions around good rows, as an outlier detector."""

from collections.abc import Hashable, Iterable
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import OutlierMixin
from sklearn.utils import check_scalar

from convexcover.engine.cover import RandomState, make_rng
from convexcover.estimators.regions import RegionEstimator
from convexcover.features.frames import as_columns
from convexcover.features.scaling import Scale
from convexcover.features.schema import Missing
from convexcover.fitting.envelope import EnvelopeSettings, fit_envelope
from convexcover.fitting.grouping import FEWEST_IN_A_MEAN
from convexcover.fitting.sampling import group_codes
from convexcover.insight.explanation import explain
from convexcover.protocol import FloatArray, IndexArray, Representation
from convexcover.registry import get_representation


class Envelope(OutlierMixin, RegionEstimator):
    """Learn from good rows alone, and flag new rows that are unlike them.

    Small clusters of rows are enclosed in convex regions. A row is flagged if it lies farther than
    `margin_` from all of them, so every point of a region is accepted. The most isolated training
    rows, a fifth of `false_alarm` or more, are in no region.

    Parameters
    ----------
    representation : str or Representation
        The shape of the regions. Hulls find a little more than ellipsoids, and their constraints
        are linear, but they store training rows.
    false_alarm : float
        The share of new good rows to flag. The margin is the conformal quantile of distances under
        ten-fold cross-validation, which takes at least ``1 / false_alarm`` rows.
    region_size : int
        About how many distinct rows a region encloses. None has fewer than five, if there are five.
    max_regions : int
        The most regions. Where this binds, they enclose more rows.
    scale, categorical, missing
        As for `SubclassClassifier`.
    random_state : int, Generator, RandomState or None
    """

    def __init__(
        self,
        representation: str | Representation = "ellipsoid",
        *,
        false_alarm: float = 0.05,
        region_size: int = 20,
        max_regions: int = 250,
        scale: Scale | None = "standard",
        categorical: Iterable[Hashable] | None = None,
        missing: Missing = "fill",
        random_state: RandomState = None,
    ) -> None:
        self.representation = representation
        self.false_alarm = false_alarm
        self.region_size = region_size
        self.max_regions = max_regions
        self.scale = scale
        self.categorical = categorical
        self.missing = missing
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Cover the rows of `X`, an array or a data frame. `y` is ignored.

        Rows with the same value in `groups`, such as a batch's, are held out together. The rate of
        false alarms is then that among the rows of new groups.
        """
        if not 0 < check_scalar(self.false_alarm, "false_alarm", Real) < 1:
            raise ValueError(
                f"false_alarm must lie between 0 and 1 (0.05 is 5%), not {self.false_alarm}."
            )
        check_scalar(self.region_size, "region_size", Integral, min_val=FEWEST_IN_A_MEAN)
        check_scalar(self.max_regions, "max_regions", Integral, min_val=1)
        settings = EnvelopeSettings(
            representation=get_representation(self.representation),
            false_alarm=float(self.false_alarm),
            region_size=self.region_size,
            max_regions=self.max_regions,
            scale=self.scale,
        )
        data = self._read_training(X, np.full(len(as_columns(X)), "ordinary"), None)
        codes = np.arange(len(data)) if groups is None else group_codes(groups, len(data))
        if codes.max() == 0:
            raise ValueError(
                f"An envelope cannot learn from 1 {'sample' if groups is None else 'group'}: "
                "it sets its margin by holding some out."
            )
        self.model_ = fit_envelope(data, codes, settings, make_rng(self.random_state))
        return self

    @property
    def margin_(self) -> float:
        """How far outside the regions a row may lie unflagged, in the units of `embed`."""
        return self.model_.summary.novelty.margin

    @property
    def offset_(self) -> float:
        """`score_samples` less `decision_function`, which is minus the margin."""
        return -self.margin_

    def predict(self, X: Any) -> IndexArray:
        """Return +1 for each ordinary row and -1 for each flagged one, (n,)."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def decision_function(self, X: Any) -> FloatArray:
        """Return the margin less each row's distance, which is negative for a flagged row, (n,)."""
        return self.score_samples(X) - self.offset_

    def score_samples(self, X: Any) -> FloatArray:
        """Return minus the distance to the nearest region, which is 0 inside one, (n,)."""
        table = self.read(X)
        return 0.0 - self.model_.remoteness(table)

    def explain(self, X: Any) -> pd.DataFrame:
        """Say which columns set each row apart.

        Returns
        -------
        DataFrame
            One row for each row of `X`, with its index if it has one.

            - ``prediction``, ``unusual``, ``region``: what `predict`, `unusual` and `apply` give.
            - ``distance``, ``inside``: how far outside that region the row lies, if at all.
            - ``distance_from``: the columns that account for most of that distance.
            - ``filled``: the columns whose cells were empty.
            - ``unseen``: the columns with a new category, or a value beyond the training range.
        """
        table = self.read(X)
        frame = explain(self.model_, table)
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame
