"""Draw docs/images/four-shapes.png: the four shapes on the same synthetic data."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import convexcover as cc
from convexcover.analysis.plots import RegionDisplay

IMAGE = Path(__file__).parents[1] / "docs" / "images" / "four-shapes.png"
SHAPES = {"ball": "Balls", "box": "Boxes", "ellipsoid": "Ellipsoids", "hull": "Hulls"}


def spiral(rows_an_arm=110, arms=3, seed=1):
    """Return arms that wind around each other, so that no class is convex."""
    rng = np.random.default_rng(seed)
    y = np.arange(arms).repeat(rows_an_arm)
    along = np.sqrt(rng.uniform(0.06, 1, len(y)))
    angle = 2 * np.pi * y / arms + 4.6 * along
    X = along[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return X + rng.normal(scale=0.045, size=X.shape), y


def main():
    X, y = spiral()
    figure = Figure(figsize=(12, 3.3), layout="constrained")
    for ax, (shape, title) in zip(figure.subplots(1, 4), SHAPES.items(), strict=True):
        model = cc.SubclassClassifier(
            shape, algorithm="nearest", scale=None, margin=0.04, min_gain=2, random_state=0
        ).fit(X, y)
        RegionDisplay.from_estimator(model, X, y, ax=ax, legend=False, grid_resolution=600)
        ax.set(xticks=[], yticks=[], xlabel="", ylabel="", aspect="equal")
        ax.set_title(f"{title}: {model.n_regions_} regions")
    figure.savefig(IMAGE, dpi=150)


if __name__ == "__main__":
    main()
