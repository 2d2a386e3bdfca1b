"""How time and memory grow with the rows, and what a second worker gains, on synthetic data."""

import tracemalloc
from functools import partial

import numpy as np
from sklearn.utils.validation import validate_data
from threadpoolctl import threadpool_limits

import convexcover as cc
from measuring import show, timed

SHAPES = ("ball", "box", "ellipsoid", "hull")


def clouds(n, apart, seed=0):
    """Two Gaussians in ten dimensions, whose means are `apart`."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 2
    return rng.normal(apart / 10**0.5 * y[:, None], size=(n, 10)), y


KINDS = {"separable": 10.0, "overlapping": 2.0}


def tuned_growth():
    table = {}
    for kind, apart in KINDS.items():
        X_test, y_test = clouds(20_000, apart, seed=1)
        for n in (100, 1000, 10_000, 100_000, 1_000_000):
            model, data = cc.SubclassClassifierCV(random_state=0), clouds(n, apart)
            seconds = timed(model.fit, *data)[1]
            tracemalloc.start()
            model.fit(*data)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            table[f"{kind}, {n:,}"] = {
                "seconds": seconds,
                "peak MB": peak / 1e6,
                "accuracy": 100 * model.score(X_test, y_test),
                "regions": model.n_regions_,
            }
    return table


def engine_growth():
    def seconds(shape, algorithm, apart, n):
        model = cc.SubclassClassifier(shape, algorithm=algorithm, random_state=0)
        return timed(model.fit, *clouds(n, apart), patience=0.3)[1]

    table = {}
    for algorithm in ("incremental", "nearest"):
        for shape in SHAPES:
            seconds(shape, algorithm, 2.0, 50)  # compiles
            table[f"{algorithm}, {shape}"] = {
                f"{kind}, {n:,}": seconds(shape, algorithm, apart, n)
                for kind, apart in KINDS.items()
                for n in (200, 2000)
            }
    return table


def second_worker():
    jobs = {
        "SubclassClassifier, balls": (cc.SubclassClassifier(), 12_000),
        "SubclassClassifier, hulls": (cc.SubclassClassifier("hull", algorithm="nearest"), 12_000),
        "SubclassClassifierCV": (cc.SubclassClassifierCV(), 2000),
        "SubclassClassifierCV, large": (cc.SubclassClassifierCV(), 50_000),
        "SubclassClassifierCV, hulls": (cc.SubclassClassifierCV("hull"), 2000),
    }
    table = {}
    for label, (model, n) in jobs.items():
        one, two = (
            timed(model.set_params(random_state=0, n_jobs=k).fit, *clouds(n, 2.0), patience=3)[1]
            for k in (1, 2)
        )
        table[f"{label}, {n:,} rows"] = {"one": one, "two": two, "ratio": one / two}
    return table


def one_row():
    table, (X, y) = {}, clouds(2000, 2.0)
    for shape in SHAPES:
        model = cc.SubclassClassifierCV(shape, random_state=0).fit(X, y)
        row = X[:1] + 0.1
        model.predict(row)  # compiles
        steps = {
            "predict": partial(model.predict, row),
            "scikit-learn's validation": partial(validate_data, model, row, reset=False),
        }
        table[shape] = {name: 1e6 * timed(step, patience=0.2)[1] for name, step in steps.items()}
    return table


if __name__ == "__main__":
    with threadpool_limits(1):
        cc.SubclassClassifierCV().fit(*clouds(200, 2.0))  # compiles
        show("SubclassClassifierCV, by rows", tuned_growth())
        show("SubclassClassifier: seconds, by rows", engine_growth(), 3)
        show("Seconds with one worker and with two, on two classes", second_worker())
        show("Microseconds for one row", one_row(), 0)
