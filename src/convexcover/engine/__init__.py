"""Arrays in, covers out. The engine knows no shape, only the protocol."""

from convexcover.engine.cover import ALGORITHMS, Algorithm, Cover, Subclass, subclass_cover

__all__ = ["ALGORITHMS", "Algorithm", "Cover", "Subclass", "subclass_cover"]
