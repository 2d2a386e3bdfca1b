"""Figure 3 of the convex subclass paper: the balls and the decision boundaries of three methods."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Circle

import convexcover as cc
import datasets
from peers.catch_digraph import CatchDigraphClassifier

COLOURS, MARKERS = ("#0072b2", "#d55e00"), "o^"


def subclass(X, y, xi):
    model = cc.SubclassClassifier("ball", algorithm="exact", xi=xi, scale=None).fit(X, y)
    return model, [(ball.center, ball.radius) for ball in model.regions_]


def catch_digraph(X, y):
    model = CatchDigraphClassifier().fit(X, y)
    return model, list(zip(model.centers_, model.radii_, strict=True))


def draw(axes, model, balls, X, y):
    margin = 0.2 * np.ptp(X, axis=0)
    across, up = np.linspace(X.min(axis=0) - margin, X.max(axis=0) + margin, 400).T
    grid = np.stack(np.meshgrid(across, up), axis=-1)
    sides = model.predict(grid.reshape(-1, 2)).reshape(grid.shape[:2])
    axes.contourf(across, up, sides, levels=[-0.5, 0.5, 1.5], colors=COLOURS, alpha=0.12)
    axes.contour(across, up, sides, levels=[0.5], colors="black", linewidths=1.3)
    for (center, radius), label in zip(balls, model.region_classes_, strict=True):
        axes.add_patch(Circle(center, radius, fill=False, color=COLOURS[label], linewidth=0.7))
    for label, (colour, marker) in enumerate(zip(COLOURS, MARKERS, strict=True)):
        axes.scatter(*X[y == label].T, s=16, color=colour, marker=marker, zorder=3)
    axes.set(xlim=across[[0, -1]], ylim=up[[0, -1]], xticks=[], yticks=[], aspect="equal")


def main():
    parser = datasets.parser(__doc__)
    parser.add_argument("--rows", type=int, default=60, help="how many rows of the set to draw")
    parser.add_argument("--output", type=Path, default=Path("subclass-figure.png"))
    args = parser.parse_args()

    names = args.sets or ["banana"]
    figure, rows = plt.subplots(
        len(names), 3, figsize=(12, 4.3 * len(names)), layout="constrained", squeeze=False
    )
    for name, row in zip(names, rows, strict=True):
        frame, labels = datasets.load(args.data, name, args.rows)
        classes, y = np.unique(labels, return_inverse=True)
        if frame.shape[1] != 2 or len(classes) != 2:
            parser.error(f"{name} cannot be drawn: it needs two columns and two classes.")
        X = frame.to_numpy()
        panels = {
            "Subclass": subclass(X, y, xi=0),
            "Relaxed subclass, ξ = 1": subclass(X, y, xi=1),
            "Class cover catch digraph": catch_digraph(X, y),
        }
        for axes, (title, (model, balls)) in zip(row, panels.items(), strict=True):
            draw(axes, model, balls, X, y)
            axes.set_title(f"{title}: {len(balls)} balls")
    figure.savefig(args.output, dpi=110)


if __name__ == "__main__":
    main()
