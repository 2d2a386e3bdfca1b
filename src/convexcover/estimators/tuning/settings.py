"""The settings that are searched, and how they turn rows into covers."""

from typing import NamedTuple, Self

import attrs
import numpy as np

from convexcover.engine.classes import ClassCovers, Recipe
from convexcover.engine.editing import edit, lead_of
from convexcover.engine.neighbours import typical_clearance
from convexcover.engine.sample import Sample
from convexcover.engine.smoothing import Bumps, SmoothVote
from convexcover.estimators.embedding import Embedding
from convexcover.estimators.scaling import Scale
from convexcover.estimators.tuning.codebooks import learn_codebooks
from convexcover.estimators.tuning.metrics import MetricKind, learn_metric
from convexcover.estimators.tuning.rows import Rows
from convexcover.progress import SILENT, Progress
from convexcover.protocol import Exclusion, FloatArray, Representation

#: The smooth votes among which validation chooses.
SHARPNESSES, PENALTIES = (0.3, 1.2, 5.0), (0.03, 0.2, 1.5)
#: The most rows that a metric is learned from.
METRIC_ROWS = 1000


class Geometry(NamedTuple):
    """How rows become weighted points. `one_hot` gives even a wide column an axis a category."""

    scale: Scale
    metric: MetricKind | None = None
    one_hot: bool = False
    balance: bool = False


class Smoothing(NamedTuple):
    sharpness: float
    penalty: float


class Settings(NamedTuple):
    """One candidate. `edit` is the lead in the smooth vote that a row needs in order to stay.

    `margin` is a share of the typical distance between the classes.
    """

    geometry: Geometry
    edit: float | None = 0.05
    margin: float = 0.2
    thin: float = 0.0
    min_gain: float = 1.0


@attrs.frozen(eq=False)
class Space:
    """Training rows in one geometry: the work that all its candidates share."""

    rows: Rows
    embedding: Embedding
    points: FloatArray
    sample: Sample

    @classmethod
    def learn(cls, rows: Rows, geometry: Geometry, seed: int) -> Self:
        """Embed `rows`, which are in random order."""
        rows = rows.balanced() if geometry.balance else rows
        codebooks = None if geometry.one_hot else learn_codebooks(rows)
        embedding = Embedding.learn(rows.schema, rows.table, rows.labels, geometry.scale, codebooks)
        if geometry.metric is not None:
            few = rows.sample(METRIC_ROWS, np.random.default_rng(seed))
            metric = learn_metric(geometry.metric, embedding.features(few.table), few.labels)
            embedding = attrs.evolve(embedding, metric=metric)
        points = embedding.points(rows.table)
        return cls(rows, embedding, points, Sample.merge(points, rows.labels, rows.weights))

    def vote(
        self, sharpness: float, penalties: tuple[float, ...], n_jobs: int | None = 1
    ) -> SmoothVote:
        n_landmarks = min(1000, int(12 * len(self.sample) ** 0.5), 200 + len(self.sample) // 10)
        bumps = Bumps.around(self.sample.points[:n_landmarks], sharpness)
        return SmoothVote.fit(
            bumps, self.points, self.rows.labels, self.rows.weights, penalties, n_jobs
        )

    def leads(self, smoothing: Smoothing, n_jobs: int | None) -> FloatArray:
        """Return by how much each point's label leads the smooth vote."""
        vote = self.vote(smoothing.sharpness, (smoothing.penalty,), n_jobs)
        return lead_of(vote.at(self.sample.points, n_jobs)[0], self.sample.labels)


def grow(
    sample: Sample,
    leads: FloatArray | None,
    representation: Representation,
    settings: Settings,
    seed: int,
    n_jobs: int | None = 1,
    progress: Progress = SILENT,
) -> tuple[ClassCovers, float]:
    """Edit and cover `sample`. Also return the typical distance between its classes."""
    if leads is not None and settings.edit is not None:
        sample = edit(sample, leads, settings.edit)
    unit = typical_clearance(sample)
    exclusion = Exclusion(margin=settings.margin * unit)
    recipe = Recipe(representation, "nearest", exclusion)
    return ClassCovers.grow(sample, recipe, np.random.default_rng(seed), n_jobs, progress), unit
