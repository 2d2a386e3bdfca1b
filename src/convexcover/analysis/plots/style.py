"""What the plots share: the check of a model, colours, axes, and text that stays text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from sklearn.utils.validation import check_is_fitted

from convexcover.estimators.regions import RegionEstimator
from convexcover.protocol import FloatArray
from convexcover.wording import clipped

#: Keeps matplotlib from typesetting a name such as $x$.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
INK = "#3d4450"
#: Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"]
_LEGEND_ROWS, _MOST_IN_LEGEND = 15, 30


def check_drawable(estimator: object) -> None:
    """Refuse what is not a fitted estimator with regions."""
    if not isinstance(estimator, RegionEstimator):
        raise ValueError(
            f"A {type(estimator).__name__} has no regions to draw. From a search, pass "
            "best_estimator_, and from an ensemble one of its estimators_. From a pipeline, pass "
            "pipeline[-1], and any rows as pipeline[:-1].transform(X)."
        )
    check_is_fitted(estimator)


def class_colours(n_classes: int) -> FloatArray:
    """Return an RGB colour for each class, (n_classes, 3)."""
    if n_classes <= len(_COLOURS):
        return to_rgba_array(_COLOURS[:n_classes])[:, :3]
    if n_classes <= 10:
        return colormaps["tab10"](np.arange(n_classes))[:, :3]
    return colormaps["turbo"](np.linspace(0.03, 0.97, n_classes))[:, :3]


def prepared(ax: Axes | None) -> Axes:
    """Return `ax`, or new axes, with a quiet frame."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[:].set_color("#b8bec7")
    ax.tick_params(color="#b8bec7", labelcolor=INK, labelsize="small")
    return ax


def add_legend(ax: Axes, handles: Sequence[Artist], classes: Sequence[object], place: Any) -> None:
    """Name the classes: at this `place` if they are few, and beside the axes if they are many."""
    if len(classes) > _MOST_IN_LEGEND:
        return
    where: dict[str, Any] = {"loc": place, "framealpha": 0.9, "edgecolor": "none"}
    if len(classes) > len(_COLOURS):
        where = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
    plain_legend(ax, handles, classes, fontsize="small", **where)


def plain_legend(
    owner: Axes | Figure, handles: Sequence[Artist], names: Sequence[object], **options: Any
) -> None:
    """Add a legend that shows users' names as they are."""
    # The names go in afterwards, or those that begin with an underscore would be left out.
    columns = 1 + (len(names) - 1) // _LEGEND_ROWS
    legend = owner.legend(handles, ["-"] * len(names), ncols=columns, **options)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=clipped(name), **PLAIN)
