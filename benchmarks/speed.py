"""Each shape's compiled path against the way that it would otherwise be done, on one thread."""

import numpy as np
from sklearn.preprocessing import MinMaxScaler, minmax_scale
from threadpoolctl import threadpool_limits

import contenders
import convexcover as cc
import datasets
from measuring import geometric_mean, show, timed
from peers import miniball_loop
from peers.cvxpy_growth import CvxpyEllipsoid
from peers.qhull_hull import QhullHull

# A peer gets as many rows as it can finish in seconds.
BALLS_SMALL = {"glass": None, "wine": None, "vehicle": None, "sonar": None, "pendigits": 3000}
BALLS_LARGE = dict.fromkeys(["page-blocks", "segment", "pendigits", "letter"], 4000)
BALLS_LARGE |= dict.fromkeys(["satimage", "magic", "spambase", "optdigits", "banana"], 2000)
ELLIPSOIDS = {"banana": 600, "page-blocks": 150, "magic": 150, "shuttle": 150, "segment": 300}
#: Sets, and how many of their first columns the decision list gets, on 600 rows.
LISTS = {"magic": 6, "pendigits": 7, "letter": 7, "satimage": 8, "shuttle": 8}


def against_the_rest(folder, name, rows):
    X, y = datasets.load(folder, name, rows)
    X = minmax_scale(X.to_numpy(float))
    return [(X[y == label], X[y != label]) for label in np.unique(y)]


def race_covers(folder, sets, ours, theirs):
    """Time two ways to the same covers, and say what share of their subclasses are the same."""
    table = {}
    for name, rows in sets.items():
        problems = against_the_rest(folder, name, rows)
        ours(*(points[:30] for points in problems[0]))  # compiles
        (fast, seconds), (slow, peer_seconds) = (
            timed(lambda way=way, problems=problems: [way(*each) for each in problems])
            for way in (ours, theirs)
        )
        same = [
            any(np.array_equal(members, other) for other in their_cover)
            for cover, their_cover in zip(fast, slow, strict=True)
            for members in cover
        ]
        table[name] = {"% same": 100 * np.mean(same), **times(seconds, peer_seconds)}
    return table


def race_classifiers(splits, ours, theirs):
    table = {}
    for name, (X, X_test, y, y_test) in splits:
        ours().fit(X[:200], y[:200])  # compiles
        (model, seconds), (peer, peer_seconds) = (
            timed(lambda make=make, X=X, y=y: make().fit(X, y)) for make in (ours, theirs)
        )
        table[name] = {
            "accuracy": 100 * np.mean(model.predict(X_test[:1000]) == y_test[:1000]),
            "peer's": 100 * np.mean(peer.predict(X_test[:1000]) == y_test[:1000]),
            **times(seconds, peer_seconds),
        }
    return table


def times(seconds, peer_seconds):
    return {"ms": 1e3 * seconds, "peer's ms": 1e3 * peer_seconds, "ratio": peer_seconds / seconds}


def covering(shape, algorithm):
    def cover(positives, negatives):
        found = cc.subclass_cover(positives, negatives, shape, algorithm=algorithm, random_state=0)
        return [subclass.members for subclass in found]

    return cover


def balls(folder, sets):
    def loop(positives, negatives):
        return miniball_loop.cover(positives, negatives, np.random.default_rng(0))

    return race_covers(folder, sets, covering("ball", "incremental"), loop)


def boxes(folder):
    return race_classifiers(
        ((name, datasets.split(folder, name)) for name in datasets.LARGE),
        lambda: cc.SubclassClassifier("box", algorithm="nearest", random_state=0),
        lambda: contenders.hyperboxes().set_params(columntransformer=MinMaxScaler(clip=True)),
    )


def ellipsoids(folder):
    ways = covering("ellipsoid", "nearest"), covering(CvxpyEllipsoid(), "nearest")
    return race_covers(folder, ELLIPSOIDS, *ways)


def lists(folder):
    def splits():
        for name, d in LISTS.items():
            X, X_test, y, y_test = datasets.split(folder, name)
            yield f"{name}, {d} columns", (X[:600, :d], X_test[:, :d], y[:600], y_test)

    return race_classifiers(
        splits(),
        lambda: cc.DecisionListClassifier("hull", uncovered="default"),
        lambda: cc.DecisionListClassifier(QhullHull(), uncovered="default"),
    )


RACES = {
    "small-balls": lambda folder: balls(folder, BALLS_SMALL),
    "1000-balls": lambda folder: balls(folder, dict.fromkeys(BALLS_LARGE, 1000)),
    "balls": lambda folder: balls(folder, BALLS_LARGE),
    "boxes": boxes,
    "ellipsoids": ellipsoids,
    "lists": lists,
}


def main():
    parser = datasets.parser(__doc__)
    parser.add_argument("--races", nargs="+", choices=RACES, default=list(RACES))
    options = parser.parse_args()
    for race in options.races:
        table = RACES[race](options.data)
        ratio = geometric_mean([row["ratio"] for row in table.values()])
        show(race, table | {"geometric mean": {"ratio": ratio}}, 1)
    problems, exact = against_the_rest(options.data, "iris", None), covering("ball", "exact")
    _, seconds = timed(lambda: [exact(*each) for each in problems], patience=10)
    print(f'\n"exact" with balls, on all of iris: {seconds:.2f} s')


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
