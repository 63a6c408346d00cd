"""Looking for an object anywhere in the frame."""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.vision.fused import compass
from arbridge.vision.fused.eye import Eye, Likeness, Sight
from arbridge.vision.fused.knobs import k
from arbridge.vision.fused.palette import colour_bins, histogram, look_up, posterior
from arbridge.vision.fused.pose import Pose
from arbridge.vision.jit import kernel

NEAR = 3, 3


def by_colour(eye: Eye, colours: np.ndarray, pose: Pose, scales, count: int, avoid=None) -> list[Pose]:
    scene = eye.scene
    fine = min(pose.width, pose.height) * scene.small_scale[0] < 4
    bins = colour_bins(scene.fine if fine else scene.small, eye.gain)
    chance = look_up(posterior(colours, k("roomw", 2.3) * histogram(bins)), bins)
    taken = cv2.resize(eye.taken, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST) if fine else eye.taken
    sums = cv2.integral(chance * (1 - np.float32(k("stc", 0.56)) * taken), sdepth=cv2.CV_32F)
    sx, sy = bins.shape[1] / scene.size[0], bins.shape[0] / scene.size[1]
    _, _, w, h = pose.box
    spots = np.concatenate([_spots(sums, w * sx * s, h * sy * s, s) for s in scales])
    spots = spots[np.argsort(-spots[:, 0] * (1 - k("spen", 0.3) * abs(np.log(spots[:, 3]))))[:40]]
    found = [] if avoid is None else [avoid]
    for _, x, y, scale in spots.tolist():
        spot = pose.at(x / sx, y / sy).stretched(scale, scale)
        if all(other.distance(spot) > 0.6 for other in found):
            found.append(spot)
            if len(found) >= count + (avoid is not None):
                break
    return found[avoid is not None :]


@kernel
def _spots(sums, width, height, scale):
    """Local maxima of centre minus surround, as rows of score, x, y and `scale`."""
    rows, columns = sums.shape[0] - 1, sums.shape[1] - 1
    ix, iy = max(int(0.4 * width + 0.5), 1), max(int(0.4 * height + 0.5), 1)
    ox, oy = max(int(0.9 * width + 0.5), ix + 1), max(int(0.9 * height + 0.5), iy + 1)
    stride = max(min(ix, iy) // 2, 1)
    score = np.zeros((rows // stride + 3, columns // stride + 3), np.float32)
    for v in range(rows // stride + 1):
        y = v * stride
        a, b, c, d = sums[max(y - iy, 0)], sums[min(y + iy, rows)], sums[max(y - oy, 0)], sums[min(y + oy, rows)]
        for u in range(columns // stride + 1):
            x = u * stride
            left, right = max(x - ix, 0), min(x + ix, columns)
            inside = b[right] - a[right] - b[left] + a[left]
            left, right = max(x - ox, 0), min(x + ox, columns)
            around = d[right] - c[right] - d[left] + c[left] - inside
            score[v + 1, u + 1] = inside / (4 * ix * iy) - around / (4 * (ox * oy - ix * iy))
    spots = np.zeros((8, 4), np.float32)
    spots[:, 3] = scale
    weakest = 0
    for v in range(1, score.shape[0] - 1):
        for u in range(1, score.shape[1] - 1):
            here = score[v, u]
            if here > spots[weakest, 0] and here >= max(score[v - 1, u], score[v + 1, u], score[v, u - 1], score[v, u + 1]):
                spots[weakest, 0], spots[weakest, 1], spots[weakest, 2] = here, (u - 1) * stride, (v - 1) * stride
                for i in range(len(spots)):
                    if spots[i, 0] < spots[weakest, 0]:
                        weakest = i
    return spots


def tile(eye: Eye, pose: Pose, turn: int | None, budget: float):
    """A window of about `budget` cells: round `pose` if `turn` is None, or else the next of those that cover the frame."""
    width, height = eye.scene.size
    cos, sin = abs(math.cos(pose.angle)), abs(math.sin(pose.angle))
    cw, ch = pose.width / eye.columns, pose.height / eye.rows
    across, down = (width * cos + height * sin) / cw, (width * sin + height * cos) / ch
    if across * down < budget:
        return pose.at(width / 2, height / 2), (max(int(across / 2) - eye.columns // 3, 2), max(int(down / 2) - eye.rows // 3, 2))
    reach = int(math.sqrt(budget) / 2 - 5)
    if turn is None:
        return pose, (reach, reach)
    nx, ny = math.ceil(width / (2 * reach * cw)), math.ceil(height / (2 * reach * ch))
    row, column = divmod(turn % (nx * ny), nx)
    return pose.at((column + 0.5) * width / nx, (row + 0.5) * height / ny), (reach, reach)


def settle(eye: Eye, likeness: Likeness, sight: Sight, turn: int, rings: np.ndarray) -> Sight:
    def best(changes):
        tried = max((eye.look(likeness, sight.pose.stretched(*change), (2, 2)) for change in changes), key=lambda s: s.score)
        return tried if tried.score > sight.score * k("climb", 1.09) else sight

    sight = best([(1, 1, compass.turn(rings, compass.rings(eye, likeness.table, sight.pose)))])
    side = (0.25, -0.25, 0.5, -0.5)[turn % 4]
    return best(((1.2, 1.2), (0.83, 0.83), (1, 1, side)))
