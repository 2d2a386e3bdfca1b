"""Shapes that test the laws: right ones as a newcomer writes them, and subtly wrong ones."""

import functools
import itertools
from dataclasses import dataclass

import cvxpy as cp
import numpy as np

import convexcover as cc
from convexcover.toolkit import tolerance
from convexcover_box import Box, BoxRegion, OpenBox


@dataclass
class Round(cc.Region):
    center: np.ndarray
    radius: float

    def directed_distance(self, X):
        return np.linalg.norm(X - self.center, axis=1) - self.radius


class MeanBall:
    """The mean, and the greatest distance from it."""

    name = "mean-ball"
    region = Round

    def __repr__(self):
        return f"{type(self).__name__}()"

    def enclose(self, Z):
        center = Z.mean(axis=0)
        return self.region(center, np.linalg.norm(Z - center, axis=1).max())


class Tilted(cc.Region):
    def __init__(self, Z):
        self.mean = Z.mean(axis=0)
        self.axes = np.linalg.svd(Z - self.mean)[2]
        coordinates = (Z - self.mean) @ self.axes.T
        self.lower, self.upper = coordinates.min(axis=0), coordinates.max(axis=0)

    def directed_distance(self, X):
        coordinates = (X - self.mean) @ self.axes.T
        return np.maximum(self.lower - coordinates, coordinates - self.upper).max(axis=1)


class PrincipalBox:
    """A box in principal axes, whose distance is the largest excess along one of them."""

    name = "principal-box"

    def enclose(self, Z):
        return Tilted(Z)


class PlainBox:
    """The box, with no promise and no fast path."""

    name = "plain-box"
    region = BoxRegion

    def enclose(self, Z):
        return self.region(Z.min(axis=0), Z.max(axis=0))


class PaddedBox:
    """Reaches beyond its points by a fixed length, whatever their scale."""

    name = "padded-box"
    traits = cc.Traits(monotonic=True, euclidean=True, support_size=lambda d: 2 * d)

    def enclose(self, Z):
        return BoxRegion(Z.min(axis=0) - 0.1, Z.max(axis=0) + 0.1)


class HalfSpace:
    """Unbounded: everything whose coordinates sum to no more than those of a point of Z."""

    name = "half-space"
    traits = cc.Traits(monotonic=True, stable=True, euclidean=True, support_size=lambda d: 1)

    @dataclass
    class region(cc.Region):
        last: np.ndarray

        def directed_distance(self, X):
            return (X - self.last).sum(axis=1) / np.sqrt(X.shape[1])

    def enclose(self, Z):
        return self.region(Z[(Z - Z[0]).sum(axis=1).argmax()].copy())


class BallAboutTheOrigin:
    name = "origin-ball"

    def enclose(self, Z):
        return Round(np.zeros(Z.shape[1]), np.linalg.norm(Z, axis=1).max())


class Slab:
    """Unbounded and often flat: only the last column is limited. It states its sizes."""

    name = "slab"
    traits = cc.Traits(monotonic=True, stable=True, euclidean=True, support_size=lambda d: 2)

    class region(cc.Region):
        def __init__(self, Z):
            self.low, self.high, d = Z[:, -1].min(), Z[:, -1].max(), Z.shape[1]
            self.diameter = self.high - self.low if d == 1 else np.inf
            self.volume = self.diameter if self.high > self.low else 0.0

        def directed_distance(self, X):
            return np.maximum(self.low - X[:, -1], X[:, -1] - self.high)

        def support(self, directions):
            reaches = np.maximum(directions[:, -1] * self.low, directions[:, -1] * self.high)
            return np.where(directions[:, :-1].any(axis=1), np.inf, reaches)

    def enclose(self, Z):
        return self.region(Z)


