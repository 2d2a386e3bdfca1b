"""Table 1 of the convex subclass paper: balls, SVMs and neighbours, by 10-fold validation."""

import warnings

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

import convexcover as cc
import datasets

SETS = ("iris", "glass", "wine")


def balls(**exclusion):
    return cc.SubclassClassifier("ball", algorithm="incremental", random_state=0, **exclusion)


def svm(C, gamma):
    return make_pipeline(StandardScaler(), SVC(C=C, gamma=gamma))


def neighbours(k):
    return make_pipeline(MinMaxScaler(), KNeighborsClassifier(k))


#: Each column of the paper's table: the model, and its published accuracy on `SETS`.
METHODS = {
    "subclass": (balls(), (96.0, 72.0, 94.9)),
    "subclass, ξ = 0.5": (balls(xi=0.5), (90.0, 63.1, 89.9)),
    "subclass, ξ = 0.5, δ = 0.1": (balls(xi=0.5, delta=0.1), (94.0, 65.0, 94.9)),
    "SVM, C = 1, γ = 0.01": (svm(1, 0.01), (88.0, 50.5, 97.8)),
    "SVM, C = 1, γ = 0.25": (svm(1, 0.25), (96.0, 68.7, 96.6)),
    "SVM, C = 100, γ = 0.01": (svm(100, 0.01), (96.0, 67.3, 96.1)),
    "SVM, C = 100, γ = 0.25": (svm(100, 0.25), (94.7, 61.9, 97.2)),
    "1 nearest neighbour": (neighbours(1), (96.0, 70.1, 94.9)),
    "5 nearest neighbours": (neighbours(5), (96.0, 65.9, 96.1)),
}


def summarise(model, X, y, repeats):
    """Return the accuracy over `repeats` 10-fold runs, and its deviation from run to run."""
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=repeats, random_state=0)
    right = np.array(
        [
            np.sum(clone(model).fit(X[train], y[train]).predict(X[test]) == y[test])
            for train, test in folds.split(X, y)
        ]
    )
    runs = 100 * right.reshape(repeats, 10).sum(axis=1) / len(y)
    return f"{runs.mean():.1f} ± {runs.std():.1f}"


def main():
    parser = datasets.parser(__doc__)
    parser.add_argument("--repeats", type=int, default=10, help="the paper took 1")
    args = parser.parse_args()
    # One class of glass has nine rows, for ten folds.
    warnings.filterwarnings("ignore", "The least populated class")

    sets = {name: datasets.load(args.data, name) for name in args.sets or SETS}
    print("| method |", *(f"{name} | paper |" for name in sets))
    print("|---|" + "--:|--:|" * len(sets))
    for method, (model, figures) in METHODS.items():
        paper = dict(zip(SETS, figures, strict=True))
        cells = (
            f"{summarise(model, X.to_numpy(), y, args.repeats)} | {paper.get(name, '')} |"
            for name, (X, y) in sets.items()
        )
        print(f"| {method} |", *cells, flush=True)


if __name__ == "__main__":
    main()
