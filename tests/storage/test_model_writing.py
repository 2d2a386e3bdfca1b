import csv
import io
import os
import stat

import pandas as pd
import pytest

from convexcover.storage.writing import atomic_write, check_destination, write_csv


def write(path, content, error=None):
    with atomic_write(path) as file:
        file.write(content)
        if error:
            raise error


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failure_leaves_the_folder_as_it_was(error, tmp_path):
    write(tmp_path / "kept", b"old")
    for name in ("kept", "new"):
        with pytest.raises(type(error)):
            write(tmp_path / name, b"half", error)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"kept": "old"}


def test_permissions_are_ordinary_and_links_stay(tmp_path):
    plain, file, link = (tmp_path / name for name in ("plain", "file", "link"))
    plain.touch()
    write(file, b"old")
    assert file.stat().st_mode == plain.stat().st_mode
    file.chmod(0o600)
    link.symlink_to(file)
    write(link, b"new")
    assert link.is_symlink()
    assert (file.read_text(), stat.S_IMODE(file.stat().st_mode)) == ("new", 0o600)


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe, b"through")
        assert reader.read() == b"through"


def test_an_input_is_known_under_another_name(tmp_path):
    (tmp_path / "data").touch()
    (tmp_path / "link").symlink_to("data")
    with pytest.raises(ValueError, match="also an input"):
        check_destination(tmp_path / "link", ["iris", tmp_path / "data"])


@pytest.mark.parametrize(
    ("text", "written"),
    [
        *((text, f"'{text}") for text in ["=1+1", "+A1", "-1+1", "@SUM(1)", " =1", "\tx", "-x"]),
        *((text, text) for text in ["-1", "+1", "-1.5e-3", "-", "+", "<=50K", "a=b", 'é,"\n']),
        ("a\r=1", "a\n=1"),
    ],
)
def test_csv_escapes_formulas_and_nothing_else(text, written, tmp_path):
    frame = pd.DataFrame({0: [text], 1: pd.Categorical([text]), 2: [-2.5], 3: [None]})
    frame.columns = [text, text, "x", "y"]
    write_csv(frame, stream := io.StringIO())
    write_csv(frame, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().decode() == stream.getvalue()
    header, row = csv.reader(io.StringIO(stream.getvalue(), newline=""))
    assert (header, row) == ([written, written, "x", "y"], [written, written, "-2.5", ""])
    assert frame.iloc[0, 0] == text
