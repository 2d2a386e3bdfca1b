"""Output arrives whole or the status says otherwise, and nothing that was there is lost."""

import os
import subprocess
import sys

import pytest

import convexcover as cc
from cli.running import command
from convexcover.storage.writing import atomic_write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and /dev/full")
FIT = "fit iris -r box --method paper"


def shell(script, folder, unbuffered=""):
    script = script.replace("convexcover", f"'{sys.executable}' -m convexcover")
    # Under the limit on file size, Python would cache bytecode that is cut short.
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(["bash", "-c", script], cwd=folder, env=environment, capture_output=True)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    "script",
    [
        "ulimit -f 1; convexcover fit --help > out",
        "convexcover --version > /dev/full",
        "convexcover --version >&-",
    ],
)
def test_output_that_does_not_arrive_is_an_error(script, unbuffered, tmp_path):
    done = shell(script, tmp_path, unbuffered)
    assert done.returncode == 2
    assert done.stderr.startswith(b"Error: ")
    assert done.stderr.count(b"\n") == 1


def test_a_model_on_standard_output_is_only_the_model(tmp_path):
    assert shell(f"convexcover {FIT} -o /dev/stdout > model", tmp_path).returncode == 0
    assert (tmp_path / "model").read_bytes().startswith(b"PK")
    assert cc.load(tmp_path / "model").n_features_in_ == 4


@pytest.mark.parametrize("mode", ["ab", "wb"])
@pytest.mark.parametrize("folder", ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"])
def test_a_descriptor_is_written_where_it_stands(folder, mode, tmp_path):
    with (tmp_path / "log").open(mode, buffering=0) as log:
        (tmp_path / "link").symlink_to(name := f"{folder}/{log.fileno()}")
        log.write(b"earlier ")
        for path in (name, tmp_path / "link"):
            with atomic_write(path) as file:
                file.write(b"ours ")
        log.write(b"later")
    assert (tmp_path / "log").read_text() == "earlier ours ours later"


@pytest.mark.parametrize(("start", "place"), [("~/", "home/"), ("~no-one", "~no-one")])
def test_a_tilde_is_read_as_a_shell_reads_it(start, place, tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    for line in [
        f"{FIT} -o {start}model",
        f"predict {start}model iris --keep-all -o {start}p.csv",
        f"predict {start}model {start}p.csv",
        f"compare iris -r box -b none --method paper --cv 2 -o {start}c.json",
        f"new-plugin mine {start}plugin",
    ]:
        assert command(*line.split()).status == 0, line
    for name in ("model", "p.csv", "c.json", "plugin/pyproject.toml"):
        assert (tmp_path / f"{place}{name}").is_file()
