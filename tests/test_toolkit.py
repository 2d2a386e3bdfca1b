import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from convexcover import toolkit
from convexcover.toolkit import AffineHull, as_points, jit, tolerance


def test_tolerance_is_the_published_formula():
    Z = np.array([[1e6, -4.0], [1e6 + 3, 0.0]])
    expected = 1e-9 * 5 + 32 * 2.0**-52 * np.hypot(1e6 + 3, 4)
    assert tolerance(Z) == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
@pytest.mark.parametrize("rank", [0, 1, 3, 5])
def test_the_affine_hull_has_the_rank_of_its_points_far_from_the_origin(rank, scale):
    rng = np.random.default_rng(rank)
    Z = scale * (1e6 + rng.normal(size=(20, rank)) @ rng.normal(size=(rank, 5)))
    assert AffineHull.of(Z).dimension == rank


@pytest.mark.parametrize("d", [1, 3, 4, 9])
def test_projecting_columns_is_a_matrix_product(d):
    rng, heights = np.random.default_rng(d), np.empty(5)
    direction, columns = rng.normal(size=d), rng.normal(size=(d, 8))
    toolkit.project(direction, columns, 2, heights)
    np.testing.assert_allclose(heights, direction @ columns[:, 2:7])


def test_gram_schmidt_and_a_rotation_agree_with_qr():
    A = np.random.default_rng(0).normal(size=(4, 3))
    Q, R = np.linalg.qr(A)
    x, shares = A[:, 2].copy(), np.zeros(2)
    assert toolkit.orthogonalise(Q.T.copy(), 2, x, shares) == pytest.approx(R[2, 2] ** 2)
    np.testing.assert_allclose(shares, R[:2, 2])
    pair = A[:2].copy()
    toolkit.rotate(*pair, *toolkit.rotation(*pair[:, 0]))
    np.testing.assert_allclose(abs(pair), abs(np.linalg.qr(A[:2]).R), atol=1e-12)


def test_points_of_the_wrong_width_never_reach_a_kernel():
    with pytest.raises(ValueError, match=r"\(n, 3\), not \(1, 2\)"):
        as_points([[1, 2]], 3)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_in_a_kernel_that_returns_an_array_is_a_keyboard_interrupt():
    @jit
    def spin(steps):
        total = np.zeros(1)
        for step in range(steps):
            total[0] = np.sin(total[0] + step)
        return total, total

    def run():
        threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT)).start()
        while True:
            spin(2_000_000)

    spin(1)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run()
    finally:
        signal.signal(signal.SIGINT, previous)


def test_kernels_run_where_no_cache_can_be_written():
    # Code without a file has no place for a cache, like a read-only install and home.
    code = "from convexcover.toolkit import jit; print(jit(lambda x: x + 1)(1))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "2\n"


def test_a_cached_kernel_follows_a_change_in_another_subpackage(tmp_path):
    header, package = "from convexcover.toolkit import jit_lean\n", tmp_path / "shape"
    (package / "parts").mkdir(parents=True)
    (package / "__init__.py").write_text("")
    uses = {
        "a": ("from shape.parts.inner import inner", "inner()"),
        "b": ("import shape.parts.inner", "shape.parts.inner.inner()"),
        "c": ("from shape.parts.inner import VALUE", "VALUE"),
    }
    for name, (imports, call) in uses.items():
        outer = f"{header}{imports}\n@jit_lean\ndef outer(): return {call}"
        (package / f"{name}.py").write_text(outer)
    script = "from shape import a, b, c; print(a.outer(), b.outer(), c.outer())"
    for value in (1, 22, 22):
        inner = f"{header}VALUE = {value}\n@jit_lean\ndef inner(): return VALUE"
        (package / "parts" / "inner.py").write_text(inner)
        said = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path)
        assert list(map(int, said.split())) == [value] * 3
    assert len(list(package.glob("__pycache__/*outer*.nbi"))) == 2 * len(uses)
