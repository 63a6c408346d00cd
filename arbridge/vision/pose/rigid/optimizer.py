"""The least-squares kernels: one frame's pose, and bundle adjustment. Both minimise a robust reprojection error.

A camera is a row of 15 numbers: the rotation from the object's frame (row by row), the translation, the focal length
and the principal point. A measurement is a row of 5: where a landmark was seen (u, v), and the information matrix of
that (uu, uv, vv) in 1/px². The information has rank one on an edge, and is zero where nothing was seen.
"""

import math

import numpy as np

from arbridge.vision.jit import kernel

CAUCHY = 6.0
"""The squared error, in variances, at which a measurement counts half."""


@kernel
def solve_in_place(matrix: np.ndarray, sides: np.ndarray) -> None:
    """Solve a positive definite system, of which only the lower triangle is read, for each row of `sides` (Cholesky)."""
    size = len(matrix)
    for i in range(size):
        row = matrix[i]
        for j in range(i + 1):
            other, total = matrix[j], row[j]
            for k in range(j):
                total -= row[k] * other[k]
            row[j] = total / other[j] if j < i else math.sqrt(max(total, 1e-12))
    for n in range(len(sides)):
        side = sides[n]
        for i in range(size):
            row, total = matrix[i], side[i]
            for k in range(i):
                total -= row[k] * side[k]
            side[i] = total / row[i]
        for i in range(size - 1, -1, -1):
            row = matrix[i]
            value = side[i] / row[i]
            side[i] = value
            for k in range(i):
                side[k] -= row[k] * value


@kernel
def move(camera: np.ndarray, step: np.ndarray) -> None:
    """Turn the object about its origin by the rotation vector `step[:3]`, and shift it by `step[3:6]`."""
    angle = math.sqrt(step[0] ** 2 + step[1] ** 2 + step[2] ** 2) + 1e-12
    x, y, z, sin, cos = step[0] / angle, step[1] / angle, step[2] / angle, math.sin(angle), math.cos(angle)
    for column in range(3):
        a, b, c = camera[column], camera[3 + column], camera[6 + column]
        along = (x * a + y * b + z * c) * (1 - cos)
        camera[column] = a * cos + (y * c - z * b) * sin + x * along
        camera[3 + column] = b * cos + (z * a - x * c) * sin + y * along
        camera[6 + column] = c * cos + (x * b - y * a) * sin + z * along
        camera[9 + column] += step[3 + column]


@kernel
def _linearise(camera: np.ndarray, point: np.ndarray, jacobian: np.ndarray) -> tuple[float, float]:
    """Where `point` is seen. `jacobian` (2 × 9) gets its derivatives by the camera's step, then by the point."""
    a = camera[0] * point[0] + camera[1] * point[1] + camera[2] * point[2]
    b = camera[3] * point[0] + camera[4] * point[1] + camera[5] * point[2]
    c = camera[6] * point[0] + camera[7] * point[1] + camera[8] * point[2]
    near = 1 / max(c + camera[11], 1e-3)
    x, y, zoom = (a + camera[9]) * near, (b + camera[10]) * near, camera[12] * near
    jacobian[0, 0], jacobian[0, 1], jacobian[0, 2] = -zoom * x * b, zoom * (c + x * a), -zoom * b
    jacobian[1, 0], jacobian[1, 1], jacobian[1, 2] = -zoom * (c + y * b), zoom * y * a, zoom * a
    jacobian[0, 3], jacobian[0, 4], jacobian[0, 5] = zoom, 0.0, -zoom * x
    jacobian[1, 3], jacobian[1, 4], jacobian[1, 5] = 0.0, zoom, -zoom * y
    for j in range(3):
        jacobian[0, 6 + j] = zoom * (camera[j] - x * camera[6 + j])
        jacobian[1, 6 + j] = zoom * (camera[3 + j] - y * camera[6 + j])
    return camera[12] * x + camera[13], camera[12] * y + camera[14]


