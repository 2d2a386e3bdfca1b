"""CH1 as a classifier."""

from collections.abc import Hashable, Iterable
from typing import Any, Literal, Self, cast

import numpy as np

from convexcover.engine.cover import RandomState, make_rng
from convexcover.estimators.classifier import RegionClassifier
from convexcover.features.frames import as_columns
from convexcover.features.scaling import Scale
from convexcover.features.schema import Missing
from convexcover.fitting.lists.fit import fit_list
from convexcover.fitting.sampling import group_codes
from convexcover.model.decisions import DecisionList
from convexcover.progress import Progress
from convexcover.protocol import BoolArray, Representation
from convexcover.registry import get_representation


class DecisionListClassifier(RegionClassifier):
    """CH1, by Newlands and Webb: a list of rules, of which the first that covers a row decides.

    A rule is a region over the numeric columns and a set of values for each categorical one. The
    last rule is the default, for the largest class.

    A row's squared distance to a rule is that to its region, plus 1 for each category outside its
    sets, and so 0 if the rule covers it. `region_distances` gives these distances, and `apply` is
    the first rule at the least of them. Outside all rules, the default is nearer by a rounding
    where it would tie.

    Parameters
    ----------
    representation : str or Representation
        The shape of the regions. Its options are reached as ``representation__NAME``.
    uncovered : {"nearest", "default"}
        Where a row goes that no rule covers. "default" is the paper's classifier: its default
        rule covers everything, and the list ends at the first rule that mends no more training
        rows than it breaks. Under "nearest", cross-validation decides which rows a rule encloses,
        which values it allows, and whether a further rule helps. Each class then has a rule,
        unless identical rows of other classes outvote every one of its own.
    scale, categorical, missing
        As for `SubclassClassifier`.
    random_state : int, Generator, RandomState or None
        Draws the folds under "nearest".
    n_jobs : int or None
        Workers, under joblib. The model does not depend on their number.
    verbose : bool
        Show progress on standard error.

    Attributes
    ----------
    regions_ : list of Region
        Each rule's region, in the order of the list. A table with no numeric column is embedded
        as the single point 0, which every region then holds.
    region_members_ : list of ndarray
        The training rows that each rule covers, of any class, and whatever the rules before it do.
    """

    def __init__(
        self,
        representation: str | Representation = "hull",
        *,
        uncovered: Literal["nearest", "default"] = "nearest",
        scale: Scale | None = "range",
        categorical: Iterable[Hashable] | None = None,
        missing: Missing = "fill",
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.representation = representation
        self.uncovered = uncovered
        self.scale = scale
        self.categorical = categorical
        self.missing = missing
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Build the list for `y` from `X`, an array or a data frame.

        Rows with the same value in `groups` stay together in the folds of "nearest".
        `sample_weight` is as for `SubclassClassifier`.
        """
        if self.uncovered not in ("nearest", "default"):
            raise ValueError(f'uncovered must be "nearest" or "default", not {self.uncovered!r}.')
        shape, rng = get_representation(self.representation), make_rng(self.random_state)
        data = self._read_training(X, y, sample_weight)
        groups = None if groups is None else group_codes(groups, len(as_columns(X)))
        catch_all = self.uncovered == "default"
        with Progress(self.verbose) as progress:
            self.model_ = fit_list(
                data, groups, shape, self.scale, rng, self.n_jobs, progress, catch_all=catch_all
            )
        return self

    @property
    def value_sets_(self) -> list[dict[str, tuple[str | None, ...]]]:
        """For each rule, the categories that it allows in each column. None is a missing one."""
        schema = self.model_.schema
        names = [schema.names[position] for position in schema.categorical]
        # The last two codes are those of an unseen and of a missing category.
        values = [np.array([*categories, None, None]) for categories in schema.categories]
        columns = list(zip(names, values, self._list.value_sets, strict=True))
        return [
            {name: tuple(spelled[allowed[rule]].tolist()) for name, spelled, allowed in columns}
            for rule in range(self.n_regions_)
        ]

    @property
    def allowed_(self) -> BoolArray:
        """`value_sets_` as masks, (n_regions, n_values).

        Each column takes a place for each category, one for unseen and one for missing ones.
        """
        return self._list.allowed

    @property
    def catch_all_(self) -> bool:
        """Whether the last rule covers every row, whatever its region and its sets."""
        return self._list.catch_all

    @property
    def _list(self) -> DecisionList:
        return cast(DecisionList, self.model_.rule)
