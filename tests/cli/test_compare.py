import functools
import json
import sys

import numpy as np
import pandas as pd
import pytest

from cli.running import command

QUICK = ["-r", "box", "--method", "paper"]


@pytest.fixture
def run(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return functools.partial(command, "compare")


def test_it_prints_a_summary_and_writes_the_files(run, tmp_path):
    status, out, err = run("iris", *QUICK, "-o", "a.csv", "-o", "a.json", "--report", "a.html")
    assert status == 0
    assert "Read 150 rows" in err
    assert "Highest accuracy" in out
    assert max(map(len, out.splitlines())) <= 80
    assert pd.read_csv("a.csv")["entry"].tolist() == ["box", "majority", "logistic", "forest"]
    assert json.loads((tmp_path / "a.json").read_text())["rows"] == 150
    assert "Comparison on iris" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_the_seed_settles_the_scores(run):
    def scores(*seed):
        return run("iris", *QUICK, "-b", "none", *seed)[1].split("regions")[0]

    assert scores() == scores() != scores("--seed", "1")


def test_a_column_of_groups_is_no_feature_and_stays_in_one_fold(run):
    rng, patient = np.random.default_rng(0), np.arange(60).repeat(4)
    x, label = (
        rng.normal(size=60)[patient] + rng.normal(0, 1e-6, 240),
        rng.choice(["ill", "well"], 60)[patient],
    )
    pd.DataFrame({"patient_id": patient, "x": x, "label": label}).to_csv("in.csv", index=False)
    accuracies = []
    for grouping in (["--drop", "patient_id"], ["--groups", "patient_id"]):
        assert run("in.csv", *QUICK, "-b", "none", "-o", "a.csv", *grouping)[0] == 0
        row = pd.read_csv("a.csv").iloc[0]
        assert row["stored_numbers"] == pytest.approx(2 * row["regions"])
        accuracies.append(row["accuracy"])
    assert accuracies[0] > 0.9 > 0.7 > accuracies[1]


def test_the_status_is_1_only_if_every_entry_fails(run):
    status, out, _ = run("iris", *QUICK, "--max-regions", "2", "-b", "none")
    assert status == 1
    assert "box failed" in out
    assert run("iris", *QUICK, "--max-regions", "2", "-b", "majority")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-r", "blob"], "Unknown representation"),
        (["-b", "oracle"], "Unknown baseline"),
        (["./in.csv"], "named twice"),
        (["iris", "--target", "label"], "Data set 'iris'"),
        (["--cache", "in.csv"], "is a file"),
        (["-r", "no_such:Shape"], "gives no representation"),
        (["-o", "a.xls"], "must end in"),
        (["--report", "nowhere/a.html"], "no folder"),
        (["-o", "in.csv"], "also an input"),
        (["--target", "label", "--groups", "label"], "is the target"),
        (["-o", "a.html", "--report", "./a.html"], "name one file"),
        (["--scoring", "recall"], "'recall:a' or 'recall:b'"),
    ],
)
def test_bad_input_is_refused_before_any_fit(run, tmp_path, arguments, message):
    (tmp_path / "in.csv").write_text("x,label\n" + "1.5,a\n2.5,b\n" * 5)
    status, out, err = run("in.csv", *arguments)
    assert (status, out) == (2, "")
    assert message in err
    assert "finished" not in err


def test_several_tables_are_ranked_and_resume_from_the_cache(run, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "own_shape.py").write_text(
        "from convexcover_box import Box\nclass Own:\n    name = 'own'\n    enclose = Box().enclose"
    )
    (tmp_path / "in.csv").write_text("x,label\n" + "".join(f"{n}.5,{n < 9}\n" for n in range(20)))
    arguments = ["iris", "in.csv", *QUICK, "-r", "own_shape:Own", "-b", "none", "--cv", "2"]
    status, out, err = run(*arguments, "--cache", "kept", "-o", "a.csv", "-o", "a.tex")
    assert status == 0
    assert "8 of 8 fits: finished 'own' on 'in'" in err
    scores = pd.read_csv("a.csv", index_col="dataset")
    assert (list(scores.index), list(scores)) == (["iris", "in"], ["box", "own"])
    _, again, err = run(*arguments, "--cache", "kept", "--report", "a.html")
    assert (again, "8 of 8 fits are in the cache" in err) == (out, True)
    assert "Comparison on 2 data sets" in (tmp_path / "a.html").read_text(encoding="utf-8")
