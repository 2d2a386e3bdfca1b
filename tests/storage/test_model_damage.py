import contextlib
import copy
import io
import json
import pickle
import random
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import convexcover as cc
from convexcover.storage.models import archive
from convexcover.storage.models.codec import Encoder
from convexcover.storage.models.document import write_estimator

KEPT = Path(__file__).parent / "model_files" / "format-1"
FILES = sorted(KEPT.glob("*.model"))
BALLS = KEPT / "subclass-ball.model"
X, _ = cc.read_table(KEPT / "rows.csv")


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "edited").write_bytes(content)
        return cc.load(tmp_path / "edited")

    return load


def rezipped(member, edit, method=zipfile.ZIP_DEFLATED):
    """Edit one member as a ZIP tool would, which renews the CRC but not the manifest."""
    with zipfile.ZipFile(BALLS) as old, zipfile.ZipFile(file := io.BytesIO(), "w", method) as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if name == member else old.read(name))
    return file.getvalue()


def packed(document, arrays):
    """Pack with checksums that match, so that only the content can be refused."""
    archive.pack(file := io.BytesIO(), document, arrays)
    return file.getvalue()


def packed_state(state):
    encoder = Encoder()
    return packed(encoder.encode(state), encoder.arrays.getvalue())


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", pickle.dumps([1]), b"PK\5\6" + bytes(18)])
def test_another_kind_of_file_is_named_as_such(content, load):
    with pytest.raises(ValueError, match="not a model file"):
        load(content)


def test_a_newer_format_asks_for_an_upgrade(load):
    def newer(text):
        return json.dumps(json.loads(text) | {"version": archive.VERSION + 1})

    with pytest.raises(ValueError, match="Upgrade convexcover"):
        load(rezipped(archive.MANIFEST, newer))


@pytest.mark.parametrize(
    ("member", "edit"),
    [
        (archive.DOCUMENT, lambda text: text.replace(b"low", b"big")),
        (archive.ARRAYS, lambda numbers: numbers[:-1] + b"\1"),
    ],
)
def test_an_edit_by_hand_fails_the_checksum(member, edit, load):
    with pytest.raises(ValueError, match="checksum"):
        load(rezipped(member, edit))


def test_a_size_beyond_the_limit_is_refused_unread(load):
    content = bytearray(BALLS.read_bytes())
    size_at = content.rindex(b"PK\1\2") + 24  # in the directory's last entry
    content[size_at : size_at + 4] = (2**31 + 1).to_bytes(4, "little")
    with pytest.raises(ValueError, match="the limit is 2,147,483,648"):
        load(content)


def test_a_method_that_unpacks_without_bound_is_refused(load):
    with pytest.raises(ValueError, match="unknown method"):
        load(rezipped(None, None, zipfile.ZIP_BZIP2))


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        (["<f8", [10**9, 10**9], "C"], "more numbers than the file holds"),
        (["<f8", [-1], "C"], "no valid type"),
        (["<U0", [10**12], "C"], "no valid type"),
        (["|O8", [1], "C"], "no valid type"),
    ],
)
def test_an_array_header_is_not_believed(header, cause, load):
    with pytest.raises(ValueError, match=cause):
        load(packed({"$array": header}, bytes(8)))


def test_nothing_that_the_file_names_is_imported(load, tmp_path, monkeypatch):
    (tmp_path / "bystander.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    document = write_estimator(cc.load(BALLS))
    shape = {"model": document["model"] | {"representation": "bystander:Thing"}}
    for change in ({"estimator": "bystander:Thing"}, shape):
        with pytest.raises(ValueError, match="bystander"):
            load(packed_state(document | change))
    assert "bystander" not in sys.modules


def misfits(value):
    """Yield copies of `value` in which one array has lost a row, a column or its meaning."""
    if isinstance(value, np.ndarray):
        yield from (value.take(range(n - 1), axis) for axis, n in enumerate(value.shape))
        yield value[None]
        if value.dtype.kind == "i":
            yield from (value.astype(np.intp) + 10**6, value.astype(float))
    elif isinstance(value, dict):
        yield from (value | {key: bad} for key in value for bad in misfits(value[key]))
    elif isinstance(value, list | tuple) and value:
        yield value[1:]
        yield from (type(value)([bad, *value[1:]]) for bad in misfits(value[0]))


def use(model):
    assert len(model.predict(X[:5])) == len(model.explain(X[:5])) == 5
    assert str(model.describe())


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_parts_that_do_not_fit_are_refused_or_harmless(file, load):
    state, refused = write_estimator(cc.load(file)), 0
    state.get("search", {})["tried"] = {}
    for bad in misfits(state):
        try:
            model = load(packed_state(bad))
        except ValueError:
            refused += 1
        else:
            use(model)
    assert refused > 50


def test_damaged_bytes_give_an_error_or_the_same_model(load):
    rng, content = random.Random(0), BALLS.read_bytes()
    expected = cc.load(BALLS).decision_function(X)
    for _ in range(400):
        at = rng.randrange(len(content))
        flipped = content[:at] + bytes([content[at] ^ 1 << rng.randrange(8)]) + content[at + 1 :]
        with pytest.raises(ValueError, match="Cannot load"):
            load(content[:at])
        try:
            model = load(flipped)
        except ValueError:
            continue
        np.testing.assert_array_equal(model.decision_function(X), expected)


def places(node):
    for key, child in enumerate(node) if isinstance(node, list) else node.items():
        yield node, key
        if isinstance(child, list | dict):
            yield from places(child)


@pytest.mark.parametrize("file", [BALLS, KEPT.with_name("format-2") / "varied/tuned-box.model"])
def test_any_document_gives_a_value_error_or_a_model(file, load, monkeypatch):
    rng = random.Random(0)
    version, document, arrays = archive.unpack(io.BytesIO(file.read_bytes()))
    monkeypatch.setattr(archive, "VERSION", version)
    rows = pd.read_csv(file.with_name("rows.csv"))[cc.load(file).feature_names_in_][:5]
    junk = [None, -1, 0, 10**30, 0.5, "", "x", [], {}, {"float": ["nan"]}, {"$tuple": []}]
    for _ in range(400):
        parent, key = rng.choice(list(places(edited := copy.deepcopy(document))))
        parent[key] = rng.choice(junk)
        with contextlib.suppress(ValueError):
            assert len(load(packed(edited, arrays)).predict(rows)) == 5


def replaced(node, path, value):
    if not path:
        return value(node) if callable(value) else value
    return node | {path[0]: replaced(node[path[0]], path[1:], value)}


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("model.summary.is_thinned", np.zeros(3)),
        ("model.summary.novelty.ranks", []),
        ("model.summary.novelty.ranks", {"values": np.zeros(1), "shares": -np.ones(1)}),
        ("model.summary.radius", 1e308),
        ("model.summary.centres", lambda centres: centres.astype(int)),
        ("model.summary.centres", lambda centres: np.full_like(centres, 1e308)),
        ("model.embedding.columns.allows_missing", None),
        ("table.units", {"noise": 1}),
        ("table.target", 0),
    ],
)
def test_a_field_of_another_type_or_an_absurd_size_is_damage(path, value, load):
    state = write_estimator(cc.load(KEPT.with_name("format-2") / "command/fitted.model"))
    with pytest.raises(ValueError, match="the file is damaged"):
        load(packed_state(replaced(state, path.split("."), value)))
