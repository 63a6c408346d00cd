"""Cut an object out of a patch, alternating between its colours and its outline.

As in GrabCut, a colour model and a cut along strong edges improve each other in turn. Here the colour model is local,
so a colour may be object in one corner and background in another, and the cut is soft, so early errors do not harden.
"""

from collections.abc import Callable

import cv2
import numpy as np

from arbridge.vision.jit import kernel
from arbridge.vision.teaching.patch import Patch

_ROUNDS = 5
_SWEEPS = 12
_STIFFNESS = 0.32
"""The cost, in log-odds, of one pixel of outline through a flat colour, for each pixel of the box's side."""
_LEAST_TIE = 0.02
_OUTSIDE_WEIGHT = 5.0
"""A pixel known to be background counts for this many that are only thought to be."""
_OUTSIDE_ODDS = -3.0
_DOUBT = 0.07
"""Bounds what one colour can prove."""
_COLOUR_BIAS = 0.7
_SMALL_HOLE = 0.1


def cut_out(
    patch: Patch,
    outside: np.ndarray,
    prior: np.ndarray,
    guess: np.ndarray,
    nudge: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
) -> np.ndarray:
    """Each pixel's log-odds of being the object.

    Parameters
    ----------
    outside
        True where the patch is known to be background.
    prior
        Log-odds from position alone.
    guess
        The log-odds that the first colour model is learnt from.
    nudge
        Given one round's prior and result, returns the next round's prior.
    """
    limits = [np.float32(_STIFFNESS * patch.side) * (tie + np.float32(_LEAST_TIE)) for tie in patch.ties]
    flows = [np.zeros_like(limit) for limit in limits]
    odds = guess
    for _ in range(_ROUNDS):
        belief = np.where(outside, 0, probability(odds))
        by_colour = patch.colour_probability(belief, np.where(outside, _OUTSIDE_WEIGHT, 1 - belief))
        evidence = np.log((by_colour + _DOUBT) / (1 + _DOUBT - by_colour)) + _COLOUR_BIAS
        odds = np.where(outside, _OUTSIDE_ODDS, prior + evidence).astype(np.float32)
        level(odds, limits, flows)
        if nudge:
            prior = nudge(prior, odds)
    return np.where(outside, np.minimum(odds, -0.1), odds)


def probability(odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def without_small_holes(odds: np.ndarray) -> np.ndarray:
    """`odds` as a probability, with the glints and print inside the object counted as object."""
    gaps = np.pad(odds <= 0, 1, constant_values=True).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(gaps, connectivity=4)
    small = stats[:, cv2.CC_STAT_AREA] < _SMALL_HOLE * np.count_nonzero(odds > 0)
    small[[0, int(labels[0, 0])]] = False
    return np.where(small.take(labels[1:-1, 1:-1].astype(np.intp)), 1, probability(odds))


def heaviest_part(odds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`odds` with only the one connected part of the object left that gathers the most of `weights`."""
    count, labels = cv2.connectedComponents((odds > 0).view(np.uint8))
    if count <= 2:
        return odds
    best = 1 + np.bincount(labels.ravel().astype(np.intp), weights.ravel())[1:].argmax()
    return np.where((labels == best) | (labels == 0), odds, -odds)


def level(odds: np.ndarray, limits: list[np.ndarray], flows: list[np.ndarray], sweeps: int = _SWEEPS) -> None:
    """Let `odds` flow between neighbours, at most `limits` (across, down) along each tie, towards a common level.

    This tends to the minimum of ½ Σ (new − old)² + Σ limit · |step between neighbours|, whose sign is the minimum cut.
    `flows` are the dual variables: pass them again, and a similar problem starts from this one's answer.
    """
    odds[:, :-1] += flows[0]
    odds[:, 1:] -= flows[0]
    odds[:-1] += flows[1]
    odds[1:] -= flows[1]
    _relax(odds, limits[0], limits[1], flows[0], flows[1], sweeps)


@kernel
def _relax(
    odds: np.ndarray, across: np.ndarray, down: np.ndarray, flow_across: np.ndarray, flow_down: np.ndarray, sweeps: int
) -> None:
    height, width = odds.shape
    pace = np.float32(0.9)  # 0.5 would level each pair exactly; overshooting carries flow much further in a sweep
    for _ in range(sweeps):
        for x in range(width - 1):
            for y in range(height):
                flow = flow_across[y, x] + pace * (odds[y, x + 1] - odds[y, x])
                more = min(max(flow, -across[y, x]), across[y, x]) - flow_across[y, x]
                flow_across[y, x] += more
                odds[y, x] += more
                odds[y, x + 1] -= more
        for y in range(height - 1):
            for x in range(width):
                flow = flow_down[y, x] + pace * (odds[y + 1, x] - odds[y, x])
                more = min(max(flow, -down[y, x]), down[y, x]) - flow_down[y, x]
                flow_down[y, x] += more
                odds[y, x] += more
                odds[y + 1, x] -= more
