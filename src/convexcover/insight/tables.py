"""What a model has learned, as tables."""

from collections.abc import Sequence
from functools import cached_property
from numbers import Integral, Real
from typing import cast

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_scalar

from convexcover.insight.attribution import importances
from convexcover.insight.rules import Rules
from convexcover.insight.vocabulary import ColumnWords
from convexcover.model.cover_model import CoverModel
from convexcover.protocol import FloatArray


class Tables:
    """All that a description holds. Each table is worked out when it is first used."""

    def __init__(self, model: CoverModel, title: str, max_regions: int | None, all_bounds: bool):
        self.model, self.title, self.max_regions = model, title, max_regions
        self.words = ColumnWords(model)
        self.rules = Rules(model, self.words, not all_bounds)
        self._sizes = model.sizes

    @cached_property
    def regions(self) -> pd.DataFrame:
        """Each region's class, members, diameter, volume, rule, support and precision.

        Diameters and volumes are in scaled units, and NaN where the shape does not give them.
        """
        every = range(len(self.model.regions))
        support, precision = zip(*map(self.rules.support_and_precision, every), strict=True)
        columns = {
            "class": self.model.classes[self.model.labels],
            "members": self._sizes,
            "diameter": [self.measure(index, "diameter") for index in every],
            "volume": [self.measure(index, "volume") for index in every],
            "rule": ["; ".join(self.conditions(index)) for index in every],
            "support": support,
            "precision": precision,
        }
        return pd.DataFrame(columns).rename_axis("region")

    @cached_property
    def classes(self) -> pd.DataFrame:
        """How hard each class is.

        `singletons` is the share of its regions that have one member. `largest` and `covered`
        are the shares of its rows in its largest region and in any. `for_90` is how many regions
        hold 90% of the covered rows.
        """
        labels, n_classes = self.model.labels, len(self.model.classes)
        counts, curves = np.bincount(labels, minlength=n_classes), self._curves
        columns = {
            "rows": self.model.summary.class_rows,
            "regions": counts,
            "singletons": np.bincount(labels, self._sizes == 1, n_classes) / np.maximum(counts, 1),
            "largest": [curve[:2].max() for curve in curves],
            "for_90": [curve.searchsorted(0.9 * curve[-1] - 1e-12) for curve in curves],
            "covered": [curve[-1] for curve in curves],
        }
        return pd.DataFrame(columns, pd.Index(self.model.classes, name="class"))

    @cached_property
    def coverage(self) -> pd.DataFrame:
        """The share of each class's rows in its best 0, 1, 2... regions, by greedy set cover."""
        longest = max(map(len, self._curves))
        curves = [np.pad(curve, (0, longest - len(curve)), "edge") for curve in self._curves]
        frame = pd.DataFrame(np.transpose(curves), columns=self.model.classes)
        return frame.rename_axis(index="regions", columns="class")

    @cached_property
    def features(self) -> pd.DataFrame:
        """Each column's `importance`, the greatest first.

        It is the column's share of the distance from the middle of a region to the nearest region
        of another class, averaged over the largest regions by their members.
        """
        names, shares = self.model.schema.names, importances(self.model)
        frame = pd.DataFrame({"importance": shares}, pd.Index(names, name="column"))
        return frame.sort_values("importance", ascending=False, kind="stable")

    @cached_property
    def overlaps(self) -> pd.DataFrame:
        """The pairs of regions that share training rows, those that share most first."""
        return self.overlaps_among(range(len(self.model.regions)))

    def overlaps_among(self, regions: Sequence[int]) -> pd.DataFrame:
        """Return the part of `overlaps` that concerns only these regions."""
        chosen = np.sort(regions)
        ids = np.concatenate([self.model.members[index] for index in chosen])
        rows = np.unique(ids, return_inverse=True)[1]
        owners = chosen.repeat(self._sizes[chosen])
        holds = sparse.csr_array((np.ones(len(rows), dtype=np.intp), (owners, rows)))
        pairs = sparse.triu(holds @ holds.T, k=1).tocoo()
        frame = pd.DataFrame({"region": pairs.row, "other": pairs.col, "shared": pairs.data})
        frame.insert(0, "class", self.model.classes[self.model.labels[pairs.row]])
        order = np.lexsort((pairs.col, pairs.row, -pairs.data))
        return frame.iloc[order].reset_index(drop=True)

    def conditions(self, region: int) -> list[str]:
        """Return one region's rule, a condition a line."""
        check_scalar(region, "region", Integral, min_val=0, max_val=len(self.model.regions) - 1)
        return self.rules.conditions(region) or ["any row"]

    def measure(self, region: int, quantity: str) -> float:
        """Return one region's "diameter" or "volume", or NaN if it gives none."""
        value = getattr(self.model.regions[region], quantity, None)
        is_known = isinstance(value, Real) and not self.rules.is_shapeless(region)
        return float(cast(float, value)) if is_known else np.nan

    @cached_property
    def _curves(self) -> list[FloatArray]:
        summary, labels = self.model.summary, self.model.labels
        gains = (summary.gains[labels == label] for label in range(len(self.model.classes)))
        return [
            np.cumsum([0.0, *sorted(own[own > 0], reverse=True)]) / max(n_rows, 1)
            for own, n_rows in zip(gains, summary.class_sampled, strict=True)
        ]
