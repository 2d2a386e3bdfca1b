"""The manual's Python examples run, page by page."""

import re
import runpy
from pathlib import Path

import pytest
from matplotlib import pyplot

from convexcover.registry import default_registry

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: "\n".join(
        re.findall(r"^```python\b.*?\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    )
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


@pytest.fixture
def fresh_session(tmp_path, monkeypatch):
    """Undo what a page may do: write and import files, register shapes, and open figures."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    pyplot.switch_backend("agg")
    shapes = default_registry().by_name
    installed = dict(shapes)
    yield
    shapes.clear()
    shapes.update(installed)
    pyplot.close("all")


@pytest.mark.usefixtures("fresh_session")
@pytest.mark.filterwarnings("ignore::convexcover.exceptions.DataWarning")
@pytest.mark.parametrize("page", [page for page, code in EXAMPLES.items() if code])
def test_examples_run(page):
    Path("page.py").write_text(EXAMPLES[page], "utf-8")
    runpy.run_path("page.py", run_name="__main__")
