"""The pictures of the report, each as a data URI."""

import base64
import io
import warnings
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from sklearn.dummy import DummyClassifier

from convexcover.analysis.display import spoken
from convexcover.analysis.plots import RegionDisplay
from convexcover.analysis.plots.style import INK, PLAIN, class_colours, plain_legend, prepared
from convexcover.analysis.study import Study
from convexcover.analysis.uncertainty import SHARES

_GREY = "#7d8694"


def charted(study: Study) -> list[str]:
    """Choose the entries whose size is known. A constant guess would only squash the rest."""
    known = study.means[(study.means["stored_numbers"] > 0) & study.means[study.metric].notna()]
    return [k for k in known.index if not isinstance(study.entries[k].estimator, DummyClassifier)]


def score_against_size(study: Study) -> str:
    """Plot each entry's score and its interval over its stored numbers."""
    figure = Figure(figsize=(10.75, 4.2), layout="constrained")
    draw_sizes(figure.subplots(), study.table.loc[charted(study)], study.metric)
    return as_uri(figure)


def draw_sizes(ax: Axes | None, rows: pd.DataFrame, metric: str) -> Axes:
    """Plot the column `metric` over "stored_numbers", with its interval if `rows` has one."""
    ax = prepared(ax)
    colours, markers = iter(class_colours(len(rows))), cycle("s^DvP<>X")
    handles = []
    for _, row in rows.iterrows():
        style: dict[str, Any] = (
            {"color": next(colours), "marker": "o", "markersize": 8, "zorder": 3}
            if row["kind"] == "shape"
            else {"color": _GREY, "marker": next(markers), "markerfacecolor": "white"}
        )
        size, ends = row["stored_numbers"], row.reindex([f"{metric}_low", f"{metric}_high"])
        ax.plot([size, size], ends.to_numpy(float), color=style["color"], alpha=0.45, lw=1.5)
        handles += ax.plot(size, row[metric], linestyle="", **style)
    ax.axhline(rows[metric].max(), color=_GREY, linewidth=0.7, linestyle=":", zorder=0)
    ax.set_xscale("log")
    decades = np.ptp(np.log10(rows["stored_numbers"]))
    ax.set_xlim(rows["stored_numbers"].min() / 2, rows["stored_numbers"].max() * 2)
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 3 else (1,)))
    ax.xaxis.set_major_formatter("{x:,.10g}")
    ax.xaxis.set_minor_formatter(NullFormatter())
    if metric in SHARES:
        ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
    ax.set_xlabel("stored numbers (log scale)", color=INK)
    ax.set_ylabel(spoken(metric), color=INK, **PLAIN)
    ax.spines[["top", "right"]].set_visible(False)
    plain_legend(ax, handles, rows.index, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def regions(model: Any, study: Study, is_wide: bool) -> str:
    """Plot a fitted model's regions among the rows."""
    figure = Figure(figsize=(10.75, 5.6) if is_wide else (5.8, 4.6), layout="constrained")
    y = study.classes[study.labels]
    shown = RegionDisplay.from_estimator(model, study.X, y, ax=figure.subplots())
    for crowd in (shown.regions_, shown.scatter_):
        crowd.set_rasterized(True)  # which keeps the page small
    return as_uri(figure)


def as_uri(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(rendered(figure, 'svg')).decode()}"


def rendered(figure: Figure, kind: str) -> bytes:
    """Return the figure as an "svg", "pdf" or "png" file."""
    # Text stays text, so the browser's fonts draw the scripts that matplotlib's lack.
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "convexcover"}
    undated = {"CreationDate" if kind == "pdf" else "Date": None}
    file = io.BytesIO()
    with rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(file, format=kind, dpi=140, metadata=undated)
    return file.getvalue()
