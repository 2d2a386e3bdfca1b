import base64
import csv
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from rich.cells import cell_len
from sklearn.datasets import load_iris

import convexcover as cc

NAMES = ["<script>alert(1)</script>", "[bold]$x^$", "=1+1", "\x1b[2J{{ 7 * 7 }}"]
QUICK = {"method": "paper", "cv": 2, "progress": False}


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def report_of(result, folder, **options):
    result.report(folder / "report.html", **options)
    return Page((folder / "report.html").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def awkward():
    X, y = load_iris(return_X_y=True)
    entries = dict.fromkeys([*NAMES, "長い名前" * 12], "box")
    return cc.compare(pd.DataFrame(X, columns=NAMES), np.array(NAMES)[y], entries, **QUICK)


def test_the_page_stands_alone_and_keeps_names_as_text(awkward, tmp_path):
    page = report_of(awkward, tmp_path, title=NAMES[0], about=NAMES[3])
    assert not page.tags & {"script", "link"}
    assert "\x1b" not in page.text
    assert all(name in page.text for name in [*NAMES[:3], "{{ 7 * 7 }}"])
    assert len(page.sources) == 1 + len(awkward)
    for source in page.sources:
        picture = base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))
        assert set(NAMES[:3]) <= set(ElementTree.fromstring(picture).itertext())


def test_the_notebook_and_the_terminal_keep_names_as_text(awkward):
    assert "script" not in Page(awkward._repr_html_()).tags
    text = repr(awkward)
    assert "\x1b" not in text
    assert NAMES[1] in text
    assert max(map(cell_len, text.splitlines())) <= 80


def test_csv_holds_no_formula(awkward, tmp_path):
    awkward.save(tmp_path / "out.csv")
    for text in ((tmp_path / "out.csv").read_text(encoding="utf-8"), awkward.to_csv()):
        cells = [cell for row in csv.reader(text.splitlines()) for cell in row]
        assert "'=1+1" in cells
        assert not any(cell.startswith("=") for cell in cells)


def test_many_classes_get_a_list_of_mistakes(tmp_path):
    y = np.arange(40).repeat(8)
    X = y[:, None].astype(float)
    X[0] = 39
    page = report_of(cc.compare(X, y, [], baselines="knn", **QUICK), tmp_path)
    assert re.search(r"Commonest confusions.*\b0 → 39", page.text, re.DOTALL)


def test_a_shape_that_fails_late_costs_only_its_picture(tmp_path):
    class Fussy(cc.SubclassClassifier):
        def fit(self, X, y):
            if len(y) > 100:
                raise MemoryError("too many rows")
            return super().fit(X, y)

    result = cc.compare(*load_iris(return_X_y=True), [Fussy("box"), "box"], **QUICK)
    page = report_of(result, tmp_path)
    assert "MemoryError: too many rows" in page.text
    assert len(page.sources) == 2