@kernel
def refine_pose(
    camera: np.ndarray,
    points: np.ndarray,
    covariances: np.ndarray,
    chosen: np.ndarray,
    measured: np.ndarray,
    prior: np.ndarray,
    moved: np.ndarray,
    slack: float,
    steps: int,
    errors: np.ndarray,
) -> np.ndarray:
    """Move `camera` to fit what was `measured` of the `chosen` landmarks, and return the pose's information matrix.

    A landmark whose place is unsure counts less in the direction in which it is unsure. `prior` is the diagonal
    information of the predicted pose, and `moved` the step made from that so far. The robust loss is widened by `slack`
    at first and narrows with each step. `errors` gets each measurement's squared error, in variances.
    """
    jacobian, normal, side = np.empty((2, 9)), np.empty((6, 6)), np.empty((1, 6))
    for step in range(steps + 1):
        normal[:] = 0.0
        for j in range(6):
            normal[j, j], side[0, j] = prior[j], -prior[j] * moved[j]
        for n in range(len(chosen)):
            uu, uv, vv, errors[n] = measured[n, 2], measured[n, 3], measured[n, 4], np.inf
            if uu + vv <= 0:
                continue
            u, v = _linearise(camera, points[chosen[n]], jacobian)
            du, dv, su, sx, sv = measured[n, 0] - u, measured[n, 1] - v, 0.0, 0.0, 0.0
            for j in range(3):
                for k in range(3):
                    spread = covariances[chosen[n], j, k]
                    su += jacobian[0, 6 + j] * spread * jacobian[0, 6 + k]
                    sx += jacobian[0, 6 + j] * spread * jacobian[1, 6 + k]
                    sv += jacobian[1, 6 + j] * spread * jacobian[1, 6 + k]
            # The inverse of (the inverse information plus that spread), in a form that allows rank one.
            area = max(uu * vv - uv * uv, 0.0)
            shrink = 1 / (1 + uu * su + 2 * uv * sx + vv * sv + area * (su * sv - sx * sx))
            uu, uv, vv = (uu + area * sv) * shrink, (uv - area * sx) * shrink, (vv + area * su) * shrink
            errors[n] = uu * du * du + 2 * uv * du * dv + vv * dv * dv
            weight = 1 / (1 + errors[n] / (CAUCHY * slack))
            for j in range(6):
                wu = weight * (uu * jacobian[0, j] + uv * jacobian[1, j])
                wv = weight * (uv * jacobian[0, j] + vv * jacobian[1, j])
                side[0, j] += wu * du + wv * dv
                for k in range(6):
                    normal[j, k] += wu * jacobian[0, k] + wv * jacobian[1, k]
        if step < steps:
            solve_in_place(normal, side)
            move(camera, side[0])
            for j in range(6):
                moved[j] += side[0, j]
            slack = max(slack / 3, 1.0)
    return normal