class Orthant:
    """Unbounded, with all the geometry: no column exceeds its greatest value in Z."""

    name = "orthant"
    traits = cc.Traits(monotonic=True, stable=True, euclidean=True)

    class region(cc.Region):
        volume = diameter = np.inf

        def __init__(self, Z):
            box = BoxRegion(np.full(Z.shape[1], -np.inf), Z.max(axis=0))
            for method in ("directed_distance", "project", "support", "constraints"):
                setattr(self, method, getattr(box, method))

    def enclose(self, Z):
        return self.region(Z)


class Diamond:
    """Its distance is the mean absolute difference: a length, though far from the Euclidean one."""

    name = "diamond"

    class region(Round):
        def directed_distance(self, X):
            return abs(X - self.center).mean(axis=1) - self.radius

    def enclose(self, Z):
        return self.region(Z.mean(axis=0), abs(Z - Z.mean(axis=0)).mean(axis=1).max())


class StretchedBall:
    """An axis-parallel ellipsoid, whose distance is its gauge times its least semi-axis."""

    name = "stretched-ball"

    class region(cc.Region):
        def __init__(self, Z):
            spreads = np.ptp(Z, axis=0) + 0.01 * np.ptp(Z, axis=0).max() + 1e-300
            self.center, self.weights = Z.mean(axis=0), spreads.min() / spreads
            self.radius = np.linalg.norm((Z - self.center) * self.weights, axis=1).max()

        def directed_distance(self, X):
            return np.linalg.norm((X - self.center) * self.weights, axis=1) - self.radius

    def enclose(self, Z):
        return self.region(Z)


class Everything(MeanBall):
    """Lawful, and of no use."""

    class region(Round):
        def directed_distance(self, X):
            return np.zeros(len(X))


RIGHT = [
    *(MeanBall(), PrincipalBox(), Diamond(), StretchedBall()),
    *(PaddedBox(), BallAboutTheOrigin(), HalfSpace(), Slab(), Orthant()),
]
#: Each wrong shape, and the first law that it breaks.
WRONG = []


def breaks(law):
    def record(kind):
        WRONG.append((kind(), law))
        return kind

    return record


# Regions


@breaks("well-formed")
class RaisesOnOnePoint(MeanBall):
    def enclose(self, Z):
        np.linalg.norm(Z[1:] - Z[0], axis=1).max()
        return super().enclose(Z)


@breaks("well-formed")
class NanAtTheCenter(MeanBall):
    class region(Round):
        def directed_distance(self, X):
            lengths = np.linalg.norm(X - self.center, axis=1)
            return lengths * (1 - self.radius / lengths)


@breaks("well-formed")
class SqueezesOneRow(MeanBall):
    class region(Round):
        def directed_distance(self, X):
            return super().directed_distance(X).squeeze()


@breaks("holds-its-points")
class RadiusALittleShort(MeanBall):
    def enclose(self, Z):
        region = super().enclose(Z)
        return Round(region.center, region.radius * (1 - 1e-7))


@breaks("holds-its-points")
class WrongOnlyWhenFlat(MeanBall):
    def enclose(self, Z):
        region = super().enclose(Z)
        is_flat = len(Z) > Z.shape[1] > np.linalg.matrix_rank(Z - Z[0], tolerance(Z)) > 0
        return Round(region.center, region.radius * (0.999 if is_flat else 1))


@breaks("holds-its-points")
class WrongOnlyFarAway(MeanBall):
    """Expands the square, which cancels far from the origin."""

    def enclose(self, Z):
        center = Z.mean(axis=0)
        squares = (Z**2).sum(axis=1) - 2 * Z @ center + center @ center
        return Round(center, np.sqrt(abs(squares).max()))


@breaks("holds-its-points")
class WrongOnlyWhenTiny(MeanBall):
    def enclose(self, Z):
        region = super().enclose(Z)
        return Round(region.center, 0.0 if np.isclose(region.radius, 0) else region.radius)


@breaks("holds-its-points")
class WrongOnlyWhenWide(MeanBall):
    def enclose(self, Z):
        center = Z.mean(axis=0)
        return Round(center, np.linalg.norm((Z - center)[:, :16], axis=1).max())


@breaks("input-unchanged")
class SortsItsInput(PlainBox):
    def enclose(self, Z):
        Z.sort(axis=0)
        return super().enclose(Z)


