"""The least-squares kernels: one frame's pose, and bundle adjustment. Both minimise a robust reprojection error.

A measurement is a row of 5: where a landmark was seen (u, v), and the information matrix of that (uu, uv, vv) in 1/px².
The information has rank one on an edge, and is zero where nothing was seen. A camera's step is a rotation vector about
the object's origin and then a shift, both in the camera's axes.
"""

import math

import numpy as np

from arbridge.vision.jit import inlined, kernel

CAUCHY = 6.0
"""The squared error, in variances, at which a measurement counts half."""
_POINT_DAMPING = 4.0
_ONE = np.uint64(1)
"""Unsigned indices spare numba its check for negative ones."""


@kernel
def solve_in_place(matrix: np.ndarray, side: np.ndarray) -> None:
    """Solve a positive definite system, of which only the lower triangle is read, by Cholesky's method."""
    size = np.uint64(len(matrix))
    for i in range(size):
        for j in range(i + _ONE):
            total = matrix[i, j]
            for k in range(j):
                total -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = total / matrix[j, j] if j < i else math.sqrt(max(total, 1e-12))
        total = side[i]
        for k in range(i):
            total -= matrix[i, k] * side[k]
        side[i] = total / matrix[i, i]
    for back in range(size):
        row = size - _ONE - back
        side[row] = value = side[row] / matrix[row, row]
        for k in range(row):
            side[k] -= matrix[row, k] * value


@kernel
def move(camera: np.ndarray, step: np.ndarray) -> None:
    angle = math.sqrt(step[0] ** 2 + step[1] ** 2 + step[2] ** 2) + 1e-12
    x, y, z, sin, cos = step[0] / angle, step[1] / angle, step[2] / angle, math.sin(angle), math.cos(angle)
    for column in range(3):
        a, b, c = camera[column], camera[3 + column], camera[6 + column]
        along = (x * a + y * b + z * c) * (1 - cos)
        camera[column] = a * cos + (y * c - z * b) * sin + x * along
        camera[3 + column] = b * cos + (z * a - x * c) * sin + y * along
        camera[6 + column] = c * cos + (x * b - y * a) * sin + z * along
        camera[9 + column] += step[3 + column]


@inlined
def _linearise(cameras: np.ndarray, c: int, points: np.ndarray, i: int, jacobian: np.ndarray) -> tuple[float, float]:
    """Where a point is seen. `jacobian` (2 × 9) gets its derivatives by the camera's step, then by the point."""
    p = cameras[c, 0] * points[i, 0] + cameras[c, 1] * points[i, 1] + cameras[c, 2] * points[i, 2]
    q = cameras[c, 3] * points[i, 0] + cameras[c, 4] * points[i, 1] + cameras[c, 5] * points[i, 2]
    r = cameras[c, 6] * points[i, 0] + cameras[c, 7] * points[i, 1] + cameras[c, 8] * points[i, 2]
    near = 1 / max(r + cameras[c, 11], 1e-3)
    x, y, zoom = (p + cameras[c, 9]) * near, (q + cameras[c, 10]) * near, cameras[c, 12] * near
    jacobian[0, 0], jacobian[0, 1], jacobian[0, 2] = -zoom * x * q, zoom * (r + x * p), -zoom * q
    jacobian[1, 0], jacobian[1, 1], jacobian[1, 2] = -zoom * (r + y * q), zoom * y * p, zoom * p
    jacobian[0, 3], jacobian[0, 4], jacobian[0, 5] = zoom, 0.0, -zoom * x
    jacobian[1, 3], jacobian[1, 4], jacobian[1, 5] = 0.0, zoom, -zoom * y
    for j in range(3):
        jacobian[0, 6 + j] = zoom * (cameras[c, j] - x * cameras[c, 6 + j])
        jacobian[1, 6 + j] = zoom * (cameras[c, 3 + j] - y * cameras[c, 6 + j])
    return cameras[c, 12] * x + cameras[c, 13], cameras[c, 12] * y + cameras[c, 14]


