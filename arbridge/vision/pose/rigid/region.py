"""The region modality: where the outline crosses a short line, by colour probability and colour distance along it.

The lines are those of Stoiber and others, "SRT3D" (2022). P(object | colour) says which step is the outline, and the
colour distance between neighbouring pixels says exactly where it is.
"""

import math

import numpy as np

from arbridge.vision.jit import kernel

_REACH = 6
"""Samples either way among which the outline is sought."""
_SUPPORT = 4
"""Samples on each side of a step that judge it."""
_LENGTH = 2 * (_REACH + _SUPPORT)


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

    Where the surface is curved the outline slides over it, so a landmark counts less the further the view has turned
    from grazing it: `radius` is the usual radius of curvature. `contrasts` gets how much likelier the inside of each
    step is to be the object than its outside, or −1 where the line leaves the `known` part of the picture.
    """
    height, width = probability.shape
    colours, sums = np.empty((_LENGTH, 3), np.float32), np.zeros(_LENGTH + 1, np.float32)
    distances, scores = np.zeros(_LENGTH, np.float32), np.empty(2 * _REACH + 1, np.float32)
    seen, turned = np.empty(3), np.empty(3)
    for n in range(len(chosen)):
        point, normal = points[chosen[n]], normals[chosen[n]]
        measured[n, 2] = measured[n, 3] = measured[n, 4] = 0.0
        contrasts[n] = -1.0
        for j in range(3):
            seen[j] = camera[3 * j] * point[0] + camera[3 * j + 1] * point[1] + camera[3 * j + 2] * point[2] + camera[9 + j]
            turned[j] = camera[3 * j] * normal[0] + camera[3 * j + 1] * normal[1] + camera[3 * j + 2] * normal[2]
        x, y = seen[0] / seen[2], seen[1] / seen[2]
        u, v, length = camera[12] * x + camera[13], camera[12] * y + camera[14], math.hypot(turned[0], turned[1]) + 1e-9
        dx, dy, margin = turned[0] / length, turned[1] / length, spacing * _LENGTH / 2
        if not (margin * abs(dx) < u < width - 1 - margin * abs(dx) and margin * abs(dy) < v < height - 1 - margin * abs(dy)):
            continue
        if known[int(v + 0.5 * margin * dy), int(u + 0.5 * margin * dx)] == 0 or known[int(v), int(u)] == 0:
            continue
        for s in range(_LENGTH):
            reach = (s + 0.5 - _LENGTH / 2) * spacing
            column, row, one = np.uint32(u + reach * dx), np.uint32(v + reach * dy), np.uint32(1)
            fx, fy = np.float32(u + reach * dx - column), np.float32(v + reach * dy - row)
            a, b, c, d = (1 - fx) * (1 - fy), fx * (1 - fy), (1 - fx) * fy, fx * fy
            upper = a * probability[row, column] + b * probability[row, column + one]
            sums[s + 1] = sums[s] + upper + c * probability[row + one, column] + d * probability[row + one, column + one]
            distance = np.float32(0)
            for j in range(3):
                upper = a * picture[row, column, j] + b * picture[row, column + one, j]
                colours[s, j] = upper + c * picture[row + one, column, j] + d * picture[row + one, column + one, j]
                distance += (colours[s, j] - colours[max(s - 1, 0), j]) ** 2
            distances[s] = math.sqrt(distance)  # between samples s − 1 and s
        strongest, best = np.float32(6.0), 0
        for s in range(_SUPPORT, _LENGTH - _SUPPORT + 1):
            strongest = max(strongest, distances[s])
        for j in range(2 * _REACH + 1):
            s = j + _SUPPORT
            contrast = (2 * sums[s] - sums[s - _SUPPORT] - sums[s + _SUPPORT]) / _SUPPORT
            scores[j] = 8 * contrast + 2.5 * distances[s] / strongest - 1.5 * ((j - _REACH) / _REACH) ** 2
            best = j if scores[j] > scores[best] else best
        s = best + _SUPPORT
        contrasts[n] = max((2 * sums[s] - sums[s - _SUPPORT] - sums[s + _SUPPORT]) / _SUPPORT, 0.0)
        if contrasts[n] < 0.15 or best == 0 or best == 2 * _REACH:
            continue
        total = doubt = 0.0
        for j in range(2 * _REACH + 1):
            share = math.exp(scores[j] - scores[best])
            total, doubt = total + share, doubt + share * max(abs(j - best) - 1, 0) ** 2
        s += 1 if distances[s + 1] > max(distances[s], distances[s - 1]) else -1 if distances[s - 1] > distances[s] else 0
        floor, mass, moment = 0.35 * distances[s], 1e-6, 0.0
        for j in range(-2, 3):
            share = min(max(distances[s + j] - floor, 0.0), distances[s] - floor)
            mass, moment = mass + share, moment + share * j
        reach = (s + moment / mass - _LENGTH / 2) * spacing
        facing = (turned[0] * x + turned[1] * y + turned[2]) / math.sqrt(1 + x * x + y * y)
        slide = radius * camera[12] / seen[2] * facing * facing / 2
        smear = (blur[0, 0] * u + blur[0, 1] * v + blur[0, 2]) * dx + (blur[1, 0] * u + blur[1, 1] * v + blur[1, 2]) * dy
        variance = (0.09 / contrasts[n] + doubt / total) * spacing * spacing + slide * slide + (0.15 * smear) ** 2
        measured[n, 0], measured[n, 1] = u + reach * dx, v + reach * dy
        measured[n, 2], measured[n, 3], measured[n, 4] = dx * dx / variance, dx * dy / variance, dy * dy / variance
