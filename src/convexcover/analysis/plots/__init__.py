"""Pictures of a fitted model, in the style of scikit-learn's Display classes."""

from convexcover.analysis.plots.coverage import CoverageDisplay
from convexcover.analysis.plots.regions import RegionDisplay

__all__ = ["CoverageDisplay", "RegionDisplay"]
