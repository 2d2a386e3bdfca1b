"""The kept files of every format give the answers that they gave when they were written."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import convexcover as cc
from cli.running import command
from convexcover.registry import default_registry
from convexcover.storage.models.archive import VERSION
from verify.specimens import MeanBall

FOLDERS = [Path(__file__).parent / "model_files" / f"format-{n}" for n in range(1, VERSION + 1)]
FILES = [file for folder in FOLDERS for file in sorted(folder.glob("varied/*.model"))]


@pytest.fixture(autouse=True)
def plugin(monkeypatch):
    monkeypatch.setitem(default_registry().by_name, MeanBall.name, MeanBall())


def test_every_format_has_files():
    assert {file.parents[1] for file in FILES} == set(FOLDERS)


@pytest.mark.parametrize("file", sorted(FOLDERS[0].glob("*.model")), ids=lambda file: file.stem)
def test_the_first_files(file):
    rows, _ = cc.read_table(file.with_name("rows.csv"))
    model, answers = cc.load(file), pd.read_csv(file.with_suffix(".csv"))
    assert list(model.predict(rows)) == list(answers.pop("prediction"))
    np.testing.assert_allclose(model.decision_function(rows), answers, rtol=1e-5, atol=1e-6)
    assert model.table_schema_.target == "kind"


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parts[-3]}-{file.stem}")
def test_a_kept_model_says_what_it_said(file, saved_again, tmp_path):
    model, said = cc.load(file), json.loads(file.with_name("answers.json").read_text())[file.stem]
    if saved_again:
        cc.save(model, tmp_path / "again")
        model = cc.load(tmp_path / "again")
    X = pd.read_csv(file.with_name("rows.csv"))[model.feature_names_in_]
    assert stored_words(str(model.describe())) == stored_words(said.pop("describe"))
    assert [rows.tolist() for rows in model.region_members_] == said.pop("members")
    assert model.predict(X).tolist() == np.ravel(said.pop("predict")).tolist()
    assert_explains_alike(model.explain(X).to_csv(index=False), said.pop("explain"), file)
    far = X.assign(**{name: X[name].fillna(0) + 1000 for name in X.select_dtypes("number")})
    assert model.unusual(far).min() > 0.99
    for method, answers in said.items():
        found = np.c_[getattr(model, method)(X)]
        np.testing.assert_allclose(found, answers, rtol=1e-6, atol=1e-7)


def stored_words(description):
    """Drop the line breaks, and the importances, which are worked out anew and have improved."""
    return re.sub(r"(Columns that keep the classes apart)(\n .*)+", r"\1", description).split()


def assert_explains_alike(found, said, file):
    """The shares of columns may differ by their rounding, as format 1 had finite differences."""
    found, said = (pd.read_csv(io.StringIO(text), keep_default_na=False) for text in (found, said))
    if file.parents[1] == FOLDERS[0]:  # which ranked the distance to the regions too
        new, old = found.pop("unusual"), said.pop("unusual")
        assert (new**2 < old + 0.05).all()
        assert 0.2 < new.mean() < 0.8
    for column in ("distance_from", "runner_up_from"):
        for texts in zip(found.pop(column), said.pop(column), strict=True):
            new, old = (dict(re.findall(r"(\w+) (\d+)%", text)) for text in texts)
            for name in new.keys() & old.keys():
                assert abs(int(new[name]) - int(old[name])) <= 1
            assert sum(map(int, new.values())) == pytest.approx(sum(map(int, old.values())), abs=6)
    pd.testing.assert_frame_equal(found, said, rtol=1e-5, atol=1e-7, check_dtype=False)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_commands_file_remembers_its_table(folder):
    files = [folder / "command" / name for name in ("fitted.model", "rows.csv")]
    found = pd.read_csv(io.StringIO(command("predict", *files, "--proba").out))
    pd.testing.assert_frame_equal(found, pd.read_csv(folder / "command" / "answers.csv"))