@kernel
def adjust_bundle(
    cameras: np.ndarray,
    slots: np.ndarray,
    points: np.ndarray,
    covariances: np.ndarray,
    chosen: np.ndarray,
    measured: np.ndarray,
    priors: np.ndarray,
    relief: np.ndarray,
    normal: np.ndarray,
    side: np.ndarray,
    errors: np.ndarray,
) -> float:
    """One Gauss-Newton step on the `chosen` points, the cameras that have a slot, and `relief`. Returns the cost before.

    Points are eliminated by the Schur complement. `measured` is indexed by landmark and then camera. A landmark's row of
    `priors` says that direction · point = offset + basis · relief: direction (3), offset, weight, basis (6).
    `normal` and `side` come holding the priors and damping of the cameras, with `relief` in the last slot.
    """
    count, last = len(cameras), len(normal) // 6 - 1
    cross = np.empty((len(chosen), 3, len(normal)))
    pulls, used = np.empty((len(chosen), 3)), np.empty((len(chosen), last + 2), np.int64)
    jacobian, block, cost = np.empty((2, 9)), np.empty((3, 3)), 0.0
    for n in range(len(chosen)):
        i, mixed, pull, blocks = chosen[n], cross[n], pulls[n], 0
        point, prior = points[i], priors[i]
        miss = prior[3] - prior[0] * point[0] - prior[1] * point[1] - prior[2] * point[2]
        for j in range(6):
            miss += prior[5 + j] * relief[j]
        weight = prior[4] / (1 + prior[4] * miss * miss / CAUCHY)
        cost += CAUCHY * math.log(1 + prior[4] * miss * miss / CAUCHY)
        mixed[:] = 0.0
        for j in range(3):
            pull[j] = weight * prior[j] * miss
            for k in range(3):
                block[j, k] = weight * prior[j] * prior[k] + (4.0 if j == k else 0.0)
        for c in range(count):
            uu, uv, vv = measured[i, c, 2], measured[i, c, 3], measured[i, c, 4]
            if uu + vv <= 0:
                continue
            u, v = _linearise(cameras[c], point, jacobian)
            du, dv = measured[i, c, 0] - u, measured[i, c, 1] - v
            error = errors[i, c] = uu * du * du + 2 * uv * du * dv + vv * dv * dv
            cost += CAUCHY * math.log(1 + error / CAUCHY)
            robust, at = 1 / (1 + error / CAUCHY), 6 * slots[c]
            for j in range(3):
                wu = robust * (uu * jacobian[0, 6 + j] + uv * jacobian[1, 6 + j])
                wv = robust * (uv * jacobian[0, 6 + j] + vv * jacobian[1, 6 + j])
                pull[j] += wu * du + wv * dv
                for k in range(3):
                    block[j, k] += wu * jacobian[0, 6 + k] + wv * jacobian[1, 6 + k]
                for k in range(6 if at >= 0 else 0):
                    mixed[j, at + k] = wu * jacobian[0, k] + wv * jacobian[1, k]
            if at < 0:
                continue
            used[n, blocks], blocks = at, blocks + 1
            for j in range(6):
                wu = robust * (uu * jacobian[0, j] + uv * jacobian[1, j])
                wv = robust * (uv * jacobian[0, j] + vv * jacobian[1, j])
                side[0, at + j] += wu * du + wv * dv
                for k in range(j + 1):
                    normal[at + j, at + k] += wu * jacobian[0, k] + wv * jacobian[1, k]
        used[n, blocks], blocks = 6 * last, blocks + 1
        for j in range(6):
            side[0, 6 * last + j] -= weight * prior[5 + j] * miss
            for k in range(3):
                mixed[k, 6 * last + j] = -weight * prior[k] * prior[5 + j]
            for k in range(j + 1):
                normal[6 * last + j, 6 * last + k] += weight * prior[5 + j] * prior[5 + k]
        inverse, determinant = covariances[i], 0.0
        for j in range(3):
            for k in range(3):
                j1, j2, k1, k2 = (j + 1) % 3, (j + 2) % 3, (k + 1) % 3, (k + 2) % 3
                inverse[j, k] = block[j1, k1] * block[j2, k2] - block[j1, k2] * block[j2, k1]
            determinant += block[j, 0] * inverse[j, 0]
        for j in range(9):
            inverse[j // 3, j % 3] /= determinant
        first = used[n, 0]
        xs, ys, zs = mixed[0, first:], mixed[1, first:], mixed[2, first:]
        for b in range(6 * blocks):
            at = used[n, b // 6] + b % 6
            x = inverse[0, 0] * mixed[0, at] + inverse[0, 1] * mixed[1, at] + inverse[0, 2] * mixed[2, at]
            y = inverse[1, 0] * mixed[0, at] + inverse[1, 1] * mixed[1, at] + inverse[1, 2] * mixed[2, at]
            z = inverse[2, 0] * mixed[0, at] + inverse[2, 1] * mixed[1, at] + inverse[2, 2] * mixed[2, at]
            side[0, at] -= x * pull[0] + y * pull[1] + z * pull[2]
            row = normal[at, first:]
            for k in range(at - first + 1):
                row[k] -= x * xs[k] + y * ys[k] + z * zs[k]
    solve_in_place(normal, side)
    step = side[0]
    for c in range(count):
        if slots[c] >= 0:
            move(cameras[c], step[6 * slots[c] :])
    for j in range(6):
        relief[j] += step[6 * last + j]
    for n in range(len(chosen)):
        for j in range(3):
            left, row = pulls[n, j], cross[n, j]
            for k in range(len(step)):
                left -= row[k] * step[k]
            for k in range(3):
                points[chosen[n], k] += covariances[chosen[n], k, j] * left
    return cost
