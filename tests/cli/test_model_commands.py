import io
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numba
import numpy as np
import pandas as pd
import pytest

import convexcover as cc
from cli.running import command
from convexcover import registry
from convexcover.cli.terminal import announcing_compilation

COMMAND = [sys.executable, "-m", "convexcover"]
QUICK = ["-r", "box", "--method", "paper"]


@pytest.fixture
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, kinds = np.random.default_rng(0), np.arange(45) % 3
    rows = pd.DataFrame(rng.normal(3 * kinds[:, None], 0.3, (45, 2)), columns=["a", "b, cm"])
    rows.insert(0, "id", [f"{n:03}" for n in range(45)])
    rows["colour"] = rng.choice(["red", "green"], 45)
    rows["kind"] = np.array(["01", "-1", "1.0"])[kinds]
    rows.to_csv("rows.csv", index=False)
    return rows


@pytest.fixture
def run(rows):
    def run(*arguments, status=0):
        ended, out, err = command(*arguments)
        assert ended == status, err
        lines = [line for line in err.splitlines() if not line.startswith("Compiling")]
        return SimpleNamespace(out=out, err="\n".join(lines))

    run("fit", "rows.csv", "-o", "model", *QUICK)
    return run


def parsed(text):
    return pd.read_csv(io.StringIO(text), dtype=str)


def test_fit_says_what_it_read_chose_and_wrote(run):
    result = run("fit", "rows.csv", "-o", "tuned", "-r", "box", "-r", "ball", "--progress")
    read, chose, fitted, wrote = result.out.splitlines()
    model = cc.load("tuned")
    assert read.startswith("Read 45 rows, 3 features")
    assert f"representation={model.representation_.name}" in chose
    assert f"Fitted {model.n_regions_} " in fitted
    assert wrote == "Wrote tuned."
    assert "ball" in result.err
    assert not re.search(r"=(None|False|0)[,.](?!\d)", chose)


def test_the_file_depends_on_the_seed_but_not_on_how_the_fit_ran(run):
    assert run("fit", "rows.csv", "-o", "a", "-r", "box").err == ""
    run("fit", "rows.csv", "-o", "b", "-r", "box", "--jobs", 2, "--progress")
    run("fit", "rows.csv", "-o", "c", "-r", "box", "--seed", 1)
    assert Path("a").read_bytes() == Path("b").read_bytes() != Path("c").read_bytes()


def test_flags_reach_the_reader_and_the_classifier(run, rows):
    rows.assign(kind=np.arange(45) % 3 - 1).to_csv("rows.csv", index=False)
    run(
        *("fit", "rows.csv", "-o", "m", "-r", "box", "--drop", "id,colour", "--drop", "b, cm"),
        *("--skip-rows", "2-4,9", "--class-weight", "1=2,-1=0.5", "--max-regions", 3),
        *("--cv", 2, "--scoring", "accuracy"),
    )
    model = cc.load("m")
    assert list(model.feature_names_in_) == ["a"]
    assert model.summary_.class_rows.sum() == 41
    assert model.class_weight == {1: 2, -1: 0.5, 0: 1}
    assert (model.max_regions, model.cv, model.scoring) == (3, 2, "accuracy")


@pytest.mark.parametrize("method", ["tuned", "paper", "list"])
def test_predict_matches_columns_by_name_and_spells_labels_as_trained(method, run, rows):
    run("fit", "rows.csv", "-o", "m", "-r", "box", "--method", method)
    rows.assign(extra=1).drop(columns="kind").iloc[:, ::-1].to_csv("new.csv", sep=";", index=False)
    printed = run("predict", "m", "new.csv", "--keep", "id").out
    assert parsed(printed).to_dict("list") == {"id": [*rows["id"]], "prediction": [*rows["kind"]]}
    assert run("predict", "m", "new.csv", "--keep", "id", "-o", "out.csv").out == ""
    assert Path("out.csv").read_text() == printed
    assert run("describe", "m").out == f"{cc.load('m').describe()}\n"


