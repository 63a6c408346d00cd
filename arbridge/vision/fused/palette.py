"""P(object | colour) under standard light."""

from __future__ import annotations

import numpy as np

from arbridge.vision.colour.bayes import bayes_table
from arbridge.vision.fused.knobs import k
from arbridge.vision.jit import kernel

LEVELS, HUES = 10, 24
BINS = LEVELS * HUES * HUES


@kernel
def colour_bins(patch: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """Each pixel's bin of brightness × U × V. Bins are finest near grey, where most colours lie."""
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
def _blend(histogram: np.ndarray, bins: np.ndarray, weights: np.ndarray, rate: float) -> None:
    """Move a histogram that sums to 1 towards that of the weighted `bins`."""
    flat, weight = bins.reshape(-1), weights.reshape(-1)
    total = np.float32(0)
    for i in range(len(flat)):
        total += weight[i]
    if total <= 0:
        return
    keep, scale = np.float32(1 - rate), np.float32(rate / total)
    for i in range(BINS):
        histogram[i] = histogram[i] * keep if histogram[i] > 1e-12 else 0
    for i in range(len(flat)):
        histogram[flat[i]] += scale * weight[i]


@kernel
def _spread(histogram: np.ndarray, amount: float) -> np.ndarray:
    """Share counts with neighbouring bins, so that a slightly different shade is not a stranger."""
    source, spread = histogram.copy(), histogram.copy()
    side = np.float32(amount)
    for stride in (1, HUES, HUES * HUES):
        before, after, here, out = source[: -2 * stride], source[2 * stride :], source[stride:], spread[stride:]
        for i in range(BINS - 2 * stride):
            out[i] = here[i] + side * (before[i] + after[i] - here[i] - here[i])
        source, spread = spread, source
    return source


class Palette:
    """The first paper's model: what was taught, mixed with what was seen lately."""

    def __init__(self) -> None:
        self.taught, self.recent, self.around = np.zeros((3, BINS), np.float32)
        self.table = np.zeros(BINS, np.float32)
        self.own = self.recent

    def teach(self, bins: np.ndarray, weights: np.ndarray, rate: float) -> None:
        _blend(self.taught, bins, weights, rate)
        self.recent[:] = self.taught

    def learn_object(self, bins: np.ndarray, weights: np.ndarray, rate: float) -> None:
        _blend(self.recent, bins, weights, rate)

    def learn_surroundings(self, bins: np.ndarray, weights: np.ndarray, rate: float) -> None:
        _blend(self.around, bins, weights, rate)

    def refresh(self) -> None:
        gamma = k("gamma", 0.46)
        self.own = _spread(gamma * self.taught + (1 - gamma) * self.recent, k("spread", 0.11))
        self.table = posterior(self.own, k("bgw", 1.7) * _spread(self.around, k("spread", 0.11)))


def posterior(own: np.ndarray, background: np.ndarray) -> np.ndarray:
    doubt = k("doubt", 3e-05)
    return bayes_table(own + doubt, background + k("doubtb", 3.7) * doubt)


@kernel
def histogram(bins: np.ndarray) -> np.ndarray:
    counts = np.zeros(BINS, np.float32)
    share = np.float32(1 / bins.size)
    for index in bins.reshape(-1):
        counts[index] += share
    return counts
