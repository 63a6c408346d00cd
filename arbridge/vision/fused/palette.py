"""P(object | colour) under standard light."""

from __future__ import annotations

import numpy as np

from arbridge.vision.colour.bayes import bayes_table
from arbridge.vision.jit import kernel

LEVELS, HUES = 10, 24
BINS = LEVELS * HUES * HUES
SPREAD = 0.11
"""The share of a bin's count that goes to each neighbour, so that a slightly different shade is no stranger."""

_GAMMA = 0.39
"""The weight of what was taught against what was seen lately."""
_BACKGROUND = 2.1
"""The prior odds against the object."""
_UNSEEN_OWN = 2.8e-05
_UNSEEN_OTHER = 0.00013
"""Added to every bin, so that a colour seen nowhere leans to the background."""


class Palette:
    """The colour method's model, over brightness as well as U and V, which is safe once the lamp is divided out.

    Every histogram sums to 1. Arrays are replaced, never changed, so a `Likeness` can keep them.
    """

    def __init__(self, own: np.ndarray, around: np.ndarray) -> None:
        self.taught = self.recent = own
        self._around = around
        self._refresh()

    def learn(self, own: np.ndarray, own_rate: float, around: np.ndarray, around_rate: float) -> None:
        self.recent = _mix(self.recent, own, own_rate)
        self._around = _mix(self._around, around, around_rate)
        self._refresh()

    def restore(self, recent: np.ndarray) -> None:
        self.recent = recent
        self._refresh()

    def _refresh(self) -> None:
        self.own = _spread(_mix(self.recent, self.taught, _GAMMA))
        self.table = against(self.own, _BACKGROUND * _spread(self._around))


def against(own: np.ndarray, background: np.ndarray) -> np.ndarray:
    """The look-up table that tells the histogram `own` from `background`."""
    return bayes_table(own + _UNSEEN_OWN, background + _UNSEEN_OTHER)


def colours_of(bins: np.ndarray) -> np.ndarray:
    return histogram(bins, np.ones(bins.shape, np.float32))


def affinity(one: np.ndarray, other: np.ndarray) -> float:
    """Bhattacharyya's coefficient of two histograms: 1 if they are the same, 0 if they share no colour."""
    return float(np.sqrt(one * other).sum())


@kernel
def colour_bins(patch: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """Each pixel's bin of brightness × V × U. Bins are finest near grey, where most colours lie."""
    f = np.float32
    flat = patch.reshape(-1)
    bins = np.empty(len(flat) // 3, np.uint16)
    for_blue, for_green, for_red = gain[0], gain[1], gain[2]
    for i in range(len(bins)):
        blue, green, red = for_blue * f(flat[3 * i]), for_green * f(flat[3 * i + 1]), for_red * f(flat[3 * i + 2])
        light = (blue + green + red) * f(1 / 3)
        knee = f(0.45) * (light + f(40))
        u, v = blue - f(0.5) * (red + green), red - green
        level = min(np.int32(f(LEVELS * 1.3) * light / (light + f(130))), np.int32(LEVELS - 1))
        column = np.int32(f(HUES / 2) + f(HUES / 2) * u / (abs(u) + knee))
        row = np.int32(f(HUES / 2) + f(HUES / 2) * v / (abs(v) + knee))
        bins[i] = (level * HUES + row) * HUES + column
    return bins.reshape(patch.shape[0], patch.shape[1])


@kernel
def look_up(table: np.ndarray, bins: np.ndarray) -> np.ndarray:
    flat = bins.reshape(-1)
    found = np.empty(len(flat), np.float32)
    for i in range(len(flat)):
        found[i] = table[flat[i]]
    return found.reshape(bins.shape)


@kernel
def histogram(bins: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of the `weights` that falls in each bin."""
    flat, weight = bins.reshape(-1), weights.reshape(-1)
    total = np.float32(1e-9)
    for i in range(len(flat)):
        total += weight[i]
    shares = np.zeros(BINS, np.float32)
    for i in range(len(flat)):
        shares[flat[i]] += weight[i] / total
    return shares


@kernel
def _mix(old: np.ndarray, new: np.ndarray, rate: float) -> np.ndarray:
    mixed = np.empty(BINS, np.float32)
    for i in range(BINS):
        share = old[i] + np.float32(rate) * (new[i] - old[i])
        mixed[i] = share if share > np.float32(1e-12) else np.float32(0)  # subnormal numbers are slow
    return mixed


@kernel
def _spread(shares: np.ndarray) -> np.ndarray:
    source, spread = shares.copy(), shares.copy()
    for stride in (1, HUES, HUES * HUES):
        here, after, out = source[stride:], source[2 * stride :], spread[stride:]
        for i in range(BINS - 2 * stride):
            out[i] = np.float32(1 - 2 * SPREAD) * here[i] + np.float32(SPREAD) * (source[i] + after[i])
        source, spread = spread, source
    return source
