"""The law of each optional member of a region, and of saving."""

import io
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from convexcover.protocol import FloatArray, Representation, Storable
from convexcover.verify.law import Topic, Undecided, Violation, law, sets, show
from convexcover.verify.survey import HALVINGS, HORIZON, RESOLUTION, Survey, answers, first, lengths

#: Up to this dimension, rays find a region's volume; up to the next, its diameter.
MEASURABLE_VOLUME, MEASURABLE_DIAMETER = 3, 2

# Most have few dimensions, where the most can be checked.
_MEASURABLE = sets(max_points=12, max_dimension=3, well_conditioned=True) | sets(
    max_points=12, well_conditioned=True
)


def unless_region_has(member: str) -> Callable[[Representation], str | None]:
    def lacks(shape: Representation) -> str | None:
        try:
            region = shape.enclose(np.array([[0.0, 0.0], [3.0, 1.0], [1.0, 2.0]]))
        except Exception:
            return "enclose gives no region to look at"
        return None if member in dir(region) else f"the region has no {member}"

    return lacks


def unless_shape_is(protocol: type, member: str) -> Callable[[Representation], str | None]:
    return lambda shape: None if isinstance(shape, protocol) else f"it has no {member}"


@law(Topic.MEMBERS, _MEASURABLE, lacks=unless_region_has("relative_depth"), effort=1.5)
def relative_depth(shape: Representation, Z: FloatArray) -> None:
    """Relative depth runs from 0 on the boundary to 1 at the centre."""
    survey = Survey(shape, Z)
    boundary = _relative_boundary(survey)
    X = np.vstack([survey.queries, boundary])
    depths, found = answers(survey.region, "relative_depth", X), survey.distances(X)
    is_point = survey.extent == 0 and (found > 0)[lengths(X - Z[0]) > survey.drift].all()
    faults = {
        "which is not in [0, 1]": (depths < 0) | (depths > 1 + 1e-9),
        "which lies outside": (found > survey.slack(X, found)) & (depths > 0),
        "which lies on the boundary": (np.arange(len(X)) >= len(survey.queries)) & (depths > 0.02),
        "which lies well inside": (found < -survey.drift) & (depths == 0),
        "in a region of one point": is_point & (found >= 0) & (depths > 0),
    }
    for why, rows in faults.items():
        if (row := first(rows)) is not None:
            raise Violation(f"relative_depth is {depths[row]:.3g} at {show(X[row])}, {why}.")
    if Z.shape[1] == 1 and len(boundary) and boundary.min() < survey.center[0] < boundary.max():
        interval = np.linspace(boundary.min(), boundary.max(), 1001)[:, None]
        if (peak := answers(survey.region, "relative_depth", interval).max()) < 0.95:
            raise Violation(f"relative_depth peaks at {peak:.3g}, not at 1.")


def _relative_boundary(survey: Survey) -> FloatArray:
    """Return where rays leave the region, but for those that only slip off a flat one."""
    near, far = survey.crossings(survey.rays, survey.tau, 2 * HALVINGS)
    offsets = near[:, None] * survey.rays
    is_pinned = (far < 1) & (far < 1.0001 * near)
    has_left = survey.distances(survey.center + 1.1 * offsets) > survey.drift
    # A ray that slips off near the end soon leaves for good, but at first its distance creeps.
    is_steep = survey.distances(survey.center + 1.005 * offsets) > 2 * survey.tau
    return survey.center + offsets[is_pinned & has_left & is_steep]


@law(Topic.MEMBERS, _MEASURABLE, lacks=unless_region_has("volume"), effort=2)
def volume(shape: Representation, Z: FloatArray) -> None:
    """`volume` is None, or agrees with an estimate from rays."""
    survey, d = Survey(shape, Z), Z.shape[1]
    if (stated := _size(survey, "volume", optional=True)) is None or d > MEASURABLE_VOLUME:
        return
    if stated == math.inf and not survey.is_bounded:
        return
    stretch, boundary = survey.sweep(400)
    if lengths(stretch[-1]) < (thin := 100 * survey.drift + 10 * RESOLUTION * survey.span):
        if stated > thin * (HORIZON * survey.span) ** (d - 1):
            raise Violation(f"volume is {stated:.4g}, but the region is flat.")
        return
    unit_ball = math.pi ** (d / 2) / math.gamma(d / 2 + 1)
    radii = lengths(boundary @ np.linalg.inv(stretch))
    samples = unit_ball * abs(np.linalg.det(stretch)) * radii**d
    error = 6 * samples.std() / math.sqrt(len(samples)) + 0.02 * samples.mean()
    if abs(stated - samples.mean()) > error:
        raise Violation(
            f"volume is {stated:.4g}, but the region measures {samples.mean():.4g} ± {error:.2g}."
        )


