"""Follow docs/writing-a-plugin.md as its reader does, in an environment of its own."""

import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

TUTORIAL = Path(__file__).parents[2] / "docs/writing-a-plugin.md"
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
IN_PARALLEL = """
import joblib

assert model.score(X, y) == 1
for backend in ("threading", "loky"):
    with joblib.parallel_config(backend):
        twin = cc.SubclassClassifier("diamond", random_state=0, n_jobs=2).fit(X, y)
        assert (twin.decision_function(X) == model.decision_function(X)).all()
shapes = {"by name": "diamond", "as an object": DiamondShape()}
tables = [cc.compare(X, y, shapes, method="paper", cv=2, n_jobs=n) for n in (1, 2)]
assert tables[1]["error"].isna().all(), tables[1]
assert tables[0]["accuracy"].equals(tables[1]["accuracy"])
assert tables[1]["accuracy"].min() > 0.85
"""


@pytest.fixture
def run(tmp_path):
    """Run commands in a new environment that sees this one's packages, and needs no network."""
    home, folder = tmp_path / "env", tmp_path / "capsule"
    venv.create(home)
    folder.mkdir()
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    (packages / "outer.pth").write_text(
        f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    )
    # pip reads "0" here as "do not isolate".
    offline = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}
    # `verify` tries every law before pytest runs, so that keeps to those of the later additions.
    selected = {"PYTEST_ADDOPTS": "-k 'euclidean or diameter or locator'"}
    environment = os.environ | offline | selected | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def run(command):
        # -P leaves the folder off the path, so the plugin is found only once it is installed.
        arguments = [home / "bin/python", "-P", "-m", *command.split()]
        return subprocess.run(
            arguments, cwd=folder, env=environment, capture_output=True, text=True
        )

    run.folder = folder
    return run


def apply(diff, file):
    old, new = (
        "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] != other)
        for other in "+-"
    )
    assert file.read_text().count(old) == 1
    file.write_text(file.read_text().replace(old, new))


def test_the_commands_print_what_the_tutorial_shows(run):
    printed = {}
    for language, title, text in BLOCK.findall(TUTORIAL.read_text()):
        if language == "diff":
            apply(text, run.folder / title)
        elif title:
            (run.folder / title).write_text(text)
        elif language == "console":
            for exchange in text.split("$ ")[1:]:
                command, *shown = exchange.splitlines()
                result = run(command)
                assert result.returncode == ("FAILED" in exchange), result.stdout + result.stderr
                for line in shown:
                    assert " ".join(line.split()) in " ".join(result.stdout.split())
                printed[" ".join(command.split()[:2])] = result.stdout
    assert re.search(r"capsule +9\d\.\d%", printed["convexcover compare"])


def test_a_plugin_from_a_notebook_works_in_parallel(tmp_path):
    (cell,) = (text for kind, _, text in BLOCK.findall(TUTORIAL.read_text()) if kind == "python")
    assert len(cell.splitlines()) <= 25
    # As in a notebook, the classes live in a __main__ that no worker can import.
    arguments = [sys.executable, "-c", cell + IN_PARALLEL]
    result = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
