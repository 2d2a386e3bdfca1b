"""Running the command in this process, which spares the seconds that a new one takes to start."""

import io
import sys
import warnings
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest

from convexcover.cli import main


class Ended(NamedTuple):
    status: int
    out: str
    err: str


def command(*words):
    with (
        patch.object(sys, "argv", ["convexcover", *map(str, words)]),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
        warnings.catch_warnings(),
        pytest.raises(SystemExit) as end,
    ):
        main()
    return Ended(end.value.code or 0, out.getvalue(), err.getvalue())