@law(Topic.MEMBERS, _MEASURABLE, lacks=unless_region_has("diameter"))
def diameter(shape: Representation, Z: FloatArray) -> None:
    """`diameter` is the greatest distance within the region."""
    survey = Survey(shape, Z)
    stated, far = _size(survey, "diameter"), 1e3 * survey.span * survey.directions
    is_held = survey.distances(survey.center + far) <= 0
    points = np.vstack([survey.inner - survey.center, far[is_held]])
    is_measurable = Z.shape[1] <= MEASURABLE_DIAMETER and survey.is_bounded
    if is_measurable:
        points = np.vstack([points, survey.sweep(200)[1]])
    widest = lengths(points[:, None] - points).max()
    if stated < (1 - 1e-6) * widest - survey.drift:
        raise Violation(f"diameter is {stated:.6g}, but R(Z) holds points {widest:.6g} apart.")
    if is_measurable and widest > 0.99 * HORIZON * survey.span:
        raise Undecided("the region reaches too far beyond its points")
    # Each ray ends up to RESOLUTION short of the boundary, and none need hit the widest place.
    if is_measurable and stated > 1.15 * (widest + 2 * RESOLUTION * survey.span):
        raise Violation(f"diameter is {stated:.4g}, but R(Z) is only about {widest:.3g} wide.")


def _size(survey: Survey, member: str, optional: bool = False) -> Any:
    value = getattr(survey.region, member)
    if not ((optional and value is None) or (isinstance(value, float | int) and value >= 0)):
        found = "a method, not a property" if callable(value) else f"{value!r}, not a float >= 0"
        raise Violation(f"{member} is {found}.")
    return value


class _StrictVocabulary:
    """Checks what a description puts into words."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey

    def point(self, x: FloatArray) -> str:
        return show(self._vector("point", x, np.isfinite))

    def linear(self, coefficients: FloatArray, constant: float, *, by_size: bool = False) -> str:
        return f"{show(self._vector('linear', coefficients, np.isfinite))} · x + {constant:g}"

    def bounds(self, lower: FloatArray, upper: FloatArray) -> list[str]:
        for bound in (lower, upper):
            self._vector("bounds", bound, lambda values: ~np.isnan(values))
        Z, drift = self._survey.Z, self._survey.drift
        if (row := first(np.maximum(lower - Z, Z - upper).max(axis=1) > drift)) is not None:
            raise Violation(f"describe states bounds that Z[{row}] breaks.")
        return [f"{show(lower)} <= x <= {show(upper)}"]

    def _vector(self, method: str, x: FloatArray, is_valid: Callable[..., Any]) -> FloatArray:
        if np.shape(x) != self._survey.center.shape or not is_valid(x).all():
            raise Violation(f"describe passed {x!r} to words.{method}, not a number a column.")
        return x


@law(Topic.MEMBERS, sets(max_points=12), lacks=unless_region_has("describe"), effort=0.5)
def describe(shape: Representation, Z: FloatArray) -> None:
    """`describe` gives lines of text, and no bound that Z breaks."""
    survey = Survey(shape, Z)
    region: Any = survey.region
    lines = region.describe(_StrictVocabulary(survey))
    if not isinstance(lines, list) or not all(
        isinstance(line, str) and len(line.splitlines()) == 1 for line in lines
    ):
        raise Violation(f"describe returned {lines!r:.80}, not a list of one-line strings.")


def _unless_stored(shape: Representation) -> str | None:
    # Half of the pair is a mistake that would otherwise pass in silence.
    is_meant = hasattr(shape, "to_arrays") or hasattr(shape, "from_arrays")
    return None if is_meant else "it has no to_arrays"


@law(Topic.MEMBERS, sets(), lacks=_unless_stored, effort=0.5)
def round_trip(shape: Representation, Z: FloatArray) -> None:
    """A region rebuilt from its arrays gives the very same answers."""
    if not isinstance(shape, Storable):
        raise Violation("to_arrays and from_arrays are of use only together, and one is missing.")
    survey, file = Survey(shape, Z), io.BytesIO()
    arrays: dict[str, Any] = dict(shape.to_arrays(survey.region))
    for name, array in arrays.items():
        if not isinstance(name, str) or np.asarray(array).dtype.kind not in "biuf":
            raise Violation(f"to_arrays gives {name!r}: {array!r:.40}, not a named numeric array.")
    np.savez(file, **arrays)
    file.seek(0)
    rebuilt, X = shape.from_arrays(dict(np.load(file))), survey.queries
    methods = {"directed_distance": np.float64, "contains": np.bool_, "relative_depth": np.float64}
    for method, dtype in methods.items():
        if hasattr(survey.region, method):
            before, after = (answers(each, method, X, dtype) for each in (survey.region, rebuilt))
            if (row := first(before != after)) is not None:
                raise Violation(
                    f"{method} at {show(X[row])} is {before[row]}, "
                    f"but {after[row]} after to_arrays and from_arrays."
                )