@breaks("input-not-kept")
class KeepsAView(MeanBall):
    def enclose(self, Z):
        return Round(Z[0], np.linalg.norm(Z - Z[0], axis=1).max())


@breaks("repeatable")
class RandomCenter(MeanBall):
    def enclose(self, Z):
        center = Z[np.random.default_rng().integers(len(Z))].copy()
        return Round(center, np.linalg.norm(Z - center, axis=1).max())


@breaks("repeatable")
class ReturnsItself(cc.Region):
    name = "itself"

    def enclose(self, Z):
        self.fitted = MeanBall().enclose(Z)
        return self

    def directed_distance(self, X):
        return self.fitted.directed_distance(X)


@breaks("rows-independent")
class NormalisesByTheBatch(MeanBall):
    class region(Round):
        def directed_distance(self, X):
            found = super().directed_distance(X)
            return found * (1 + 1e-3 / len(X))


@breaks("contains-agrees")
class GenerousContains(MeanBall):
    class region(Round):
        def contains(self, X):
            return self.directed_distance(X) <= 1e-9


@breaks("contains-agrees")
class OpenSet(MeanBall):
    class region(Round):
        def contains(self, X):
            return self.directed_distance(X) < -1e-3 * self.radius


@breaks("convex")
class BallWithBumps(MeanBall):
    """Holds the hull of its points, and is not convex beyond it."""

    class Union(cc.Region):
        def __init__(self, *parts):
            self.parts = parts

        def directed_distance(self, X):
            return np.min([part.directed_distance(X) for part in self.parts], axis=0)

    def enclose(self, Z):
        ball = super().enclose(Z)
        return self.Union(ball, Round(Z[0].copy(), 0.3 * ball.radius))


# Distances


@breaks("grows-outward")
class DistanceLevelsOff(MeanBall):
    class region(Round):
        def directed_distance(self, X):
            return super().directed_distance(X).clip(max=5 * self.radius or None)


@breaks("grows-outward")
class DistanceFadesAway(MeanBall):
    class region(Round):
        def directed_distance(self, X):
            found = super().directed_distance(X)
            return found / (1 + (found.clip(min=0) / (self.radius or np.inf)) ** 2)


@breaks("is-a-length")
class SquaredDistance(MeanBall):
    class region(Round):
        def directed_distance(self, X):
            found = super().directed_distance(X)
            return found * abs(found)


@breaks("is-a-length")
class GaugeAsDistance(MeanBall):
    class region(Round):
        def directed_distance(self, X):
            return super().directed_distance(X) / (self.radius or 1)


@breaks("is-a-length")
class DepthAsAShare(MeanBall):
    class region(Round):
        def directed_distance(self, X):
            found = super().directed_distance(X)
            return np.where(found < 0, found / (self.radius or 1), found)


@breaks("is-a-length")
class LogarithmicDistance(MeanBall):
    """Scales as a length does, but does not grow as one."""

    class region(Round):
        def directed_distance(self, X):
            found, r = super().directed_distance(X), self.radius
            return np.minimum(found, r * np.log1p(found.clip(min=0) / r)) if r else found


class Weighted(cc.Region):
    def __init__(self, Z, weight):
        self.ball, self.weight = MeanBall().enclose(Z), weight

    def directed_distance(self, X):
        return self.weight * self.ball.directed_distance(X)


@breaks("one-unit")
class FavoursManyDistinctPoints(MeanBall):
    def enclose(self, Z):
        return Weighted(Z, len(np.unique(Z, axis=0)) ** -0.1)


@breaks("one-unit")
class FavoursManyPointsButNotOnALine(MeanBall):
    def enclose(self, Z):
        return Weighted(Z, len(Z) ** -0.5 if Z.shape[1] > 1 else 1)


# Sizes


