"""The manual's Python examples run, page by page."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: "\n".join(
        re.findall(r"^```python\b.*?\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    )
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


@pytest.mark.parametrize("page", [page for page, code in EXAMPLES.items() if code])
def test_examples_run(page, tmp_path, monkeypatch):
    # In a process of its own, since a page may register a shape.
    monkeypatch.setenv("MPLBACKEND", "agg")
    (tmp_path / "page.py").write_text(EXAMPLES[page], "utf-8")
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
