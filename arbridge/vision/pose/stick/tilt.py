"""Tell a stick's tilt from its depth.

For each tilt on a grid, least squares finds the place and size that best explain the landmarks and the width, and the
taper says which way it leans. A histogram filter carries all those tilts from frame to frame, so that leaning towards
the camera and leaning away both stay alive until the evidence parts them.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from arbridge.vision.jit import kernel
from arbridge.vision.pose.stick.edges import Edges
from arbridge.vision.pose.stick.model import BAND, END, HAND, STATIONS, StickModel
from arbridge.vision.pose.stick.placement import StickPlacement

_TILTS = np.radians(np.arange(-78, 78.1, 1.5))
_USUAL_TILT = math.radians(35)
_TILT_STEP, _SIZE_STEP = math.radians(2.0), 0.02
"""How much tilt and log size usually change in a frame."""
_MOMENTUM = 0.92
"""The share of its rate of tilt that it keeps, which carries it through where it lies flat."""
_MIRRORED = 0.01
"""The chance, each frame, that it really leans the other way."""
_WIDTH_BIAS, _WIDTH_BIAS_PIXELS, _BLUR_BIAS = 0.015, 0.28, 0.03
"""Errors of radius that all stations share: as a share of it, in pixels, and for each pixel of blur."""
_TAPER_BIAS = 1.2
"""The error of taper, over that of the width."""
_MODE = math.radians(15)


@dataclass(frozen=True, slots=True)
class TiltEstimate:
    """A stick's x, size and tilt as seen from a placement, with standard deviations; that of size is a share of it."""

    x: float
    size: float
    tilt: float
    x_deviation: float
    size_deviation: float
    tilt_deviation: float
    misfit: float
    """The chi-square of the measurements at that tilt."""
    belief: np.ndarray
    """For each tilt of the grid: its probability, and the log size and the rate of tilt that go with it."""


def certain(at: StickPlacement) -> np.ndarray:
    """The belief that a stick is tilted as `at` is."""
    weights = np.exp(-0.5 * ((_TILTS - at.tilt) / _TILT_STEP) ** 2) + 1e-9
    return np.column_stack([weights / weights.sum(), np.full(len(_TILTS), math.log(at.size)), 0 * _TILTS])


def estimate(
    model: StickModel,
    at: StickPlacement,
    edges: Edges,
    blur: np.ndarray,
    pixel: float,
    belief: np.ndarray | None,
    turn: float,
) -> TiltEstimate:
    """Weigh `edges` against the last frame's `belief`, since which the stick has turned by `turn` in the picture."""
    stout = model.radii > 0.45 * model.radius  # A pixel of error in a thin shaft would read as a steep taper.
    stations = np.column_stack([STATIONS, model.radii, edges.radii, edges.support * stout, blur])
    marks = np.column_stack([model.landmarks, edges.landmarks, edges.landmark_weights])
    fits = np.empty((len(_TILTS), 5))
    _fit_each_tilt(stations, marks, at.size, at.tilt, pixel, model.radius, fits)
    after = np.empty((len(_TILTS), 3))
    found = _update(fits, after if belief is None else belief, belief is not None, _TILT_STEP + 0.15 * turn, after)
    return TiltEstimate(*found, after)


@kernel
def _width_and_taper(stations: np.ndarray, pixel: float) -> tuple[float, float, float, float, float]:
    """A robust line through log(radius seen / radius) against place.

    It returns the mean place, the line's value there and its slope, and the standard deviations of those two.
    """
    place = level = slope = scatter = count = radius = blur = 0.0
    moment = 1e-6
    for round_ in range(6):
        w, wx, wxx, wy, wxy, wyy, radius, blur, count = 1e-9, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1e-3
        # No tilt makes a steeper taper than this, so stations that ask for one are outliers.
        steepest = math.exp(level) * 0.12 * round_
        likely = min(max(slope, -steepest), steepest)
        for i in range(len(stations)):
            x, seen = stations[i, 0], stations[i, 2]
            y = math.log(seen / stations[i, 1])
            flare = (stations[min(i + 1, len(stations) - 1), 1] - stations[max(i - 1, 0), 1]) / stations[i, 1]
            noise = math.hypot(math.hypot(0.02, 0.3 * flare), (0.3 * pixel + 0.04 * stations[i, 4]) / seen)
            miss = y - level - likely * (x - place) if round_ else 0.0
            share = stations[i, 3] ** 2 / (1 + (miss / (noise * (1.5 + 8 / 3**round_))) ** 2) ** 2
            weight = share / noise**2
            w, wx, wxx, wy, wxy = (
                w + weight,
                wx + weight * x,
                wxx + weight * x * x,
                wy + weight * y,
                wxy + weight * x * y,
            )
            wyy, radius, blur = wyy + weight * miss * miss, radius + weight * seen, blur + weight * stations[i, 4]
            count += stations[i, 3]
        place, level = wx / w, wy / w
        moment = wxx / w - place * place + 1e-3
        slope, scatter = (wxy / w - place * level) / moment, wyy / w + 0.02**2 / count
        radius, blur = radius / w + 1e-9, blur / w
    shared = _WIDTH_BIAS**2 + ((_WIDTH_BIAS_PIXELS * pixel) ** 2 + (_BLUR_BIAS * blur) ** 2) / radius**2
    own = 4 * scatter / count  # Neighbouring stations err alike.
    return place, level, slope, math.sqrt(shared + own), math.sqrt((_TAPER_BIAS**2 * shared / 20 + own) / moment)