@breaks("large-sets")
class SamplesLargeSets(MeanBall):
    def enclose(self, Z):
        return super().enclose(Z[:: 1 + len(Z) // 1000])


@breaks("large-sets")
class KeepsTheLatestPoints(PlainBox):
    def enclose(self, Z):
        return super().enclose(Z[-2000:])


@breaks("large-batches")
class DropsTheLastChunk(MeanBall):
    class region(Round):
        def directed_distance(self, X):
            found = super().directed_distance(X)
            found[len(X) // 4096 * 4096 or len(X) :] = 0
            return found


# Traits


@breaks("monotonic")
class FalselyMonotonic(MeanBall):
    traits = cc.Traits(monotonic=True)


@breaks("stable")
class FalselyStable(MeanBall):
    traits = cc.Traits(stable=True)


@breaks("isotropic")
class FalselyIsotropic(PlainBox):
    traits = cc.Traits(isotropic=True)


@breaks("support-size")
class SupportOneTooSmall(PlainBox):
    traits = cc.Traits(stable=True, support_size=lambda d: max(2, 2 * d - 1))


@breaks("euclidean")
class LargestExcess(PrincipalBox):
    traits = cc.Traits(euclidean=True)


@breaks("euclidean")
class DistanceALittleShort(MeanBall):
    traits = cc.Traits(euclidean=True)

    class region(Round):
        def directed_distance(self, X):
            return 0.9999 * super().directed_distance(X)


@breaks("lipschitz")
class DepthALittleSteep(MeanBall):
    traits = cc.Traits(euclidean=True, lipschitz=True)

    class region(Round):
        def directed_distance(self, X):
            distances = super().directed_distance(X)
            return np.minimum(distances, 1.01 * distances)


# Optional members


@breaks("relative-depth")
class DepthOutside(MeanBall):
    class region(Round):
        def relative_depth(self, X):
            return abs(self.directed_distance(X) / (self.radius or np.inf)).clip(0, 1)


@breaks("relative-depth")
class HalfDepth(PlainBox):
    class region(BoxRegion):
        def relative_depth(self, X):
            return super().relative_depth(X) / 2


@breaks("volume")
class VolumeOfADisc(MeanBall):
    class region(Round):
        @property
        def volume(self):
            d = len(self.center)
            return (2 if d == 1 else np.pi) * self.radius**d


@breaks("volume")
class VolumeSkipsFlatSides(PlainBox):
    class region(BoxRegion):
        @property
        def volume(self):
            sides = self.upper - self.lower
            return float(np.prod(sides[sides > 0])) if sides.any() else 0.0


@breaks("diameter")
class LongestSideAsDiameter(PlainBox):
    class region(BoxRegion):
        @property
        def diameter(self):
            return float((self.upper - self.lower).max())


@breaks("diameter")
class SumOfSidesAsDiameter(PlainBox):
    class region(BoxRegion):
        @property
        def diameter(self):
            return float((self.upper - self.lower).sum())


@breaks("diameter")
class FiniteDiameterOfASlab(Slab):
    class region(Slab.region):
        def __init__(self, Z):
            super().__init__(Z)
            self.diameter = min(self.diameter, 100 * np.ptp(Z) + 100 * abs(Z).max() + 100)


@breaks("diameter")
class InfiniteDiameterOfABall(MeanBall):
    class region(Round):
        diameter = np.inf


@breaks("describe")
class DescribesBackwards(PlainBox):
    class region(BoxRegion):
        def describe(self, words):
            return words.bounds(self.upper, self.lower)


@breaks("project")
class ProjectsTowardTheCenter(PlainBox):
    class region(BoxRegion):
        def project(self, X):
            middle, half = (self.lower + self.upper) / 2, (self.upper - self.lower) / 2
            gauges = (abs(X - middle) / (half + 1e-300)).max(axis=1, keepdims=True)
            return middle + (X - middle) / gauges.clip(min=1)


@breaks("project")
class ProjectsInnerPointsToo(MeanBall):
    class region(Round):
        def project(self, X):
            lengths = np.linalg.norm(X - self.center, axis=1, keepdims=True)
            return self.center + self.radius * (X - self.center) / np.where(lengths, lengths, 1)


@breaks("project")
class ProjectionStopsShort(PlainBox):
    class region(BoxRegion):
        def project(self, X):
            return X + 0.999 * (super().project(X) - X)


@breaks("support")
class SupportOfUnitDirections(MeanBall):
    class region(Round):
        def support(self, directions):
            return directions @ self.center + self.radius


@breaks("support")
class SupportOfTheBoundingBox(MeanBall):
    class region(Round):
        def support(self, directions):
            return directions @ self.center + self.radius * abs(directions).sum(axis=1)


@breaks("support")
class SupportALittleLong(PlainBox):
    class region(BoxRegion):
        def support(self, directions):
            return super().support(directions) + 1e-3 * abs(directions) @ (self.upper - self.lower)


@breaks("support")
class FiniteSupportOfAHalfSpace(HalfSpace):
    class region(HalfSpace.region):
        def support(self, directions):
            return directions @ self.last


@breaks("support")
class InfiniteSupportOfABox(PlainBox):
    class region(BoxRegion):
        def support(self, directions):
            is_slanted = np.count_nonzero(directions, axis=1) > 2
            return np.where(is_slanted, np.inf, super().support(directions))


@breaks("formula")
class FormulaIsZeroInside(PlainBox):
    class region(BoxRegion):
        def formula(self, x):
            return np.maximum(super().formula(x), 0)


@breaks("formula")
class DepthFormulaOfABall(PlainBox):
    class region(BoxRegion):
        def depth_formula(self, x, distance):
            return np.maximum(-2 * distance, 0) / (self.diameter or 1)


@breaks("formula")
class FormulaBranches(MeanBall):
    class region(Round):
        def formula(self, x):
            squared = np.square(x - self.center).sum()
            return np.sqrt(squared) - self.radius if squared > 0 else -self.radius


@breaks("constraints")
class ForgetsTheUpperBounds(PlainBox):
    class region(BoxRegion):
        def constraints(self, x):
            return [x >= self.lower]


@breaks("constraints")
class ConstrainsToTheDiagonal(PlainBox):
    class region(BoxRegion):
        def constraints(self, x):
            share = cp.Variable(bounds=[0, 1])
            return [x == self.lower + share * (self.upper - self.lower)]


@breaks("constraints")
class ReusesItsVariable(PlainBox):
    class region(BoxRegion):
        @functools.cached_property
        def point(self):
            return cp.Variable(len(self.lower))

        def constraints(self, x):
            return [x == self.point, *super().constraints(self.point)]


@breaks("round-trip")
class StoresFloat32(Box):
    def to_arrays(self, region):
        return {key: array.astype(np.float32) for key, array in super().to_arrays(region).items()}


# Fast paths


@breaks("grower")
class GrowerLetsANegativeIn(Box):
    def grower(self, positives, negatives, exclusion):
        return super().grower(positives, negatives[:-1], exclusion)


@breaks("grower")
class GrowerIgnoresTheMargin(Box):
    def grower(self, positives, negatives, exclusion):
        return super().grower(positives, negatives, cc.Exclusion()) if exclusion.is_hard else None


class PlainGrower:
    def __init__(self, positives, negatives, exclusion):
        self.positives, self.negatives, self.margin = positives, negatives, exclusion.margin

    def start(self, seed):
        self.members = []
        return self.accepts(seed)

    def offer(self, candidates, patience):
        verdicts, refusals = np.zeros(len(candidates), dtype=bool), 0
        for position, candidate in enumerate(candidates):
            verdicts[position] = self.accepts(candidate)
            refusals = 0 if verdicts[position] else refusals + 1
            if refusals == patience:
                break
        return verdicts

    def accepts(self, candidate):
        Z = self.positives[[*self.members, candidate]]
        if self.blocks(Box().enclose(Z).directed_distance(self.negatives), Z).any():
            return False
        self.members.append(candidate)
        return True

    def blocks(self, distances, Z):
        return distances <= self.margin + tolerance(Z)


class PlainlyGrown(Box):
    Grower = PlainGrower

    def grower(self, positives, negatives, exclusion):
        return self.Grower(positives, negatives, exclusion) if exclusion.is_hard else None


@breaks("grower")
class GrowerAllowsTheBoundary(PlainlyGrown):
    class Grower(PlainGrower):
        def blocks(self, distances, Z):
            return distances < self.margin


@breaks("grower")
class GrowerIgnoresPatience(PlainlyGrown):
    class Grower(PlainGrower):
        def offer(self, candidates, patience):
            return super().offer(candidates, len(candidates))


@breaks("grower")
class GrowerRemembersTheLastSubclass(PlainlyGrown):
    class Grower(PlainGrower):
        def start(self, seed):
            self.members = getattr(self, "members", [])
            return self.accepts(seed)


@breaks("grower")
class GrowerIsTimid(PlainlyGrown):
    class Grower(PlainGrower):
        def blocks(self, distances, Z):
            return distances <= self.margin + 0.2 * np.ptp(Z, axis=0).max() + tolerance(Z)


@breaks("grower")
class GrowerIgnoresDelta(Box):
    def grower(self, positives, negatives, exclusion):
        return PlainGrower(positives, negatives[:0], exclusion) if exclusion.xi == np.inf else None


@breaks("grower")
class GrowerIgnoresXi(Box):
    def grower(self, positives, negatives, exclusion):
        is_priced = exclusion.xi > 0 and exclusion.delta is None
        return PlainGrower(positives, negatives[:0], exclusion) if is_priced else None


@breaks("feasible-sets")
class EnumeratesOnlyPairs(Box):
    def feasible_sets(self, positives, negatives, exclusion):
        if not exclusion.is_hard:
            return None
        rows = [np.zeros(len(positives), dtype=bool)]
        for pair in itertools.combinations_with_replacement(positives, 2):
            box = self.enclose(pair)
            if (box.directed_distance(negatives) > exclusion.margin + tolerance(pair)).all():
                rows.append(box.contains(positives))
        return np.array(rows)


@breaks("locator")
class LocatorBreaksTies(Box):
    def locator(self, regions):
        search = super().locator(regions)

        class Hasty:
            nearest_group = staticmethod(lambda X, groups, _: search.nearest_group(X, groups, -1.0))

        return Hasty()


@breaks("outside-distance")
class OutsideDistanceIsLooserThanAsked(MeanBall):
    class region(Round):
        def outside_distance(self, X, looseness=0.0):
            return self.directed_distance(X).clip(min=0) * (1 + 2 * looseness)


# Regions shaped by the negatives


@breaks("separate")
class SeparateIgnoresTheMargin(OpenBox):
    def separate(self, Z, negatives, exclusion):
        return super().separate(Z, negatives, cc.Exclusion())


@breaks("separate")
class SeparateForgetsAPoint(OpenBox):
    def separate(self, Z, negatives, exclusion):
        return super().separate(Z[:3], negatives, exclusion)


@breaks("separated-regions")
class SavesOnlyClosedBoxes(OpenBox):
    def to_arrays(self, region):
        return {"ends": np.nan_to_num([region.lower, region.upper], posinf=0, neginf=0)}

    def from_arrays(self, arrays):
        return BoxRegion(*arrays["ends"])


@breaks("refine")
class RefineIgnoresWeights(MeanBall):
    def refine(self, regions, labels, X, y, weights):
        return [Round(X[y == label].mean(axis=0), 0.0) for label in labels]


@breaks("refine")
class RefineSortsTheRegions(MeanBall):
    def refine(self, regions, labels, X, y, weights):
        return [regions[at] for at in np.argsort(labels)]


@breaks("variants")
class VariantsGrowDifferently(MeanBall):
    padding = 1.0

    def enclose(self, Z):
        ball = super().enclose(Z)
        return Round(ball.center, self.padding * ball.radius)

    def variants(self):
        wider = type(self)()
        wider.padding = 2 * self.padding
        return [wider]