def test_what_fit_was_told_of_the_file_holds_for_later_files(run, rows):
    rows.loc[[0, 1], "kind"], rows.loc[[2, 3], "a"] = "", -999
    rows.assign(site=np.arange(45) // 5).to_csv("rows.csv", index=False)
    flags = ["--missing", -999, "--skip-unlabelled", "--groups", "site"]
    said = run("fit", "rows.csv", "-o", "m", "-r", "box", *flags).out
    assert "43 rows, 3 features (2 numeric, 1 categorical), 2 missing cells" in said
    assert "(43 of 43" in run("evaluate", "m", "rows.csv", "--skip-unlabelled").out
    frame = parsed(run("predict", "m", "rows.csv", "--keep-all", "--explain").out)
    assert [*frame.columns[:7]] == [*rows, "site", "prediction"]
    assert frame["filled"].dropna().to_dict() == {2: "a", 3: "a"}


def test_predict_follows_the_training_file_where_there_is_no_header(run, rows):
    rows.drop(columns="kind").to_csv("new.csv", index=False, header=False)
    assert [*parsed(run("predict", "model", "new.csv").out)["prediction"]] == [*rows["kind"]]


def test_predict_adds_probabilities_and_reasons(run, rows):
    run("fit", "rows.csv", "-o", "m", "-r", "box")
    rows.assign(prediction="old").to_csv("new.csv", index=False)
    frame = parsed(run("predict", "m", "new.csv", "--proba", "--explain", "--keep=prediction").out)
    shares = frame.filter(like="probability_").astype(float)
    assert [*frame.columns[:2]] == ["prediction_kept", "prediction"]
    assert [*shares.idxmax(axis=1)] == [*("probability_" + frame["prediction"])]
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert (frame["runner_up"] != frame["prediction"]).all()


@pytest.mark.parametrize("is_named", [True, False])
def test_commands_take_a_model_that_a_program_fitted(is_named, run, rows):
    X = rows[["a", "colour"]].assign(code=np.arange(45) % 2)
    y = (rows["kind"] == "01").astype(float)
    model = cc.SubclassClassifier("box", categorical=[2]).fit(X if is_named else X.to_numpy(), y)
    cc.save(model, "m")
    X.assign(label=y.astype(int)).to_csv("new.csv", index=False)
    result = run("evaluate", "m", "new.csv")
    assert "(45 of 45" in result.out
    assert "Warning" not in result.err


def test_evaluate_counts_an_unseen_label_as_an_error(run, rows):
    rows.loc[[0, 3, 6], "kind"] = ["-1", "-1", "new"]
    rows.to_csv("new.csv", index=False)
    lines = [" ".join(line.split()) for line in run("evaluate", "model", "new.csv").out.split("\n")]
    assert lines[0] == "Accuracy 93.3% (42 of 45; 95% interval 82.1% to 97.7%)"
    assert lines[1] == f"Balanced accuracy {(15 / 17 + 1 + 1 + 0) / 4:.1%}"
    assert {"-1 17 88.2% 100.0%", "01 12 100.0% 80.0%", "new 1 0.0% -", "-1 15 2 0"} <= {*lines}


def test_text_stays_text(run, rows):
    rows["kind"] = rows["kind"].replace({"01": "=1+1", "1.0": "[bold]\x1b[2J\x9b"})
    rows.rename(columns={"a": "\x1b]0;a\x07", "id": "@id"}).to_csv("odd.csv", index=False)
    results = [
        run("fit", "odd.csv", "-o", "\x1b[1m", "-r", "box", "--drop", 1),
        run("describe", "\x1b[1m"),
        run("evaluate", "\x1b[1m", "odd.csv"),
        run("predict", "\x1b[1m", "rows.csv", status=2),
        run("predict", "\x1b[1m", "odd.csv", "--explain", "--proba", "--keep", 1),
    ]
    assert all((each.out + each.err).replace("\n", "").isprintable() for each in results)
    frame = parsed(results[-1].out)
    assert frame.columns[0] == "'@id"
    assert [*frame["prediction"][:3]] == ["'=1+1", "-1", r"[bold]\x1b[2J\x9b"]
    run("predict", "\x1b[1m", "odd.csv", "-o", "out.csv")
    assert "[bold]\x1b[2J\x9b" in Path("out.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fit rows.csv", "Missing option"),
        ("fit rows.csv -o model --seed -1", "--seed"),
        ("fit rows.csv -o model --jobs 0", "--jobs"),
        ("fit absent.csv -o model", "no file 'absent.csv'"),
        ("fit absent.csv -o absent/model", "no folder"),
        ("fit rows.csv -o .", "is a folder"),
        ("fit rows.csv -o ./rows.csv", "also an input"),
        ("fit rows.csv -o model -r blob", "known ones"),
        ("fit rows.csv -o model -r box,ball --method paper", "takes one -r"),
        ("fit rows.csv -o model --method list --max-regions 3", "takes no max_regions"),
        ("fit rows.csv -o model --max-regions 2", "too few"),
        ("fit rows.csv -o model --scoring luck", "luck"),
        ("fit rows.csv -o model --class-weight 7=2", "LABEL=WEIGHT"),
        ("fit rows.csv -o model --class-weight 01=nan", "positive number"),
        ("fit rows.csv -o model --skip-rows two", "row numbers"),
        ("fit rows.csv -o model --skip-rows 3-99", "same label"),
        ("fit rows.csv -o model --drop a,size", "no column 'size'"),
        ("fit rows.csv -o model --groups id --method paper", "no folds for --groups"),
        ("fit rows.csv -o model --scoring f1", "Use f1_macro"),
        ("predict model rows.csv -o out.xlsx", "writes CSV"),
        ("predict rows.csv model", "not a model file"),
        ("predict absent rows.csv", "No such file or directory: 'absent'"),
        ("predict model iris", "lacks 3 columns"),
        ("predict model rows.csv -o model", "also an input"),
        ("predict model rows.csv --proba", "--method tuned"),
        ("fit rows.csv -o m -r convexcover_gallery:Octagon", "takes an installed shape"),
        ("evaluate model rows.csv --target colour", "none of the labels"),
    ],
)
def test_bad_input_gets_a_line_or_two_and_changes_no_file(line, cause, run):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    lines = run(*line.split(), status=2).err.splitlines()
    assert len(lines) <= 2
    assert lines[-1].startswith("Error: ")
    assert cause in lines[-1]
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_faulty_plugin_gets_two_lines(run, monkeypatch):
    faulty = SimpleNamespace(name="faulty", enclose=lambda Z: len(3))
    monkeypatch.setitem(registry.default_registry().by_name, "faulty", faulty)
    fault, place = run("fit", "rows.csv", "-o", "m", "-r", "faulty", status=2).err.splitlines()
    assert fault.startswith("Error: TypeError: object of type 'int'")
    assert __file__ in place


