"""The texture modality: a landmark's patch, warped from a keyframe and aligned by Lucas-Kanade.

Grey pictures use 0 for "unknown": off the object in a keyframe, and off the frame in a live picture.
"""

import math

import numpy as np

from arbridge.vision.jit import kernel

SIDE = 12
_AREA = SIDE * SIDE
_OFFSETS = np.arange(SIDE) - (SIDE - 1) / 2
_WINDOW = np.exp(-(_OFFSETS**2 + _OFFSETS[:, None] ** 2) / (2 * (0.36 * SIDE) ** 2)).astype(np.float32).ravel()
_LEAST_WEIGHT = 0.3 * float(_WINDOW.sum())
_MOST_STEPS = 6
_MOST_SHIFT = 4.5


@kernel
def _tangents(camera: np.ndarray, point: np.ndarray, normal: np.ndarray) -> tuple[float, float, float, float, float, float]:
    """Where `point` is seen, and what becomes of two tangents of the surface there."""
    nx, ny, nz = normal[0], normal[1], normal[2]
    ax, ay, az = (nz, 0.0, -nx) if abs(ny) < 0.7 else (0.0, -nz, ny)
    bx, by, bz = ny * az - nz * ay, nz * ax - nx * az, nx * ay - ny * ax
    near = 1 / max(camera[6] * point[0] + camera[7] * point[1] + camera[8] * point[2] + camera[11], 1e-3)
    x = (camera[0] * point[0] + camera[1] * point[1] + camera[2] * point[2] + camera[9]) * near
    y = (camera[3] * point[0] + camera[4] * point[1] + camera[5] * point[2] + camera[10]) * near
    ux, uy, uz = camera[0] - x * camera[6], camera[1] - x * camera[7], camera[2] - x * camera[8]
    vx, vy, vz = camera[3] - y * camera[6], camera[4] - y * camera[7], camera[5] - y * camera[8]
    zoom = camera[12] * near
    return (
        camera[12] * x + camera[13],
        camera[12] * y + camera[14],
        zoom * (ux * ax + uy * ay + uz * az),
        zoom * (ux * bx + uy * by + uz * bz),
        zoom * (vx * ax + vy * ay + vz * az),
        zoom * (vx * bx + vy * by + vz * bz),
    )


@kernel
def _add_warped(picture: np.ndarray, warp: np.ndarray, u: float, v: float, template: np.ndarray) -> None:
    """Add the patch about (`u`, `v`) to `template`, which becomes very negative where the picture is unknown."""
    f, middle = np.float32, (SIDE + 1) / 2
    right, bottom = f(picture.shape[1] - 1.001), f(picture.shape[0] - 1.001)
    across, down = f(warp[0]), f(warp[2])
    for row in range(SIDE + 2):
        x0, y0 = f(u + warp[1] * (row - middle) - warp[0] * middle), f(v + warp[3] * (row - middle) - warp[2] * middle)
        for column in range(SIDE + 2):
            x, y = min(max(x0 + across * f(column), f(0)), right), min(max(y0 + down * f(column), f(0)), bottom)
            i, j, one = np.uint32(y), np.uint32(x), np.uint32(1)
            a, b, c, d = picture[i, j], picture[i, j + one], picture[i + one, j], picture[i + one, j + one]
            top = f(a) + (x - f(j)) * (f(b) - f(a))
            value = top + (y - f(i)) * (f(c) + (x - f(j)) * (f(d) - f(c)) - top)
            template[row, column] += value if min(min(a, b), min(c, d)) > 0 else f(-1e4)