@kernel
def refine_pose(
    cameras: np.ndarray,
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
    """Move the one camera to fit what was `measured` of the `chosen` landmarks. Returns the pose's information matrix.

    A landmark whose place is unsure counts less in the direction in which it is unsure. `prior` is the diagonal
    information of the predicted pose, and `moved` the step made from that so far. The robust loss is widened by `slack`
    at first and narrows with each step. Each row of `errors` gets the squared error in variances, and then in pixels.
    """
    jacobian, normal, side, joint = np.empty((2, 9)), np.empty((6, 6)), np.empty(6), np.empty((len(chosen), 3))
    for step in range(steps + 1):
        for j in range(6):
            side[j] = -prior[j] * moved[j]
            for k in range(6):
                normal[j, k] = prior[j] if j == k else 0.0
        for n in range(len(chosen)):
            i, uu, uv, vv = chosen[n], measured[n, 2], measured[n, 3], measured[n, 4]
            if uu + vv <= 0:
                errors[n, 0], errors[n, 1] = np.inf, 0.0
                continue
            u, v = _linearise(cameras, 0, points, i, jacobian)
            if step == 0:
                su = sx = sv = 0.0
                for j in range(3):
                    for k in range(3):
                        su += jacobian[0, 6 + j] * covariances[i, j, k] * jacobian[0, 6 + k]
                        sx += jacobian[0, 6 + j] * covariances[i, j, k] * jacobian[1, 6 + k]
                        sv += jacobian[1, 6 + j] * covariances[i, j, k] * jacobian[1, 6 + k]
                # The inverse of (the inverse information plus that spread), in a form that allows rank one.
                area = max(uu * vv - uv * uv, 0.0)
                shrink = 1 / (1 + uu * su + 2 * uv * sx + vv * sv + area * (su * sv - sx * sx))
                joint[n, 0], joint[n, 1] = (uu + area * sv) * shrink, (uv - area * sx) * shrink
                joint[n, 2] = (vv + area * su) * shrink
            du, dv = measured[n, 0] - u, measured[n, 1] - v
            errors[n, 1] = (uu * du * du + 2 * uv * du * dv + vv * dv * dv) / max(uu, vv)
            uu, uv, vv = joint[n, 0], joint[n, 1], joint[n, 2]
            errors[n, 0] = uu * du * du + 2 * uv * du * dv + vv * dv * dv
            weight = 1 / (1 + errors[n, 0] / (CAUCHY * slack))
            for j in range(6):
                wu = weight * (uu * jacobian[0, j] + uv * jacobian[1, j])
                wv = weight * (uv * jacobian[0, j] + vv * jacobian[1, j])
                side[j] += wu * du + wv * dv
                for k in range(j + 1):
                    normal[j, k] += wu * jacobian[0, k] + wv * jacobian[1, k]
        if step < steps:
            solve_in_place(normal, side)
            move(cameras[0], side)
            for j in range(6):
                moved[j] += side[j]
            slack = max(slack / 4, 1.0)
    return normal


@kernel
def adjust_bundle(
    cameras: np.ndarray,
    slots: np.ndarray,
    points: np.ndarray,
    covariances: np.ndarray,
    chosen: np.ndarray,
    observed: np.ndarray,
    measured: np.ndarray,
    priors: np.ndarray,
    relief: np.ndarray,
    normal: np.ndarray,
    side: np.ndarray,
    errors: np.ndarray,
) -> float:
    """One Gauss-Newton step on the `chosen` points, the cameras that have a slot, and `relief`.

    Points are eliminated by the Schur complement. `observed` and `measured` are indexed by landmark and then camera,
    and `errors` by the place in `chosen`. A landmark's row of `priors` holds direction (3), offset, weight and basis
    (6), and says that direction · point = offset + basis · relief. `normal` and `side` come holding the priors and the
    damping of the slots, with `relief` in the last. Returns the cost before the step.
    """
    size, cost = len(side), 0.0
    whitened = np.zeros((size + 1, 3 * len(chosen)))  # each point's coupling to the slots, and last its own gradient
    jacobian, block, roots = np.empty((2, 9)), np.empty((3, 3)), np.empty((len(chosen), 3, 3))
    for n in range(len(chosen)):
        i, at = chosen[n], size - 6
        miss = priors[i, 3] - priors[i, 0] * points[i, 0] - priors[i, 1] * points[i, 1] - priors[i, 2] * points[i, 2]
        for j in range(6):
            miss += priors[i, 5 + j] * relief[j]
        loss = 1 + priors[i, 4] * miss * miss / CAUCHY
        weight = priors[i, 4] / loss
        for j in range(3):
            whitened[size, 3 * n + j] = weight * priors[i, j] * miss
            for k in range(3):
                block[j, k] = weight * priors[i, j] * priors[i, k] + (_POINT_DAMPING if j == k else 0.0)
        for j in range(6):
            side[at + j] -= weight * priors[i, 5 + j] * miss
            for k in range(3):
                whitened[at + j, 3 * n + k] = -weight * priors[i, k] * priors[i, 5 + j]
            for k in range(j + 1):
                normal[at + j, at + k] += weight * priors[i, 5 + j] * priors[i, 5 + k]
        for c in range(len(cameras)):
            if not observed[i, c]:
                continue
            u, v = _linearise(cameras, c, points, i, jacobian)
            du, dv = measured[i, c, 0] - u, measured[i, c, 1] - v
            uu, uv, vv = measured[i, c, 2], measured[i, c, 3], measured[i, c, 4]
            errors[n, c] = error = uu * du * du + 2 * uv * du * dv + vv * dv * dv
            weight, at = 1 / (1 + error / CAUCHY), 6 * slots[c]
            loss /= weight
            for j in range(0 if at >= 0 else 6, 9):
                wu = weight * (uu * jacobian[0, j] + uv * jacobian[1, j])
                wv = weight * (uv * jacobian[0, j] + vv * jacobian[1, j])
                if j >= 6:
                    whitened[size, 3 * n + j - 6] += wu * du + wv * dv
                    for k in range(3):
                        block[j - 6, k] += wu * jacobian[0, 6 + k] + wv * jacobian[1, 6 + k]
                    continue
                row = np.uint64(at + j)
                side[row] += wu * du + wv * dv
                for k in range(3):
                    whitened[row, np.uint64(3 * n + k)] = wu * jacobian[0, 6 + k] + wv * jacobian[1, 6 + k]
                for k in range(6):
                    normal[row, np.uint64(at + k)] += wu * jacobian[0, k] + wv * jacobian[1, k]
        cost += CAUCHY * math.log(loss)
        # The inverse of the block's Cholesky factor.
        a = 1 / math.sqrt(block[0, 0])
        b, d = block[1, 0] * a, block[2, 0] * a
        e = 1 / math.sqrt(max(block[1, 1] - b * b, 1e-9))
        f = (block[2, 1] - d * b) * e
        g = 1 / math.sqrt(max(block[2, 2] - d * d - f * f, 1e-9))
        roots[n, 0, 0], roots[n, 0, 1], roots[n, 0, 2] = a, 0.0, 0.0
        roots[n, 1, 0], roots[n, 1, 1], roots[n, 1, 2] = -a * b * e, e, 0.0
        roots[n, 2, 0], roots[n, 2, 1], roots[n, 2, 2] = a * g * (b * e * f - d), -e * f * g, g
    for j in range(size + 1):
        for n in range(len(chosen)):
            x, y, z = whitened[j, 3 * n], whitened[j, 3 * n + 1], whitened[j, 3 * n + 2]
            for k in range(3):
                whitened[j, 3 * n + k] = roots[n, k, 0] * x + roots[n, k, 1] * y + roots[n, k, 2] * z
        for k in range(min(j + 1, size)):
            total = 0.0
            for n in range(whitened.shape[1]):
                total += whitened[j, n] * whitened[k, n]
            if j < size:
                normal[j, k] -= total
            else:
                side[k] -= total
    solve_in_place(normal, side)
    for c in range(len(cameras)):
        if slots[c] >= 0:
            move(cameras[c], side[6 * slots[c] :])
    for j in range(6):
        relief[j] += side[size - 6 + j]
    left = whitened[size].copy()
    for j in range(size):
        for n in range(len(left)):
            left[n] -= whitened[j, n] * side[j]
    for n in range(len(chosen)):
        for j in range(3):
            for k in range(3):
                points[chosen[n], j] += roots[n, k, j] * left[3 * n + k]
                spread = roots[n, 0, j] * roots[n, 0, k] + roots[n, 1, j] * roots[n, 1, k]
                covariances[chosen[n], j, k] = spread + roots[n, 2, j] * roots[n, 2, k]
    return cost
