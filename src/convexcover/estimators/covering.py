"""What the two subclass classifiers share."""

from numbers import Integral
from typing import Self

from sklearn.utils import check_scalar

from convexcover.engine.classes import ClassCovers
from convexcover.estimators.base import RegionClassifier
from convexcover.estimators.embedding import Embedding
from convexcover.estimators.labels import ClassWeight
from convexcover.protocol import IndexArray


class CoverClassifier(RegionClassifier):
    """A classifier whose regions cover each class against the rest."""

    class_weight: ClassWeight
    max_regions: int | None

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
