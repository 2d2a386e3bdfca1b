"""The time limit and Ctrl-C."""

import signal
import subprocess
import sys
import threading

import pytest

from convexcover.verify import check_representation, parametrize_with_laws
from verify.specimens import MeanBall

HANGS_IN_COMPILED_CODE = """
import sys
import numba
from convexcover.toolkit import tolerance
from convexcover_box import Box

@numba.njit("f8(f8)", nogil=True)
def converge(x):
    while x > 1e-3:
        x = 1 + 1 / x
    return x

class Stuck(Box):
    def enclose(self, Z):
        if len(Z) > 1000:
            print("stuck", file=sys.stderr, flush=True)
            converge(1.0)
        return super().enclose(Z)

# Loading the kernels must not count against the time limit.
tolerance([[0.0]]), Box().enclose([[0.0]]).directed_distance([[0.0]])
"""


class HangsOnLargeSets(MeanBall):
    def enclose(self, Z):
        while len(Z) > 1000:
            pass
        return super().enclose(Z)


def test_the_time_limit_names_the_law_the_input_and_the_line():
    threads, laws = threading.active_count(), ["convex", "large-sets", "nearest-cover"]
    check_representation(MeanBall(), examples=1, laws=laws)  # compiles
    report = check_representation(HangsOnLargeSets(), examples=5, laws=laws, time_limit=0.5)
    assert not report.ok
    assert [each.status for each in report.laws.values()] == ["passed", "stopped"]
    assert "over 0.5 seconds, in enclose (test_stopping.py, line" in str(report)
    assert "replay('large-sets', HangsOnLargeSets(), Z=Z)" in str(report)
    assert str(report).endswith("1 stopped, 1 not tried.")
    for thread in threading.enumerate()[threads:]:
        thread.join(5)
    assert threading.active_count() <= threads


def test_runs_share_a_thread_that_ends_by_itself(monkeypatch):
    threads = set()

    class Watched(MeanBall):
        def enclose(self, Z):
            threads.add(threading.current_thread())
            return super().enclose(Z)

    monkeypatch.setattr("convexcover.verify.watching.LINGER", 30)
    check_representation(Watched(), examples=1, laws=["convex"])
    monkeypatch.setattr("convexcover.verify.watching.LINGER", 0.01)
    check_representation(Watched(), examples=1, laws=["convex"])
    (thread,) = threads
    thread.join(5)
    assert not thread.is_alive()


def test_a_test_that_hangs_fails():
    cases = parametrize_with_laws([HangsOnLargeSets()], time_limit=0.2).args[1]
    shape, law = next(case.values for case in cases if case.id.endswith("large-sets"))
    with pytest.raises(TimeoutError, match="large-sets: One input took over"):
        law(shape)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
@pytest.mark.parametrize(
    ("limit", "status", "cause"), [(60, 130, "Interrupted"), (2, 1, "over 2 seconds")]
)
def test_the_command_leaves_compiled_code_that_hangs(limit, status, cause, tmp_path):
    check_representation("box", examples=1, laws=["convex"])  # compiles
    (tmp_path / "mine.py").write_text(HANGS_IN_COMPILED_CODE)
    command = f"convexcover verify mine:Stuck --law convex --law large-sets --time-limit {limit}"
    with subprocess.Popen(
        [sys.executable, "-m", *command.split(), "--examples=5"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            if status == 130:
                assert "stuck\n" in iter(process.stderr.readline, "")
                process.send_signal(signal.SIGINT)
            report = process.communicate(timeout=60)[0]
        finally:
            process.kill()
    assert process.returncode == status
    assert f"{cause}, in enclose (mine.py, line" in report
    assert "STOPPED large-sets" in report
    assert "1 passed" in report