@kernel
def _fit_each_tilt(
    stations: np.ndarray, marks: np.ndarray, size: float, tilt: float, pixel: float, radius: float, fits: np.ndarray
) -> None:
    """Fill `fits` with x, size, their standard deviations and the cost. `size` and `tilt` are the coarse ones."""
    place, level, taper, width_deviation, taper_deviation = _width_and_taper(stations, pixel)
    width, span = math.exp(level), size * math.cos(tilt)
    for t in range(len(_TILTS)):
        sine, cosine = math.sin(_TILTS[t]), math.cos(_TILTS[t])
        by_width = width / max(1 + width * place * sine, 0.2)
        x, found, cost, xx, xs, ss = 0.0, span / cosine, 0.0, 1.0, 0.0, 1.0
        for round_ in range(3):
            # The coarse placement is a weak measurement of x and of span, for when no landmark shows.
            xx, xs, ss = (0.1 * span) ** -2, 0.0, (0.2 * span / cosine) ** -2
            to_x, to_size, cost = 0.0, ss * span / cosine, 0.0
            for m in range(-1, len(marks)):
                if m < 0:
                    of_x, of_size, value, deviation = 0.0, 1.0, by_width, width_deviation * by_width
                elif marks[m, 4] > 0.05:
                    kind, side, value = marks[m, 1], marks[m, 2], marks[m, 3]
                    of_x, of_size = 1.0, marks[m, 0] * (cosine + value * sine)
                    # Bands lie on the near surface, an end shows its face, and a hand is thicker than the stick.
                    of_size -= radius * (sine * (kind == BAND) + 0.5 * side * abs(sine) * (kind == END))
                    of_size += 0.04 * side * (1 - cosine) * (kind == HAND)
                    play = 0.004 + 0.4 * radius * abs(sine) + 0.012 * (kind == HAND)
                    deviation = math.hypot(0.5 * pixel, play * size) / marks[m, 4]
                else:
                    continue
                error = ((value - of_x * x - of_size * found) / deviation) ** 2
                weight = 1 / deviation**2 / (1 + error / 5 if round_ else 1.0)
                cost += 6 * math.log1p(error / 5)
                xx, xs, ss = xx + weight * of_x, xs + weight * of_x * of_size, ss + weight * of_size * of_size
                to_x, to_size = to_x + weight * of_x * value, to_size + weight * of_size * value
            x = (ss * to_x - xs * to_size) / (xx * ss - xs * xs)
            found = max((xx * to_size - xs * to_x) / (xx * ss - xs * xs), 0.1 * size)
        cost += 6 * math.log1p(((taper - width * sine) / taper_deviation) ** 2 / 5)
        fits[t, 0], fits[t, 1], fits[t, 4] = x, found, cost
        fits[t, 2], fits[t, 3] = math.sqrt(ss / (xx * ss - xs * xs)), math.sqrt(xx / (xx * ss - xs * xs)) / found


@kernel
def _update(
    fits: np.ndarray, before: np.ndarray, known: bool, step: float, after: np.ndarray
) -> tuple[float, float, float, float, float, float, float]:
    """One step of the filter, into `after`. It returns the numbers of an `TiltEstimate`."""
    count, total, peak = len(_TILTS), 0.0, 0
    for t in range(count):
        log_size, prior, rate = math.log(fits[t, 1]), 1.0, 0.0
        if known:
            prior, size_step = 1e-5, _SIZE_STEP**2 + 2 * fits[t, 3] ** 2
            for u in range(max(t - 14, 0), min(t + 15, count)):
                surprise = _TILTS[t] - _TILTS[u] - _MOMENTUM * before[u, 2]
                change = (surprise / step) ** 2 + (log_size - before[u, 1]) ** 2 / size_step
                chance = before[u, 0] / (1 + change / 6) ** 4
                prior, rate = prior + chance, rate + chance * (_MOMENTUM * before[u, 2] + 0.35 * surprise)
            mirrored = _MIRRORED * before[count - 1 - t, 0]
            prior, rate = prior + mirrored, rate - mirrored * before[count - 1 - t, 2]
        after[t, 2] = rate / prior
        usual = (_TILTS[t] / _USUAL_TILT) ** 2 * (0.3 if known else 1.0)
        after[t, 0], after[t, 1] = prior * math.exp(-0.5 * (0.6 * fits[t, 4] + usual)) + 1e-300, log_size
        total += after[t, 0]
        peak = t if after[t, 0] > after[peak, 0] else peak
    mass = tilt = x = log_size = misfit = 0.0
    for t in range(count):
        after[t, 0] /= total
        # The mirror image of a clear tilt is a rival to it, not something to be averaged with it.
        weight = after[t, 0] / (1 + ((_TILTS[t] - _TILTS[peak]) / (2 * _MODE)) ** 8)
        mass, tilt, x = mass + weight, tilt + weight * _TILTS[t], x + weight * fits[t, 0]
        log_size, misfit = log_size + weight * after[t, 1], misfit + weight * fits[t, 4]
    tilt, x, log_size, misfit = tilt / mass, x / mass, log_size / mass, misfit / mass
    of_tilt = of_size = 0.0
    for t in range(count):
        of_tilt += after[t, 0] * (_TILTS[t] - tilt) ** 2
        of_size += after[t, 0] * ((after[t, 1] - log_size) ** 2 + fits[t, 3] ** 2)
    return x, math.exp(log_size), tilt, fits[peak, 2], math.sqrt(of_size), math.sqrt(of_tilt), misfit
