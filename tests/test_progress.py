import threading

import numpy as np
import pytest

import convexcover as cc
from convexcover_box import Box


@pytest.mark.parametrize("kind", [cc.SubclassClassifier, cc.DecisionListClassifier])
def test_a_log_gets_lines_and_a_terminal_one_line(kind, capsys, monkeypatch):
    X, y = cc.read_table("iris")
    kind("box", verbose=True).fit(X, y)
    out, log = capsys.readouterr()
    assert (out, log[:5], "\r" in log) == ("", "box: ", False)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    kind("box", verbose=True).fit(X, y)
    screen = capsys.readouterr().err
    assert (screen[:6], "\n" in screen) == ("\rbox: ", False)


def test_threads_end_with_a_fit_that_is_interrupted():
    is_over, late_calls, workers = threading.Event(), [], set()

    class Interrupted:
        name = "interrupted"

        def enclose(self, Z):
            if Z[0, 0] % 2:  # the second class
                workers.add(threading.current_thread())
                assert is_over.wait(30)
                late_calls.append(len(Z))
            elif workers:
                raise KeyboardInterrupt
            else:
                is_over.wait(0.05)
            return Box().enclose(Z)

    X, y = np.arange(400.0)[:, None], np.arange(400) % 2
    model = cc.SubclassClassifier(Interrupted(), algorithm="nearest", scale=None, n_jobs=2)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y)
    is_over.set()
    workers.pop().join(30)
    assert late_calls.count(1) == 1  # of 200 seeds