def test_a_closed_pipe_is_no_error(run):
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run(
        [*COMMAND, "predict", "model", "rows.csv"], stdout=writer, stderr=subprocess.PIPE, text=True
    )
    os.close(writer)
    assert ended.returncode == 141
    assert all(line.startswith(("Read", "Compiling")) for line in ended.stderr.splitlines())


def test_ctrl_c_ends_a_fit_quietly(tmp_path):
    with subprocess.Popen(
        [*COMMAND, "fit", "digits", "-o", tmp_path / "model", "-r", "box", "--jobs", "2"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline().startswith("Read")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert not any(tmp_path.iterdir())


def test_compiling_is_announced_once_and_only_when_it_happens(capsys):
    kernel = numba.njit(lambda x: x + 1)
    for announcements in (1, 0):
        with announcing_compilation():
            assert (kernel(1), kernel(1.5)) == (2, 2.5)
        assert capsys.readouterr().err.count("Compiling") == announcements


@pytest.mark.parametrize(
    ("line", "unneeded"), [("--version", "numpy"), ("fit --help", "numpy"), ("list", "sklearn")]
)
def test_a_command_imports_only_what_it_needs(line, unneeded):
    words = [sys.executable, "-X", "importtime", *COMMAND[1:], *line.split()]
    ended = subprocess.run(words, capture_output=True, text=True, check=True)
    imported = {row.rpartition("|")[2].strip() for row in ended.stderr.splitlines()}
    assert "typer" in imported
    assert unneeded not in imported


def test_help_cuts_no_sentence_short():
    assert "..." not in command("--help").out.partition("Commands:")[2]


def test_a_column_of_weights_is_no_feature(run, rows):
    rows.assign(n=np.where(rows["kind"] == "01", 0, 2)).to_csv("weighted.csv", index=False)
    run("fit", "weighted.csv", "--target", "kind", "--weights", "n", "-o", "model", *QUICK)
    assert cc.load("model").classes_.tolist() == ["-1", "1.0"]
    assert len(parsed(run("predict", "model", "rows.csv").out)) == len(rows)


def test_a_class_that_is_never_predicted_is_named_with_a_flag_that_works(run):
    rng = np.random.default_rng(0)
    size = rng.normal(size=600)
    kind = np.where(rng.random(600) < np.where(size > 0, 0.15, 0.01), "rare", "usual")
    pd.DataFrame({"size": size, "kind": kind}).to_csv("rare.csv", index=False)
    fit = ["fit", "rare.csv", "-r", "box", "-o", "model"]
    said = run(*fit).err
    assert "hardly ever predicts 'rare'" in said
    assert "hardly" not in run(*fit, *said.rpartition("use ")[2].rstrip(".").split()).err


def test_an_ensemble_is_fitted_described_and_used(run, rows):
    fitted = run("fit", "rows.csv", "--method", "ensemble", "-r", "box,ball", "-o", "model")
    assert fitted.out.count("Fitted") == run("describe", "model").out.count("Classes") == 2
    predicted = parsed(run("predict", "model", "rows.csv", "--proba").out)
    assert predicted["prediction"].tolist() == rows["kind"].tolist()
    assert "ensemble" in run("predict", "model", "rows.csv", "--explain", status=2).err


def test_an_envelope_goes_through_every_command(run, rows):
    run("fit", "rows.csv", "--one-class", "--false-alarm", 0.1, "--target", "kind", "-o", "m")
    rows.loc[0, "a"] = 100
    rows.to_csv("new.csv", index=False)
    run("predict", "m", "new.csv", "-o", "flags.csv")
    flags = pd.read_csv("flags.csv")
    assert flags["prediction"][0] == -1
    assert ((flags["prediction"] == -1) == (flags["unusual"] > 0.9)).all()
    assert "a 100%" in run("predict", "m", "new.csv", "--explain").out
    assert f"({(flags['prediction'] == -1).sum()} of 45;" in run("evaluate", "m", "new.csv").out
    assert "flagged" in run("evaluate", "m", "new.csv", "--target", "kind").out
    assert "about 10% of new good rows" in " ".join(run("describe", "m").out.split())
    assert "no --proba" in run("predict", "m", "new.csv", "--proba", status=2).err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--false-alarm 0.1", "needs --one-class"),
        ("--one-class --false-alarm 5", "between 0 and 1"),
        ("--one-class --method list", "takes no --method"),
        ("--one-class -r box,ball", "one -r"),
    ],
)
def test_flags_that_do_not_suit_an_envelope(run, flags, message):
    assert message in run("fit", "rows.csv", "-o", "m", *flags.split(), status=2).err


def test_reject_leaves_unusual_rows_undecided(run, rows):
    rows["kind"] = np.arange(45) % 3
    rows.to_csv("rows.csv", index=False)
    run("fit", "rows.csv", *QUICK, "-o", "m")
    rows.loc[0, "a"] = 100
    rows[:3].to_csv("new.csv", index=False)
    lines = run("predict", "m", "new.csv", "--reject", 0.01).out.splitlines()
    assert [line.split(",")[0] for line in lines] == ["prediction", "", "1", "2"]


def test_nothing_is_compiled_after_compiling_ahead(tmp_path):
    def said(*words):
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.run([*COMMAND, *words], env=env, text=True, capture_output=True).stderr

    assert "Compiled box (1 of 1)" in said("compile", "-r", "box")
    assert "Compiling" not in said("fit", "iris", "-r", "box", "-o", tmp_path / "model")
