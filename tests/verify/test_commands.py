import re
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from convexcover.cli import app


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def python(*arguments, cwd):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)


def test_list_shows_traits_and_fast_paths():
    (row,) = (line for line in invoke("list").output.splitlines() if line.startswith("box"))
    assert "monotonic, stable, euclidean, lipschitz, support_size" in row
    assert row.endswith("grower, locator")


def test_verify_passes_a_right_shape():
    result = invoke("verify", "box", "--law", "convex", "--law", "grower", "--seed", 3)
    assert result.exit_code == 0
    assert "with seed 3" in result.output
    assert "2 passed, 0 failed" in result.output


def test_verify_shows_each_law_and_takes_an_expected_failure():
    options = ["verify.specimens:FalselyIsotropic", "--law", "convex", "--law", "isotropic"]
    result = invoke("verify", *options, "--expect-failure", "isotropic=x = y ties")
    assert result.exit_code == 0
    assert "Trying isotropic (2 of 2)" in result.output
    assert re.search("expected failure +isotropic +x = y ties", result.output)
    with pytest.raises(ValueError, match="a reason"):
        invoke("verify", *options, "--expect-failure", "isotropic")


def test_verify_imports_from_the_working_directory_and_leaves_it_clean(tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Mine:\n    name = 'mine'\n    def enclose(self, Z):\n        return Z[1]\n"
    )
    result = python("-B", "-m", "convexcover", "verify", "mine:Mine", "--examples=5", cwd=tmp_path)
    assert result.returncode == 1
    assert "enclose raised IndexError" in result.stdout
    assert "replay('well-formed', Mine(), Z=Z)" in result.stdout
    assert "Traceback" not in result.stdout + result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["mine.py"]


@pytest.mark.parametrize(
    ("target", "cause"),
    [("blob", "known ones"), ("nowhere:Shape", "No module named"), ("math:pi", "no `name`")],
)
def test_verify_says_why_it_found_no_shape(target, cause, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    with pytest.raises(ValueError, match=cause):
        invoke("verify", target)


def test_a_new_plugin_passes_its_own_tests(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    assert invoke("new-plugin", "half-moon", tmp_path).exit_code == 0
    result = python("-m", "pytest", "-q", cwd=tmp_path)
    assert result.returncode == 0, result.stdout
    assert int(re.search(r"(\d+) passed", result.stdout)[1]) >= 17


@pytest.mark.parametrize("name", ["box", "Two Words", "../up", "9lives", "none", "dash-", ""])
def test_new_plugin_refuses_a_name_that_cannot_work(name, tmp_path):
    with pytest.raises(ValueError, match=r"cannot name|is taken"):
        invoke("new-plugin", name, tmp_path)
    assert not any(tmp_path.iterdir())


def test_new_plugin_overwrites_nothing(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(ValueError, match="exists already"):
        invoke("new-plugin", "diamond", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