@kernel
def _align(
    picture: np.ndarray, template: np.ndarray, u: float, v: float, work: np.ndarray, found: np.ndarray
) -> float:
    """Slide `template` from (`u`, `v`) to where it fits, whatever the gain and offset. Returns their correlation.

    `found` gets the place, and the information matrix that the patch's gradients and the misfit imply.
    """
    f = np.float32
    weights, values, across, down, live = work[0], work[1], work[2], work[3], work[4]
    for row in range(SIDE):
        for column in range(SIDE):
            left, right = template[row + 1, column], template[row + 1, column + 2]
            above, below, n = template[row, column + 1], template[row + 2, column + 1], row * SIDE + column
            values[n], across[n], down[n] = template[row + 1, column + 1], f(0.5) * (right - left), f(0.5) * (below - above)
            weights[n] = _WINDOW[n] if min(min(min(left, right), min(above, below)), values[n]) > 0 else f(0)
    total = mean = mean_x = mean_y = f(0)
    for n in range(_AREA):
        total += weights[n]
        mean += weights[n] * values[n]
        mean_x += weights[n] * across[n]
        mean_y += weights[n] * down[n]
    if total < _LEAST_WEIGHT:
        return -1.0
    tt = tx = ty = xx = xy = yy = f(0)
    for n in range(_AREA):
        t, x, y, w = values[n] - mean / total, across[n] - mean_x / total, down[n] - mean_y / total, weights[n]
        tt, tx, ty = tt + w * t * t, tx + w * t * x, ty + w * t * y
        xx, xy, yy = xx + w * x * x, xy + w * x * y, yy + w * y * y
        values[n], across[n], down[n] = w * t, w * x, w * y
    tt += f(1e-3)
    uu, uv, vv = xx - tx * tx / tt, xy - tx * ty / tt, yy - ty * ty / tt  # less what a change of gain explains
    damping = 0.02 * (uu + vv) + 1e-3
    determinant = (uu + damping) * (vv + damping) - uv * uv
    x, y, correlation, misfit = u, v, 0.0, 0.0
    for _ in range(_MOST_STEPS):
        x0, y0 = x - (SIDE - 1) / 2, y - (SIDE - 1) / 2
        if not (0 <= x0 < picture.shape[1] - SIDE - 1 and 0 <= y0 < picture.shape[0] - SIDE - 1):
            return -1.0
        j, i = int(x0), int(y0)
        if min(picture[i, j], picture[i, j + SIDE], picture[i + SIDE, j], picture[i + SIDE, j + SIDE]) == 0:
            return -1.0
        fx, fy = f(x0 - j), f(y0 - i)
        for row in range(SIDE):
            upper, lower, out = picture[i + row, j:], picture[i + row + 1, j:], live[row * SIDE :]
            for column in range(SIDE):
                top = upper[column] + fx * (upper[column + 1] - upper[column])
                out[column] = top + fy * (lower[column] + fx * (lower[column + 1] - lower[column]) - top)
        level = mean / total * f(0) + live[_AREA // 2 + SIDE // 2]  # keeps the sums small
        sum_i = ii = ti = xi = yi = f(0)
        for n in range(_AREA):
            value = live[n] - level
            sum_i, ii = sum_i + weights[n] * value, ii + weights[n] * value * value
            ti, xi, yi = ti + values[n] * value, xi + across[n] * value, yi + down[n] * value
        ii = max(ii - sum_i * sum_i / total, f(1e-3))
        correlation, gain = ti / math.sqrt(tt * ii), math.sqrt(ii / tt)
        pull_x, pull_y = (xi - tx * ti / tt) / gain, (yi - ty * ti / tt) / gain
        dx = ((vv + damping) * pull_x - uv * pull_y) / determinant
        dy = ((uu + damping) * pull_y - uv * pull_x) / determinant
        x, y = x - dx, y - dy
        if (x - u) ** 2 + (y - v) ** 2 > _MOST_SHIFT**2:
            return 0.0
        misfit = tt * (1 - correlation * correlation) / total
        if dx * pull_x + dy * pull_y < 0.002 * (uu + vv):
            break
    found[0], found[1] = x, y
    # Noise gives a straight edge some gradient along itself too: what it would give is taken off.
    noise = misfit + 0.5
    half, gap = (uu + vv) / 2, math.sqrt(((uu - vv) / 2) ** 2 + uv * uv) + 1e-9
    strong = (half + gap) / (8 * noise)
    weak = max(half - gap - 0.15 * noise * total - 0.03 * (half + gap), 0.0) / (8 * noise)
    cos, sin = (uu - vv) / (2 * gap), uv / gap
    strong, weak = strong / (1 + 0.03 * strong), weak / (1 + 0.03 * weak)
    mean_part, turned = (strong + weak) / 2, (strong - weak) / 2
    found[2], found[3], found[4] = mean_part + turned * cos, turned * sin, mean_part - turned * cos
    return correlation


@kernel
def match_patches(
    picture: np.ndarray,
    level: int,
    camera: np.ndarray,
    blur: np.ndarray,
    points: np.ndarray,
    normals: np.ndarray,
    chosen: np.ndarray,
    references: np.ndarray,
    keyframes: np.ndarray,
    cameras: np.ndarray,
    seen: np.ndarray,
    least_correlation: float,
    measured: np.ndarray,
    correlations: np.ndarray,
) -> None:
    """Measure the `chosen` landmarks in the float32 `picture`, which like `keyframes` has been halved `level` times.

    Each landmark has two `references`: the keyframe to take its patch from, and the one to fall back on, or −1.
    `blur` (2 × 3) maps a place in the full picture to its motion while the shutter was open. Patches are smeared alike.
    """
    template, work = np.empty((SIDE + 2, SIDE + 2), np.float32), np.empty((5, _AREA), np.float32)
    warp, found, shrink = np.empty(4), np.empty(5), 0.5**level
    for n in range(len(chosen)):
        i = chosen[n]
        measured[n, 2] = measured[n, 3] = measured[n, 4] = 0.0
        correlations[n] = -1.0
        u, v, a, b, c, d = _tangents(camera, points[i], normals[i])
        smear_x = (blur[0, 0] * u + blur[0, 1] * v + blur[0, 2]) * shrink
        smear_y = (blur[1, 0] * u + blur[1, 1] * v + blur[1, 2]) * shrink
        taps = min(int(math.sqrt(smear_x**2 + smear_y**2) / 2 + 1), 4)
        for attempt in range(2):
            k = references[n, attempt]
            if k < 0 or abs(a * d - b * c) < 1e-6:
                break
            _, _, ka, kb, kc, kd = _tangents(cameras[k], points[i], normals[i])
            warp[0], warp[1] = (ka * d - kb * c) / (a * d - b * c), (kb * a - ka * b) / (a * d - b * c)
            warp[2], warp[3] = (kc * d - kd * c) / (a * d - b * c), (kd * a - kc * b) / (a * d - b * c)
            template[:] = 0.0
            for tap in range(taps):
                x, y = smear_x * ((tap + 0.5) / taps - 0.5), smear_y * ((tap + 0.5) / taps - 0.5)
                x, y = warp[0] * x + warp[1] * y, warp[2] * x + warp[3] * y
                _add_warped(keyframes[k], warp, seen[i, k, 0] * shrink + x, seen[i, k, 1] * shrink + y, template)
            correlations[n] = max(correlations[n], _align(picture, template, u * shrink, v * shrink, work, found))
            if correlations[n] > least_correlation:
                for j in range(5):
                    measured[n, j] = found[j] * (1 / shrink if j < 2 else shrink * shrink)
                break
