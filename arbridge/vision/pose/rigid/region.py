"""The region modality: where the outline crosses a short line, by colour probability and colour distance along it.

The lines are those of Stoiber and others, "SRT3D" (2022). P(object | colour) says which step is the outline, and the
colour distance between neighbouring samples says exactly where it is.
"""

import math

import numpy as np

from arbridge.vision.jit import kernel

_REACH = 6
"""Samples either way among which the outline is sought."""
_SUPPORT = 4
"""Samples on each side of a step that judge it."""
_LENGTH = 2 * (_REACH + _SUPPORT)
_LEAST_CONTRAST = 0.15
_NOISE = 6.0
"""A colour distance that is no sign of an edge."""


@kernel
def match_contour(
    picture: np.ndarray,
    probability: np.ndarray,
    known: np.ndarray,
    spacing: float,
    camera: np.ndarray,
    blur: np.ndarray,
    points: np.ndarray,
    normals: np.ndarray,
    chosen: np.ndarray,
    radius: float,
    measured: np.ndarray,
    contrasts: np.ndarray,
) -> None:
    """Measure the outline across each `chosen` landmark, on a line whose samples lie `spacing` pixels apart.

    `probability` has half the resolution of `picture`. Where the surface is curved the outline slides over it, so a
    landmark counts less the further the view has turned from grazing it: `radius` is the radius of curvature to allow
    for. `contrasts` gets how much likelier the inside of each step is to be the object than its outside, or −1 where
    the line leaves the `known` part of the picture.
    """
    f, index, one = np.float32, np.uint64, np.uint64(1)
    sums, distances = np.zeros(_LENGTH + 1, f), np.zeros(_LENGTH, f)
    scores, last, there = np.zeros(2 * _REACH + 1, f), np.zeros(3, f), np.empty(6)
    for n in range(len(chosen)):
        measured[n, 2] = measured[n, 3] = measured[n, 4] = 0.0
        contrasts[n], i = -1.0, chosen[n]
        for j in range(3):
            a, b, c = camera[3 * j], camera[3 * j + 1], camera[3 * j + 2]
            there[j] = a * points[i, 0] + b * points[i, 1] + c * points[i, 2] + camera[9 + j]
            there[3 + j] = a * normals[i, 0] + b * normals[i, 1] + c * normals[i, 2]
        x, y, length = there[0] / there[2], there[1] / there[2], math.sqrt(there[3] ** 2 + there[4] ** 2) + 1e-9
        u, v, dx, dy = camera[12] * x + camera[13], camera[12] * y + camera[14], there[3] / length, there[4] / length
        margin_x, margin_y = 1 + spacing * _LENGTH / 2 * abs(dx), 1 + spacing * _LENGTH / 2 * abs(dy)
        if not (margin_x < u < known.shape[1] - 1 - margin_x and margin_y < v < known.shape[0] - 1 - margin_y):
            continue
        if known[int(v + _REACH * spacing * dy), int(u + _REACH * spacing * dx)] == 0 or known[int(v), int(u)] == 0:
            continue
        for s in range(_LENGTH):
            at_u, at_v = u + (s + 0.5 - _LENGTH / 2) * spacing * dx, v + (s + 0.5 - _LENGTH / 2) * spacing * dy
            column, row, fx, fy = index(int(at_u)), index(int(at_v)), f(at_u - int(at_u)), f(at_v - int(at_v))
            sums[s + 1] = sums[s] + probability[index(int(at_v / 2 + 0.25)), index(int(at_u / 2 + 0.25))]
            distance = f(0)
            for j in range(3):
                top, bottom = f(picture[row, column, j]), f(picture[row + one, column, j])
                top += fx * (f(picture[row, column + one, j]) - top)
                colour = top + fy * (bottom + fx * (f(picture[row + one, column + one, j]) - bottom) - top)
                distance, last[j] = distance + (colour - last[j]) * (colour - last[j]), colour
            distances[s] = math.sqrt(distance)  # between samples s − 1 and s
        strongest, best = f(_NOISE), 0
        for s in range(_SUPPORT, _LENGTH - _SUPPORT + 1):
            strongest = max(strongest, distances[s])
        for j in range(2 * _REACH + 1):
            contrast = (2 * sums[j + _SUPPORT] - sums[j] - sums[j + 2 * _SUPPORT]) / _SUPPORT
            scores[j] = 8 * contrast + 2.5 * distances[j + _SUPPORT] / strongest - 1.5 * ((j - _REACH) / _REACH) ** 2
            best = j if scores[j] > scores[best] else best
        s = best + _SUPPORT
        contrasts[n] = max((2 * sums[s] - sums[s - _SUPPORT] - sums[s + _SUPPORT]) / _SUPPORT, 0.0)
        if contrasts[n] < _LEAST_CONTRAST or best == 0 or best == 2 * _REACH:
            continue
        total = doubt = 0.0
        for j in range(2 * _REACH + 1):
            share = math.exp(scores[j] - scores[best])
            total, doubt = total + share, doubt + share * max(abs(j - best) - 1, 0) ** 2
        peak = s + 1 if distances[s + 1] > distances[s - 1] else s - 1
        s = peak if distances[peak] > distances[s] else s
        floor, mass, moment = 0.35 * distances[s], 1e-6, 0.0
        for j in range(-2, 3):  # the centroid of the peak is also right for the ramp of a blurred edge
            share = max(min(distances[s + j], distances[s]) - floor, 0.0)
            mass, moment = mass + share, moment + share * j
        reach = (s + moment / mass - _LENGTH / 2) * spacing
        facing = (there[3] * x + there[4] * y + there[5]) ** 2 / (1 + x * x + y * y)
        slide, smear = radius * camera[12] / there[2] * facing / 2, 0.0
        for j in range(2):
            smear += (blur[j, 0] * u + blur[j, 1] * v + blur[j, 2]) * there[3 + j]
        variance = (0.09 / contrasts[n] + doubt / total) * spacing * spacing + slide * slide + (0.15 * smear) ** 2
        measured[n, 0], measured[n, 1] = u + reach * dx, v + reach * dy
        measured[n, 2], measured[n, 3], measured[n, 4] = dx * dx / variance, dx * dy / variance, dy * dy / variance
