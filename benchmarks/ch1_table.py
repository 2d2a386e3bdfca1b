"""Table 1 of the CH1 paper: accuracy and size on 22 domains, over random 80/20 splits."""

import time

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import convexcover as cc
import datasets

#: As published: the hulls of CH1, the regions of C4.5, and the accuracy of each.
PAPER = {
    "balance-scale": (5.6, 108.2, 83.26, 76.67),
    "bcwo": (2.8, 33.2, 99.06, 99.42),
    "bupa": (3.7, 95.8, 58.77, 63.49),
    "cleveland": (3.7, 66.8, 55.54, 87.73),
    "echocardiogram": (2.6, 13.5, 70.81, 69.11),
    "german": (7.3, 76.4, 50.71, 60.66),
    "glass": (13.0, 49.4, 55.21, 66.18),
    "heart": (3.7, 11.4, 67.71, 80.29),
    "hepatitis": (2.0, 4.4, 40.51, 41.57),
    "horse-colic": (2.3, 9.6, 62.01, 77.03),
    "hungarian": (3.6, 55.2, 62.48, 88.55),
    "ionosphere": (5.0, 29.4, 90.83, 87.71),
    "iris": (3.0, 8.6, 69.85, 94.74),
    "new-thyroid": (3.0, 14.5, 75.78, 91.83),
    "page-blocks": (7.6, 14.8, 57.47, 87.20),
    "pid": (5.1, 39.0, 80.30, 82.34),
    "satimage": (5.8, 19.4, 72.36, 91.33),
    "segment": (22.0, 63.0, 91.94, 94.41),
    "shuttle": (4.8, 9.0, 66.32, 93.84),
    "sonar": (2.5, 31.6, 56.64, 74.12),
    "soybean-large": (19.7, 70.2, 81.01, 90.68),
    "wine": (3.0, 39.5, 84.04, 87.01),
}


def decision_list(uncovered):
    def fit(X, y, seed):
        model = cc.DecisionListClassifier(uncovered=uncovered, random_state=seed).fit(X, y)
        return model, model.n_regions_

    return fit


def pruned_tree(X, y, seed):
    """Stand in for C4.5: splits by entropy, and pruning chosen by cross-validation."""
    tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=seed)
    search = GridSearchCV(tree, {"ccp_alpha": [0.03, 0.01, 0.003, 0]}, cv=KFold(3))
    model = make_pipeline(datasets.to_numbers(), search).fit(X, y)
    return model, search.best_estimator_.get_n_leaves()


MODELS = {"nearest": decision_list("nearest"), "default": decision_list("default")}
MODELS["tree"] = pruned_tree


def measure(fit, X, y, n_splits):
    """Return the mean accuracy, size and CPU seconds of a fit."""
    runs = []
    for seed, (train, test) in enumerate(
        ShuffleSplit(n_splits, test_size=0.2, random_state=0).split(X)
    ):
        start = time.process_time()
        model, size = fit(X.iloc[train], y[train], seed)
        seconds = time.process_time() - start
        runs.append((100 * model.score(X.iloc[test], y[test]), size, seconds))
    return np.mean(runs, axis=0)


def print_row(name, classes, figures):
    """Print (accuracy, size) pairs as a row of a Markdown table."""
    cells = (f"{accuracy:.1f} ({size:.1f})" for accuracy, size in figures)
    print("|", " | ".join([name, classes, *cells]), "|", flush=True)


def main():
    parser = datasets.parser(__doc__)
    parser.add_argument("--splits", type=int, default=10, help="the paper took 100")
    args = parser.parse_args()

    print('| domain | classes | `"nearest"` | `"default"` | tree | paper: CH1 | paper: C4.5 |')
    print("|---|--:|--:|--:|--:|--:|--:|")
    table, seconds, n_small = [], {}, 0
    for name in args.sets or PAPER:
        X, y = datasets.load(args.data, name)
        ours = np.array([measure(fit, X, y, args.splits) for fit in MODELS.values()])
        hulls, leaves, ch1, c45 = PAPER.get(name, [np.nan] * 4)
        table.append([*ours[:, :2], (ch1, hulls), (c45, leaves)])
        seconds[name] = ours[:, 2]
        n_small += ours[0, 1] <= 2 * len(set(y))
        print_row(name, str(len(set(y))), table[-1])
    print_row("**mean**", "", np.mean(table, axis=0))
    print(f'\n"nearest" has at most twice as many rules as classes on {n_small} of {len(table)}.')
    print("\nCPU seconds a fit:", pd.DataFrame(seconds, index=list(MODELS)).T.round(2), sep="\n")


if __name__ == "__main__":
    main()
