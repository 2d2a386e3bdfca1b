import importlib
import os
import subprocess
import sys

import pandas as pd
import pytest
from sklearn.datasets import make_moons

import convexcover as cc
from convexcover.analysis import running
from convexcover.analysis.fingerprints import Fingerprints

X, y = make_moons(40, noise=0.2, random_state=0)
SHAPE = """
import attrs
import numpy as np
import convexcover as cc

PADDING, SETTINGS, WEIGHTS, LOG, COUNTS = 0.1, {"power": 1}, np.ones(2), [], {"calls": 0}

def padded(Z):
    LOG.append(len(Z))
    COUNTS["calls"] += 1
    return np.append(Z, Z + WEIGHTS * PADDING ** SETTINGS["power"], axis=0)

@attrs.frozen
class Padded:
    name = "padded"
    option: int = 1

    def enclose(self, Z):
        return cc.get_representation("box").enclose(padded(Z))
"""


@pytest.fixture
def fits(monkeypatch, tmp_path):
    """Return a function that compares, with the cache, and names the entries that it fitted."""
    attempt, fitted = running.attempt, []
    monkeypatch.setattr(running, "attempt", lambda *a: fitted.append(a[1].label) or attempt(*a))

    def fits(datasets=None, shapes=("box",), **options):
        fitted.clear()
        settings = {"baselines": "majority", "method": "paper", "cv": 2, "progress": False}
        settings |= options | {"cache": tmp_path / "cache"}
        fits.result = cc.compare_many(datasets or {"a": (X, y)}, shapes, **settings)
        return list(fitted)

    return fits


def test_only_what_has_changed_is_fitted_again(fits):
    assert len(fits()) == 4
    first = fits.result.comparisons["a"]
    assert fits({"renamed": (X.copy(), y)}) == []
    pd.testing.assert_frame_equal(fits.result.comparisons["renamed"], first)
    assert fits(max_regions=4) == ["box", "box"]
    moved = X.copy()
    moved[7, 1] += 1e-9
    assert len(fits({"a": (X, y), "cell": (moved, y), "labels": (X, 1 - y)})) == 8
    assert len(fits(random_state=1)) == len(fits(scoring="f1")) == 4


def test_an_interrupted_run_resumes_and_a_damaged_file_is_made_again(fits, tmp_path):
    class Interrupting:
        name = "interrupting"

        def enclose(self, Z):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fits(shapes=["box", Interrupting()])
    min((tmp_path / "cache").iterdir()).write_text('{"predicted": [')
    assert fits() == ["box", "majority", "majority"]


def test_a_failure_is_tried_again(fits):
    assert len(fits(max_regions=1)) == 4
    assert fits(max_regions=1) == ["box", "box"]


def in_a_notebook(source):
    exec(source, cells := {"__name__": "__main__"})
    return cells["Padded"]


@pytest.mark.parametrize(
    "edit",
    [("0.1", "0.2"), ('": 1', '": 2'), ("ones", "zeros"), ("Z + W", "Z - W"), ('"box"', '"ball"')],
)
def test_an_edit_in_a_notebook_is_noticed_and_use_is_not(edit):
    digest, shape = Fingerprints().of, in_a_notebook(SHAPE)()
    before = digest(shape)
    shape.enclose(X)
    assert before == digest(shape) == digest(in_a_notebook(SHAPE)())
    assert before != digest(in_a_notebook(SHAPE.replace(*edit))())
    assert before != digest(type(shape)(option=2))


def test_an_edit_to_a_module_that_a_plugin_imports_is_noticed(fits, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "cached_shape.py").write_text(f"{SHAPE}\ndef later():\n    import cached_helper\n")
    (tmp_path / "cached_helper.py").write_text("A = 1")
    shapes = ["box", importlib.import_module("cached_shape").Padded()]
    assert (len(fits(shapes=shapes)), fits(shapes=shapes)) == (6, [])
    (tmp_path / "cached_helper.py").write_text("A = 2")
    assert fits(shapes=shapes) == ["padded", "padded"]


def test_a_shape_given_by_name_counts_with_its_code(monkeypatch):
    digests = set()
    for source in (SHAPE, SHAPE.replace("0.1", "0.2")):
        known = cc.registry.default_registry().by_name
        monkeypatch.setitem(known, "padded", in_a_notebook(source)())
        digests.add(Fingerprints().of(cc.SubclassClassifierCV(["box", "padded"])))
    assert len(digests) == 2


def test_another_process_finds_the_same_digests(capsys):
    script = f"""{SHAPE}
from convexcover.analysis.fingerprints import Fingerprints
shapes = [Padded(), *map(cc.get_representation, ["ball", "box", "ellipsoid", "hull", "polytope"])]
print(Fingerprints().of(cc.SubclassClassifierCV(shapes), set("abcdefgh")))
"""
    in_a_notebook(script)
    reseeded = os.environ | {"PYTHONHASHSEED": "random"}
    there = subprocess.check_output([sys.executable, "-c", script], env=reseeded, text=True)
    assert there == capsys.readouterr().out
