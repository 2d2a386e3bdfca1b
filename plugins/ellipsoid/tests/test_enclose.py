"""The solvers, against known ellipsoids, each other and John's certificate."""

import itertools
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import nnls

from convexcover_ellipsoid import Ellipsoid, newton

SOLVERS = ["auto", "cvxpy", "iterative"]

# points, centre, semi-axes, {probe: distance}
KNOWN = {
    "cube far from the origin": (
        list(itertools.product([400, 500], [1000, 1100], [9000, 9100])),
        [450, 1050, 9050],
        [50 * math.sqrt(3)] * 3,
        {(450, 1050, 9150): 100 - 50 * math.sqrt(3)},
    ),
    "segment": ([[0, 0], [2, 0]], [1, 0], [1], {(1, 0): 0, (1, 3): 3, (5, 4): 5}),
    "triangle": (
        [[0, 0], [1, 0], [0, 1]],
        [1 / 3, 1 / 3],
        [math.sqrt(2) / 3, math.sqrt(2 / 3)],
        {(0, 0): 0, (-1, -1): math.sqrt(2)},
    ),
    "long cross": (
        [[10, 0], [-10, 0], [0, 1], [0, -1]],
        [0, 0],
        [1, 10],
        {(12, 0): 2, (0, 3): 2, (0, 0): -1},
    ),
    "repeated point": ([[3, -1]] * 3, [3, -1], [], {(3, -1): 0, (0, 3): 5}),
    "one dimension": ([[0], [1], [4]], [2], [2], {(1,): -1, (7,): 3}),
    "square in space": (
        list(itertools.product([-1, 1], [-1, 1], [5])),
        [0, 0, 5],
        [math.sqrt(2)] * 2,
        {(0.5, 0.5, 5): 0, (0, 1, 7): 2},
    ),
}


