"""What a shape is, and what it may add.

A *representation* turns points Z into a closed convex *region* R(Z). The conventions:

- **Arrays** hold one point a row, as finite C-ordered float64.
- **Sign.** A directed distance is positive outside, and zero or negative inside.
- **Units.** It is a length, in the units of the points.
- **Closedness.** The boundary belongs to the region.
- **Tolerance.** Rounding puts a shape's own points just outside it. So the engine counts a point
  as inside when its distance is at most τ, and the laws ignore disagreement within τ::

      τ(Z) = EXTENT_SHARE · ‖max Z − min Z‖ + ROUNDING_SHARE · ‖max |Z|‖

  with maxima and minima taken by column. `convexcover.toolkit.tolerance` computes it.

Only `Representation` and `Region` are required. The other protocols here are optional, and are
recognised by their members: nothing needs to subclass them.
"""

from convexcover.protocol.exclusion import DEPTH_SLACK, Exclusion
from convexcover.protocol.fast_paths import Enumerable, Growable, Grower, Locatable, Locator
from convexcover.protocol.region_members import (
    Describable,
    HasConstraints,
    HasDepthFormula,
    HasDiameter,
    HasFormula,
    HasOutsideDistance,
    HasProjection,
    HasRelativeDepth,
    HasSupport,
    HasVolume,
    IsBox,
    Vocabulary,
)
from convexcover.protocol.required import (
    EXTENT_SHARE,
    ROUNDING_SHARE,
    BoolArray,
    FloatArray,
    IndexArray,
    Region,
    Representation,
    Traits,
    traits_of,
)
from convexcover.protocol.shape_members import Refinable, Separable, Storable, Tunable

# In the order of the API page.
__all__ = [  # noqa: RUF022
    "FloatArray",
    "IndexArray",
    "BoolArray",
    "EXTENT_SHARE",
    "ROUNDING_SHARE",
    "Region",
    "Representation",
    "Traits",
    "traits_of",
    "DEPTH_SLACK",
    "Exclusion",
    "HasRelativeDepth",
    "HasOutsideDistance",
    "HasProjection",
    "HasSupport",
    "HasConstraints",
    "HasFormula",
    "HasDepthFormula",
    "IsBox",
    "HasVolume",
    "HasDiameter",
    "Vocabulary",
    "Describable",
    "Storable",
    "Separable",
    "Refinable",
    "Tunable",
    "Grower",
    "Growable",
    "Enumerable",
    "Locator",
    "Locatable",
]
