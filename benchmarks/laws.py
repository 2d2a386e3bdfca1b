"""How reliable the laws are: do they name the fault in each wrong shape, and pass each right one?

    python benchmarks/laws.py --wrong-seeds 10 --right-seeds 50 [--only NAME]...

The exit status is 1 after any miss or false alarm.
"""

import argparse
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path += [str(ROOT / "tests"), str(ROOT / "plugins/capsule/src")]

import convexcover as cc  # noqa: E402
from convexcover.verify import LAWS, check_representation  # noqa: E402
from convexcover_capsule import Capsule  # noqa: E402
from convexcover_gallery import ClippedBall, L1Ball, Octagon, OrientedBox  # noqa: E402
from verify.specimens import RIGHT, WRONG, Everything  # noqa: E402


def judged_rightly(shape, law, seed):
    """Say whether the first alarm is `law`, which is None for a right shape."""
    # No law depends on a later one, so the rest of a full run could not change the answer.
    laws = list(LAWS)[: list(LAWS).index(law) + 1] if law else None
    report = check_representation(shape, seed=seed, laws=laws)
    failure = next(iter([*report.failures.values(), *report.warnings.values()]), None)
    if (failure and failure.name) != law:
        print(
            f"{type(shape).__name__}, seed {seed}: {failure or 'nothing failed'}", file=sys.stderr
        )
        return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--wrong-seeds", type=int, default=10)
    parser.add_argument("--right-seeds", type=int, default=50)
    parser.add_argument("--only", action="append", help="a shape's class name, such as Ball")
    options = parser.parse_args()
    installed = {**cc.representations(), "capsule": Capsule()}.values()
    gallery = [Octagon(), OrientedBox(), L1Ball(), ClippedBall()]
    trials = [(shape, law, options.wrong_seeds) for shape, law in WRONG]
    trials.append((Everything(), "excludes-something", options.wrong_seeds))
    trials += [(shape, None, options.right_seeds) for shape in [*installed, *gallery, *RIGHT]]

    print("| shape | first failed law | seeds judged rightly | CPU s a seed |\n|---|---|--:|--:|")
    errors = 0
    for shape, law, seeds in trials:
        name = type(shape).__name__
        if seeds and name in (options.only or [name]):
            began = time.process_time()
            hits = sum(judged_rightly(shape, law, seed) for seed in range(seeds))
            seconds = (time.process_time() - began) / seeds
            print(f"| {name} | {law or 'none'} | {hits} of {seeds} | {seconds:.1f} |", flush=True)
            errors += seeds - hits
    return errors > 0


if __name__ == "__main__":
    sys.exit(main())
