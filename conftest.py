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
