"""What a model has learned, as tables."""

from collections.abc import Sequence
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd
from scipy import sparse

from convexcover.engine.set_cover import greedy_cover
from convexcover.estimators.insight.attribution import importances
from convexcover.estimators.insight.layout import as_html, as_text
from convexcover.estimators.insight.outline import outline
from convexcover.estimators.insight.rules import Rules
from convexcover.estimators.insight.vocabulary import ColumnWords
from convexcover.protocol import FloatArray

if TYPE_CHECKING:
    from convexcover.estimators.base import RegionClassifier


class Description:
    """What a model has learned. It prints as text, and displays in a notebook.

    `describe` makes it. The tables `classes`, `regions`, `coverage`, `features` and `overlaps` hold
    everything, also what is not printed. Each is worked out when it is first used.
    """

    def __init__(self, model: "RegionClassifier", max_regions: int | None, all_bounds: bool):
        self.model, self.max_regions = model, max_regions
        self.words = ColumnWords(model.embedding_, model.summary_)
        self.rules = Rules(model, self.words, not all_bounds)
        self._sizes = model.region_sizes_

    @cached_property
    def regions(self) -> pd.DataFrame:
        """Each region's class, members, diameter, volume and rule.

        Diameters and volumes are in scaled units, and NaN where the shape does not give them.
        """
        every = range(self.model.n_regions_)
        columns = {
            "class": self.model.region_classes_,
            "members": self._sizes,
            "diameter": [self.measure(index, "diameter") for index in every],
            "volume": [self.measure(index, "volume") for index in every],
            "rule": ["; ".join(self.conditions(index)) for index in every],
        }
        return pd.DataFrame(columns).rename_axis("region")

    @cached_property
    def classes(self) -> pd.DataFrame:
        """How hard each class is.

        `singletons` is the share of its regions that have one member. `largest` and `covered`
        are the shares of its rows in its largest region and in any. `for_90` is how many regions
        hold 90% of the covered rows.
        """
        labels, n_classes = self.model.region_labels_, len(self.model.classes_)
        counts, curves = np.bincount(labels, minlength=n_classes), self._curves
        columns = {
            "rows": self.model.summary_.class_rows,
            "regions": counts,
            "singletons": np.bincount(labels, self._sizes == 1, n_classes) / np.maximum(counts, 1),
            "largest": [curve[:2].max() for curve in curves],
            "for_90": [curve.searchsorted(0.9 * curve[-1] - 1e-12) for curve in curves],
            "covered": [curve[-1] for curve in curves],
        }
        return pd.DataFrame(columns, pd.Index(self.model.classes_, name="class"))

    @cached_property
    def coverage(self) -> pd.DataFrame:
        """The share of each class's rows in its best 0, 1, 2... regions, by greedy set cover."""
        longest = max(map(len, self._curves))
        curves = [np.pad(curve, (0, longest - len(curve)), "edge") for curve in self._curves]
        frame = pd.DataFrame(np.transpose(curves), columns=self.model.classes_)
        return frame.rename_axis(index="regions", columns="class")

    @cached_property
    def features(self) -> pd.DataFrame:
        """Each column's `importance`, the greatest first.

        It is the column's share of the distance from the middle of a region to the nearest region
        of another class, averaged over the largest regions by their members.
        """
        names, shares = self.model.embedding_.schema.names, importances(self.model)
        frame = pd.DataFrame({"importance": shares}, pd.Index(names, name="column"))
        return frame.sort_values("importance", ascending=False, kind="stable")

    @cached_property
    def overlaps(self) -> pd.DataFrame:
        """The pairs of regions that share training rows, those that share most first."""
        return self.overlaps_among(range(self.model.n_regions_))

    def overlaps_among(self, regions: Sequence[int]) -> pd.DataFrame:
        """Return the part of `overlaps` that concerns only these regions."""
        chosen = np.sort(regions)
        rows = np.concatenate([self.model.region_members_[index] for index in chosen])
        owners = chosen.repeat(self._sizes[chosen])
        holds = sparse.csr_array((np.ones(len(rows), dtype=np.intp), (owners, rows)))
        pairs = sparse.triu(holds @ holds.T, k=1).tocoo()
        frame = pd.DataFrame({"region": pairs.row, "other": pairs.col, "shared": pairs.data})
        frame.insert(0, "class", self.model.region_classes_[pairs.row])
        order = np.lexsort((pairs.col, pairs.row, -pairs.data))
        return frame.iloc[order].reset_index(drop=True)

    def conditions(self, region: int) -> list[str]:
        """Return one region's rule, a condition a line."""
        return self.rules.conditions(region) or ["any row"]

    def measure(self, region: int, quantity: str) -> float:
        """Return one region's "diameter" or "volume", or NaN if it gives none."""
        value = getattr(self.model.regions_[region], quantity, None)
        is_known = isinstance(value, Real) and not self.rules.is_shapeless(region)
        return float(cast(float, value)) if is_known else np.nan

    def __repr__(self) -> str:
        return as_text(outline(self))

    def _repr_html_(self) -> str:
        return as_html(outline(self))

    @cached_property
    def _curves(self) -> list[FloatArray]:
        model, curves = self.model, []
        weights = np.ones(model.summary_.class_rows.sum())
        for label, n_rows in enumerate(model.summary_.class_offered):
            own = [
                model.region_members_[at] for at in np.flatnonzero(model.region_labels_ == label)
            ]
            gains = [gain for _, gain in greedy_cover(own, weights)]
            curves.append(np.cumsum([0.0, *gains]) / max(n_rows, 1))
        return curves
