"""The kernels behind the ball fit: sub-pixel edges along spokes, and the cone of sight that most of them agree on."""

import math

import numpy as np

from arbridge.vision.jit import kernel

SPOKES = 48
CANDIDATES = 2
"""Edges kept on each spoke: the strongest is often a finger's, or the room's."""
_COSINES = np.cos(np.arange(SPOKES) * math.tau / SPOKES)
_SINES = np.sin(np.arange(SPOKES) * math.tau / SPOKES)
_SAMPLES = 36
_MIN_CONTRAST = 8.0
"""Grey levels; fainter steps are noise."""
_MIN_SHARE = 0.3
"""Of the strongest edge on the spoke."""


@kernel
def find_edges(
    frame: np.ndarray, x: float, y: float, radius: float, band: float, long_x: float, long_y: float, edges: np.ndarray
) -> int:
    """Look for edges within `band` pixels of an ellipse, and return how many spokes lie in the frame.

    The ellipse is a circle about (`x`, `y`), stretched along (`long_x`, `long_y`) by 1 plus that vector's length
    squared. `edges` (3 × SPOKES × CANDIDATES) receives x, y and the strength relative to the spoke's strongest edge.
    """
    height, width, _ = frame.shape
    profile = np.empty((_SAMPLES, 3), np.float32)
    slope = np.empty(_SAMPLES, np.float32)
    step = 2 * band / (_SAMPLES - 1)
    inside = 0
    for spoke in range(SPOKES):
        for k in range(CANDIDATES):
            edges[0, spoke, k], edges[1, spoke, k], edges[2, spoke, k] = x, y, 0.0
        dx, dy = _COSINES[spoke], _SINES[spoke]
        along = dx * long_x + dy * long_y
        dx, dy = dx + along * long_x, dy + along * long_y
        if not (2 <= x + dx * radius < width - 2 and 2 <= y + dy * radius < height - 2):
            continue
        inside += 1
        for i in range(_SAMPLES):
            reach = radius - band + i * step
            u = min(max(x + dx * reach - 0.5, 0.0), width - 1.001)
            v = min(max(y + dy * reach - 0.5, 0.0), height - 1.001)
            column, row = np.uint32(u), np.uint32(v)
            beside, below = np.uint32(u + 1), np.uint32(v + 1)  # unsigned, so that numba checks for no negative index
            fu, fv = np.float32(u - column), np.float32(v - row)
            for c in range(3):
                a, b = np.float32(frame[row, column, c]), np.float32(frame[row, beside, c])
                d, e = np.float32(frame[below, column, c]), np.float32(frame[below, beside, c])
                top = a + fu * (b - a)
                profile[i, c] = top + fv * (d + fu * (e - d) - top)
        for i in range(_SAMPLES):
            total = np.float32(0.0)
            if 2 <= i < _SAMPLES - 2:
                for c in range(3):
                    total += (profile[i + 2, c] + profile[i + 1, c] - profile[i - 1, c] - profile[i - 2, c]) ** 2
            slope[i] = math.sqrt(total) / 2
        strongest = 0.0
        for k in range(CANDIDATES):
            peak, strength = 0, np.float32(0.0)
            for i in range(_SAMPLES):
                if slope[i] > strength:
                    peak, strength = i, slope[i]
            strongest = max(strongest, float(strength))
            if strength < max(_MIN_CONTRAST, _MIN_SHARE * strongest):
                break
            # The centroid of the peak's upper half, unlike its top, is also right for the flat ramp of motion blur.
            mass, moment = float(strength) / 2, float(strength) / 2 * peak
            for way in (-1, 1):
                i, last = peak + way, strength
                while slope[i] > 0 and (slope[i] <= last or last > 0.7 * strength):
                    last, slope[i] = slope[i], 0.0
                    mass += max(last - strength / 2, 0.0)
                    moment += max(last - strength / 2, 0.0) * i
                    i += way
            slope[peak] = 0.0
            if 2 < peak < _SAMPLES - 3:
                reach = radius - band + moment / mass * step
                edges[0, spoke, k], edges[1, spoke, k] = x + dx * reach, y + dy * reach
                edges[2, spoke, k] = strength / strongest
    return inside


