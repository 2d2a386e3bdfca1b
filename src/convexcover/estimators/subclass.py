"""The convex subclass method as a classifier."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from sklearn.utils import check_scalar

from convexcover.engine.classes import ClassCovers, Recipe
from convexcover.engine.cover import PATIENCE, Algorithm, RandomState, make_rng
from convexcover.engine.editing import edit, neighbour_leads
from convexcover.engine.sample import Sample
from convexcover.estimators.base import RegionClassifier
from convexcover.estimators.embedding import Embedding
from convexcover.estimators.scaling import Scale
from convexcover.estimators.schema import Missing
from convexcover.protocol import Exclusion, FloatArray, IndexArray, Representation
from convexcover.registry import get_representation

ClassWeight = Literal["balanced"] | Mapping[Any, float] | None

#: How many neighbours vote when the class weights differ and `edit` is not given.
VOTERS = 9


class CoverClassifier(RegionClassifier):
    """A classifier whose regions cover each class against the rest."""

    class_weight: ClassWeight
    max_regions: int | None

    def _class_weights(self, labels: IndexArray) -> FloatArray:
        """Return a weight for each class, such that the rows weigh 1 on average."""
        counts = np.bincount(labels)
        if self.class_weight is None:
            return np.ones(len(counts))
        if isinstance(self.class_weight, Mapping):
            classes = self.classes_.tolist()
            # A label that is absent is no fault if all the others are named: this may be a fold.
            unknown = [label for label in self.class_weight if label not in classes]
            if unknown and any(label not in self.class_weight for label in classes):
                raise ValueError(f"class_weight names {unknown[0]!r}; the classes are {classes}.")
            weights = np.array([self.class_weight.get(label, 1) for label in classes], dtype=float)
        elif isinstance(self.class_weight, str) and self.class_weight == "balanced":
            weights = 1 / counts
        else:
            raise ValueError(
                f'class_weight must be "balanced", a dict or None, not {self.class_weight!r}.'
            )
        if not (np.isfinite(weights) & (weights > 0)).all():
            raise ValueError(f"class_weight must be positive and finite, not {self.class_weight}.")
        return weights * len(labels) / (weights @ counts)

    def _check_max_regions(self) -> None:
        if self.max_regions is not None:
            check_scalar(self.max_regions, "max_regions", Integral)
            if self.max_regions < len(self.classes_):
                raise ValueError(
                    f"max_regions={self.max_regions} is too few: "
                    f"each of the {len(self.classes_)} classes needs a region."
                )

    def _keep_covers(self, embedding: Embedding, covers: ClassCovers, rows: IndexArray) -> Self:
        """End a fit whose sample was made from these training `rows`."""
        sample, pieces = covers.sample, covers.pieces
        members = [rows[each] for each in sample.rows_of([piece.members for piece in pieces])]
        points = (sample.points[covers.defining_points(piece)] for piece in pieces)
        return self._keep(embedding, covers.atlas(), covers.labels, members, points)


class SubclassClassifier(CoverClassifier):
    """Cover each class with convex regions, and send a new row to the nearest region.

    The defaults are the method of Takigawa, Kudo and Nakamura. For accuracy without settings, use
    `SubclassClassifierCV`.

    Parameters
    ----------
    representation : str or Representation
        The shape of the regions. Its options are reached as ``representation__NAME``.
    algorithm : {"incremental", "nearest", "exact"}
        See `subclass_cover`.
    xi, delta, margin
        See `Exclusion`. The margin is in scaled units.
    scale : {"range", "standard", "blended"} or None
        How numeric columns are scaled, wild outliers aside: by their range, by their standard
        deviation, or half by that and half by rank. None leaves them raw.
    patience : int
        How many refusals in a row end a subclass under "nearest".
    edit : int or None
        Leave out each row whose label this many nearest neighbours outvote. None means no
        editing, or 9 neighbours if the class weights differ, since weights act through the vote.
    min_gain : float or None
        Keep, by greedy set cover, only the regions that add at least this many rows.
    max_regions : int or None
        Keep, by greedy set cover, at most this many. No class loses its last region.
    thin : float
        Drop the members that move a region by less than this share of their own distance to the
        other classes.
    class_weight : dict, "balanced" or None
        Weighs the rows in votes and gains.
    categorical : list of str or int, or None
        Numeric columns that hold codes. Text, categorical and boolean columns need no naming.
    missing : {"fill", "error"}
        Fill a numeric gap with the median and count a categorical one as a category, or refuse.
    random_state : int, Generator, RandomState or None
    n_jobs : int or None
        Workers, under joblib. The model does not depend on their number.
    """

    def __init__(
        self,
        representation: str | Representation = "ball",
        *,
        algorithm: Algorithm = "incremental",
        xi: float = 0,
        delta: float | None = None,
        margin: float = 0,
        scale: Scale | None = "range",
        patience: int = PATIENCE,
        edit: int | None = None,
        min_gain: float | None = None,
        max_regions: int | None = None,
        thin: float = 0,
        class_weight: ClassWeight = None,
        categorical: Iterable[Hashable] | None = None,
        missing: Missing = "fill",
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> None:
        self.representation = representation
        self.algorithm = algorithm
        self.xi = xi
        self.delta = delta
        self.margin = margin
        self.scale = scale
        self.patience = patience
        self.edit = edit
        self.min_gain = min_gain
        self.max_regions = max_regions
        self.thin = thin
        self.class_weight = class_weight
        self.categorical = categorical
        self.missing = missing
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Cover each class of `y` in `X`, an array or a pandas or polars frame."""
        exclusion = Exclusion(margin=self.margin, xi=self.xi, delta=self.delta)
        shape = get_representation(self.representation)
        recipe = Recipe(shape, self.algorithm, exclusion, self.patience)
        self._check_steps()
        schema, table, labels = self._read_training(X, y)
        self._check_max_regions()

        embedding, weights = Embedding.learn(schema, table, self.scale), self._class_weights(labels)
        sample = Sample.merge(embedding.points(table), labels, weights[labels])
        if voters := VOTERS if self.edit is None and np.ptp(weights) > 0 else self.edit:
            sample = edit(sample, neighbour_leads(sample, voters))
        covers = ClassCovers.grow(sample, recipe, make_rng(self.random_state), self.n_jobs)
        if self.min_gain is not None or self.max_regions is not None:
            covers = covers.prune(self.min_gain or 0, self.max_regions)
        covers = covers.enclose(self.thin, self.n_jobs)
        return self._keep_covers(embedding, covers, np.arange(len(table)))._summarise(table, labels)

    def _check_steps(self) -> None:
        check_scalar(self.edit or 0, "edit", Integral, min_val=0)
        if not check_scalar(self.min_gain or 0, "min_gain", Real) >= 0:
            raise ValueError(f"min_gain must be None or at least 0, not {self.min_gain}.")
        if not 0 <= check_scalar(self.thin, "thin", Real) <= 1:
            raise ValueError(f"thin must lie between 0 and 1, not {self.thin}.")
