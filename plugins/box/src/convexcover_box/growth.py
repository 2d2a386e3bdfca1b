"""Growing a box while every negative stays out of reach."""

import math
from typing import NamedTuple

import numpy as np

from convexcover.protocol import BoolArray, FloatArray, IndexArray
from convexcover.toolkit import as_points, jit_lean, promote, squared_gap, tolerance_with, widen

#: How many of the negatives that lately refused a candidate are tried first.
REFUSERS = 16


class State(NamedTuple):
    """A growing box.

    No negative can have come nearer by more than the box's boundary has travelled. So a negative
    is measured again only once `travelled` nears its entry in `safe_until`.
    """

    lower: FloatArray
    upper: FloatArray
    trial_lower: FloatArray
    trial_upper: FloatArray
    travelled: FloatArray
    safe_until: FloatArray
    refusers: IndexArray


class BoxGrower:
    """The compiled twin of the generic loop, for the hard rule and the margin."""

    def __init__(self, positives: FloatArray, negatives: FloatArray, margin: float) -> None:
        positives, negatives = as_points(positives), as_points(negatives)
        d, n = positives.shape[1], len(negatives)
        state = State(
            lower=np.empty(d),
            upper=np.empty(d),
            trial_lower=np.empty(d),
            trial_upper=np.empty(d),
            travelled=np.zeros(1),
            safe_until=np.empty(n),
            refusers=np.zeros(min(REFUSERS, n), dtype=np.intp),
        )
        self._arguments = (state, positives, negatives, margin)

    def start(self, seed: int) -> bool:
        return _start(*self._arguments, seed)

    def offer(self, candidates: IndexArray, patience: int) -> BoolArray:
        verdicts = np.zeros(len(candidates), dtype=bool)
        _offer(*self._arguments, candidates, patience, verdicts)
        return verdicts


@jit_lean
def _start(
    state: State, positives: FloatArray, negatives: FloatArray, margin: float, seed: int
) -> bool:
    for axis in range(positives.shape[1]):
        state.lower[axis] = state.upper[axis] = positives[seed, axis]
    state.travelled[0] = 0.0
    state.safe_until.fill(0.0)
    return _stretch(state, negatives, margin, positives[seed])


@jit_lean
def _offer(
    state: State,
    positives: FloatArray,
    negatives: FloatArray,
    margin: float,
    candidates: IndexArray,
    patience: int,
    verdicts: BoolArray,
) -> None:
    refusals = 0
    for position in range(len(candidates)):
        point = positives[candidates[position]]
        inside = squared_gap(state.lower, state.upper, point) == 0
        verdicts[position] = inside or _stretch(state, negatives, margin, point)
        refusals = 0 if verdicts[position] else refusals + 1
        if refusals == patience:
            return


@jit_lean
def _stretch(state: State, negatives: FloatArray, margin: float, point: FloatArray) -> bool:
    """Take `point` into the box, unless that brings a negative within reach."""
    lower, upper = state.trial_lower, state.trial_upper
    for axis in range(len(point)):
        lower[axis] = min(state.lower[axis], point[axis])
        upper[axis] = max(state.upper[axis], point[axis])
    reach = margin + tolerance_with(lower, upper, point)
    for negative in state.refusers:
        if math.sqrt(squared_gap(lower, upper, negatives[negative])) <= reach:
            return False
    before = state.travelled[0]
    after = before + math.sqrt(squared_gap(state.lower, state.upper, point))
    for negative in range(len(negatives)):
        if state.safe_until[negative] <= after + reach:
            gap = math.sqrt(squared_gap(lower, upper, negatives[negative]))
            if gap <= reach:
                promote(state.refusers, len(state.refusers) - 1, negative)
                return False
            # Counted from `before`, it also holds if the point is refused.
            state.safe_until[negative] = before + gap
    widen(state.lower, state.upper, point)
    state.travelled[0] = after
    return True