def cloud(kind, count, d, rng):
    Z = rng.normal(size=(count, d))
    sphere = Z / np.linalg.norm(Z, axis=1, keepdims=True)
    return {
        "gaussian": Z,
        "heavy tails": Z**3,
        "cospherical": sphere,
        "nearly cospherical": sphere + 10 ** rng.uniform(-11, -3) * rng.normal(size=Z.shape),
        "lattice": np.round(Z).clip(-1, 1),
        "repeated": Z[rng.integers(count // 2, size=count)],
        "nearly repeated": Z[rng.integers(count // 2, size=count)] + 10 ** rng.uniform(-9, -3) * Z,
        "flat": Z[:, : d // 2 + 1] @ rng.normal(size=(d // 2 + 1, d)),
    }[kind]


KINDS = [
    "gaussian",
    "heavy tails",
    "cospherical",
    "nearly cospherical",
    "lattice",
    "repeated",
    "nearly repeated",
    "flat",
]


def johns_residual(region, Z):
    """The least ellipsoid is the one whose contact points can be weighted to be isotropic."""
    U = (Z - region.center) @ region.axes.T / region.semi_axes
    contacts = U[np.linalg.norm(U, axis=1) > 1 - 1e-7]
    lifted = np.column_stack([np.ones(len(contacts)), contacts * math.sqrt(U.shape[1])])
    rows, columns = np.triu_indices(lifted.shape[1])
    moments = (lifted[:, rows] * lifted[:, columns]).T
    return nnls(moments, (rows == columns).astype(float), maxiter=100 * len(contacts))[1]


def stretch(region):
    return region.axes.T * region.semi_axes @ region.axes


def apart(a, b):
    """Bound the Hausdorff distance."""
    return np.linalg.norm(a.center - b.center) + np.linalg.norm(stretch(a) - stretch(b), 2)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("case", KNOWN)
def test_known_ellipsoids_in_any_row_order(case, solver):
    points, center, semi_axes, probes = KNOWN[case]
    rng = np.random.default_rng(0)
    for _ in range(8):
        Z = rng.permutation(np.array(points, dtype=float))
        region = Ellipsoid(solver=solver).enclose(Z)
        within = 1e-6 * np.ptp(Z, axis=0).max()
        assert region.contains(Z).all()
        assert region.center == pytest.approx(center, abs=within)
        assert region.semi_axes == pytest.approx(semi_axes, abs=within)
        distances = region.directed_distance(np.array(list(probes)))
        assert distances == pytest.approx(list(probes.values()), abs=within)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("count", "d"), [(6, 2), (300, 2), (40, 3), (200, 6), (90, 25)])
def test_iteration_meets_johns_condition(kind, count, d):
    for seed in range(5):
        Z = cloud(kind, count, d, np.random.default_rng(seed))
        region = Ellipsoid(solver="iterative").enclose(Z)
        assert region.contains(Z).all()
        assert johns_residual(region, Z) < 1e-6


def test_two_hundred_dimensions():
    Z = np.random.default_rng(0).normal(size=(230, 200))
    region = Ellipsoid().enclose(Z)
    assert region.contains(Z).all()
    assert johns_residual(region, Z) < 1e-6
    assert Ellipsoid().enclose(Z[:50]).axes.shape == (49, 200)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("count", "d"), [(12, 2), (30, 3), (40, 6)])
def test_iteration_agrees_with_cvxpy(kind, count, d):
    Z = cloud(kind, count, d, np.random.default_rng(1))
    conic = Ellipsoid(solver="cvxpy")
    region = conic.enclose(Z)
    assert region.contains(Z).all()
    extent = np.linalg.norm(np.ptp(Z, axis=0))
    assert apart(region, Ellipsoid(solver="iterative").enclose(Z)) < conic.traits.accuracy * extent


@pytest.mark.parametrize(("solver", "error"), [("cvxpy", 1e-5), ("iterative", 1e-7)])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
@pytest.mark.parametrize(("offset", "thinness"), [(0, 1), (1e7, 1), (0, 1e-8), (1e3, 1e-5)])
def test_turned_box_at_any_scale_offset_and_thinness(solver, error, scale, offset, thinness):
    half = scale * np.array([thinness, 2, 3])
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    Z = np.array(list(itertools.product([-1, 0, 1], repeat=3))) * half @ turn + offset * scale
    region = Ellipsoid(solver=solver).enclose(Z)
    assert region.contains(Z).all()
    assert region.semi_axes == pytest.approx(math.sqrt(3) * half, rel=error, abs=0)


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("thickness", 10.0 ** np.arange(-16, -2))
def test_nearly_flat_points_are_held(thickness, offset):
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(30, 2)) @ rng.normal(size=(2, 5)) + thickness * rng.normal(size=(30, 5))
    region = Ellipsoid().enclose(Z + offset)
    assert region.contains(Z + offset).all()
    assert region.diameter < 3 * np.linalg.norm(np.ptp(Z, axis=0))


def test_auto_turns_to_cvxpy_when_the_iteration_is_cut_short(monkeypatch):
    Z = np.random.default_rng(0).normal(size=(30, 3))
    monkeypatch.setattr(newton, "MOST_STEPS", 1)
    rough = Ellipsoid(solver="iterative").enclose(Z)
    assert rough.contains(Z).all()
    assert Ellipsoid().enclose(Z).volume == Ellipsoid(solver="cvxpy").enclose(Z).volume
    assert Ellipsoid().enclose(Z).volume < rough.volume


def test_auto_does_not_load_cvxpy():
    script = (
        "import sys, numpy, convexcover_ellipsoid as e;"
        "e.Ellipsoid().enclose(numpy.random.default_rng(0).normal(size=(30, 3)));"
        "assert 'cvxpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_cvxpy_gives_the_same_answers_under_threads():
    clouds = np.random.default_rng(0).normal(size=(8, 15, 3))
    enclose = Ellipsoid(solver="cvxpy").enclose
    with ThreadPoolExecutor(4) as pool:
        regions = list(pool.map(enclose, clouds))
    assert all(apart(region, enclose(Z)) == 0 for region, Z in zip(regions, clouds, strict=True))


def test_unknown_solver_lists_the_known_ones():
    with pytest.raises(ValueError, match="auto, cvxpy, iterative"):
        Ellipsoid(solver="scs")
