"""The ways to fit a shape. `--help` lists them, so the classifiers load only on use."""

from enum import StrEnum
from typing import TYPE_CHECKING

import convexcover as cc

if TYPE_CHECKING:
    from convexcover.estimators.base import RegionClassifier


class Method(StrEnum):
    TUNED = "tuned"
    PAPER = "paper"
    LIST = "list"

    @property
    def classifier(self) -> type["RegionClassifier"]:
        return {
            Method.TUNED: cc.SubclassClassifierCV,
            Method.PAPER: cc.SubclassClassifier,
            Method.LIST: cc.DecisionListClassifier,
        }[self]
