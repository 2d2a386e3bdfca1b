"""The convex subclass method as a classifier."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

from convexcover.engine.cover import PATIENCE, Algorithm, RandomState, make_rng
from convexcover.estimators.online import OnlineClassifier
from convexcover.features.frames import as_columns
from convexcover.features.labels import ClassWeight
from convexcover.features.metric import MetricKind
from convexcover.features.scaling import Scale
from convexcover.features.schema import Missing
from convexcover.fitting.cover import fit_cover
from convexcover.fitting.settings import Start, Vote
from convexcover.progress import Progress
from convexcover.protocol import Representation


class SubclassClassifier(OnlineClassifier):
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
    relative_margin : bool
        Count the margin in units of the median distance from a row to the other classes.
    scale : {"range", "standard", "blended"} or None
        How numeric columns are scaled, outliers aside: by their range, by their standard
        deviation, or half by that and half by rank. None leaves them raw.
    metric : {"weighted", "learned", "whitened"} or None
        Learn a linear map that stretches the directions that tell the classes apart. The last two
        mix the columns.
    one_hot : bool
        If False, a column of over 32 categories gets a coordinate for each class, and not for
        each category.
    patience : int
        How many refusals in a row end a subclass under "nearest".
    vote : {"neighbours", "kernel"}
        Who decides, in editing, that a row is noise: its nearest neighbours, or a kernel ridge
        regression of the classes.
    edit : int, float or None
        Leave out each row that loses the vote. Under "neighbours" it is how many vote. Under
        "kernel" it is the lead, from 0 to 1, that a row's class needs. None leaves out only the
        rows that lose to their 9 neighbours because of the class weights.
    gamma, alpha : float
        The kernel's rate, over the typical squared distance between rows, and the ridge penalty.
    min_gain : float or None
        Keep, by greedy set cover, only the regions that add at least this many rows.
    max_regions : int or None
        Keep, by greedy set cover, at most this many. No class loses its last region.
    thin : float
        Drop the members that move a region by less than this share of their own distance to the
        other classes.
    max_samples : int or None
        Cover a random sample of about this many rows, which keeps small classes whole. Then try
        the model on all the rows, and take in any clean group that it gets wrong.
    refine : bool
        Move all the regions together to fit the nearest-region rule to the rows. The exclusion no
        longer holds, and a region's members are the rows of its class inside it. The shape must
        have `refine`.
    start : {"cover", "centres"}
        What is refined: the cover, or regions around a few cluster centres of each class. Those
        need no editing, growth or thinning, whose parameters then play no part.
    balance : bool
        Give every class the same weight, whatever `class_weight` says.
    keep_rows : bool or None
        Whether a pickle or a model file holds the training rows, which `partial_fit` and `forget`
        need after loading. None keeps them once `partial_fit` has been called.
    class_weight : dict, "balanced" or None
        Weighs the rows in votes and gains.
    categorical : list of str or int, or None
        Numeric columns that hold codes. Text, categorical and boolean columns need no naming.
    missing : {"fill", "error"}
        Fill missing cells, or refuse them. A missing number becomes the median, or a value beyond
        the range if being missing tells the classes apart. A missing category is a category.
    random_state : int, Generator, RandomState or None
    n_jobs : int or None
        Workers, under joblib. The model does not depend on their number.
    verbose : bool
        Show progress on standard error.
    """

    def __init__(
        self,
        representation: str | Representation = "ball",
        *,
        algorithm: Algorithm = "incremental",
        xi: float = 0,
        delta: float | None = None,
        margin: float = 0,
        relative_margin: bool = False,
        scale: Scale | None = "range",
        metric: MetricKind | None = None,
        one_hot: bool = True,
        patience: int = PATIENCE,
        vote: Vote = "neighbours",
        edit: float | None = None,
        gamma: float = 1.2,
        alpha: float = 0.2,
        min_gain: float | None = None,
        max_regions: int | None = None,
        thin: float = 0,
        max_samples: int | None = None,
        refine: bool = False,
        start: Start = "cover",
        balance: bool = False,
        keep_rows: bool | None = None,
        class_weight: ClassWeight = None,
        categorical: Iterable[Hashable] | None = None,
        missing: Missing = "fill",
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.representation = representation
        self.algorithm = algorithm
        self.xi = xi
        self.delta = delta
        self.margin = margin
        self.relative_margin = relative_margin
        self.scale = scale
        self.metric = metric
        self.one_hot = one_hot
        self.patience = patience
        self.vote = vote
        self.edit = edit
        self.gamma = gamma
        self.alpha = alpha
        self.min_gain = min_gain
        self.max_regions = max_regions
        self.thin = thin
        self.max_samples = max_samples
        self.refine = refine
        self.start = start
        self.balance = balance
        self.keep_rows = keep_rows
        self.class_weight = class_weight
        self.categorical = categorical
        self.missing = missing
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Cover each class of `y` in `X`, an array or a data frame.

        A whole number in `sample_weight` counts as so many copies of its row, so 0 leaves the row
        out. Other weights are scaled to average 1.
        """
        settings = self._settings()
        data = self._read_training(X, y, sample_weight, self.class_weight)
        if settings.can_go_on:
            data = self._remember(data, len(as_columns(X)))
        with Progress(self.verbose) as progress:
            rng = make_rng(self.random_state)
            self.model_ = fit_cover(data, settings, rng, self.n_jobs, progress)
        return self