@kernel
def fit_cone(
    right: np.ndarray, up: np.ndarray, strength: np.ndarray, expected: float, tolerance: float
) -> tuple[float, float, float, int, float, float]:
    """The circular cone that most edges lie on, for a half angle near `expected`; angles are in radians.

    Unit rays u on a cone satisfy m · u = 1, where m is its axis over the cosine of its half angle, so perspective
    is exact and the fit linear. Triples of edges propose cones; the best is refined with Tukey's weights.

    Returns m (right, up, forward), the number of spokes within `tolerance` of it, their root mean square distance, and
    how lopsided they are: 0 if spread all round, 1 if all in one place.
    """
    rays = np.empty((SPOKES, CANDIDATES, 3))
    for spoke in range(SPOKES):
        for k in range(CANDIDATES):
            scale = 1 / math.sqrt(right[spoke, k] ** 2 + up[spoke, k] ** 2 + 1)
            rays[spoke, k, 0], rays[spoke, k, 1], rays[spoke, k, 2] = (
                right[spoke, k] * scale,
                up[spoke, k] * scale,
                scale,
            )
    system = np.empty((3, 4))
    best, mx, my, mz = 0.0, 0.0, 0.0, 0.0
    for trial in range(2 * SPOKES):
        apart = SPOKES // 3 if trial < SPOKES // 3 else SPOKES // 4 - trial % 3 * 2
        for i in range(3):
            spoke = (trial * 7 + i * apart) % SPOKES
            k = 1 if trial >= SPOKES + SPOKES // 3 and i == trial % 3 and strength[spoke, 1] > 0 else 0
            for j in range(4):
                system[i, j] = rays[spoke, k, j] if j < 3 else 1.0
        x, y, z = _solve(system)
        tangent = math.sqrt(max(x * x + y * y + z * z - 1, 0.0))
        if not 0.7 * expected < tangent < 1.4 * expected:
            continue
        score, scale = 0.0, 1 / (tangent * tolerance)
        for spoke in range(SPOKES):
            vote = 0.0
            for k in range(CANDIDATES):
                off = (x * rays[spoke, k, 0] + y * rays[spoke, k, 1] + z * rays[spoke, k, 2] - 1) * scale
                vote = max(vote, (1 - off * off) * min(2 * strength[spoke, k], 1.0))
            score += vote
        if score > best:
            best, mx, my, mz = score, x, y, z
        if best > 0.85 * SPOKES:
            break
    count, spread, lean_x, lean_y, reach = 0, 0.0, 0.0, 0.0, 2 * tolerance
    for _ in range(5):
        tangent = math.sqrt(max(mx * mx + my * my + mz * mz - 1, 0.0))
        if not tangent > 0.5 * expected:
            return 0.0, 0.0, 0.0, 0, 0.0, 1.0
        for i in range(12):
            system[i // 4, i % 4] = 0.0
        count, spread, lean_x, lean_y = 0, 0.0, 0.0, 0.0
        for spoke in range(SPOKES):
            nearest, chosen = reach, 0
            for k in range(CANDIDATES):
                off = abs(mx * rays[spoke, k, 0] + my * rays[spoke, k, 1] + mz * rays[spoke, k, 2] - 1) / tangent
                if strength[spoke, k] > 0 and off < nearest:
                    nearest, chosen = off, k
            weight = (1 - (nearest / reach) ** 2) ** 2
            for i in range(3):
                for j in range(4):
                    system[i, j] += weight * rays[spoke, chosen, i] * (rays[spoke, chosen, j] if j < 3 else 1.0)
            if nearest < tolerance:
                count, spread = count + 1, spread + nearest * nearest
                lean_x += _COSINES[spoke]
                lean_y += _SINES[spoke]
        if count < 6:
            return 0.0, 0.0, 0.0, 0, 0.0, 1.0
        spread = math.sqrt(spread / count)
        reach = min(max(4 * spread, tolerance), 2 * tolerance)
        mx, my, mz = _solve(system)
    return mx, my, mz, count, spread, math.sqrt(lean_x * lean_x + lean_y * lean_y) / count


@kernel
def _solve(system: np.ndarray) -> tuple[float, float, float]:
    """Cramer's rule on a 3 × 4 augmented matrix; zeros if it is singular."""
    x = y = z = determinant = 0.0
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        minor = system[j, 1] * system[k, 2] - system[j, 2] * system[k, 1]
        determinant += system[i, 0] * minor
        x += system[i, 3] * minor
        y += system[i, 3] * (system[j, 2] * system[k, 0] - system[j, 0] * system[k, 2])
        z += system[i, 3] * (system[j, 0] * system[k, 1] - system[j, 1] * system[k, 0])
    if abs(determinant) < 1e-18:
        return 0.0, 0.0, 0.0
    return x / determinant, y / determinant, z / determinant
