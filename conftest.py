import os
import tempfile

from hypothesis import HealthCheck, settings

# Seeded, and without a deadline, because the first example compiles kernels.
settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_configure(config):
    """Where no bytecode may be left behind, as in many containers, keep it for this run alone.

    Or else each process that a test starts would spend seconds on compiling scipy and pandas.
    """
    if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
        folder = tempfile.TemporaryDirectory(prefix="bytecode-", ignore_cleanup_errors=True)
        os.environ["PYTHONPYCACHEPREFIX"] = folder.name
        config.add_cleanup(folder.cleanup)


def pytest_collection_modifyitems(items):
    """Start each worker on a shape of its own, so that no two compile the same kernels.

    The long files come next, and the short ones even out the end.
    """
    shapes = [f"plugins/{name}/" for name in ("hull", "ball", "ellipsoid", "box", "polytope")]
    order = [*shapes, "plugins/", "tests/test_laws", "tests/verify/", ""]
    items.sort(key=lambda item: [*map(item.nodeid.startswith, order)].index(True))
