"""Places anywhere in the frame where an object may be."""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.vision.boxes import overlap
from arbridge.vision.fused import compass
from arbridge.vision.fused.eye import Eye, Reach, Sight
from arbridge.vision.fused.likeness import Likeness
from arbridge.vision.fused.palette import against, colour_bins, colours_of, look_up
from arbridge.vision.fused.pose import Pose
from arbridge.vision.jit import kernel

_ROOM = 4.1
"""The prior odds against the object, anywhere in the frame."""
_TAKEN = 0.72
_RESIZING = 0.3
"""What a colour spot's merit loses for each factor of e by which its size is not the object's."""
_SPOTS = 8


def by_colour(eye: Eye, likeness: Likeness, scales: tuple[float, ...], count: int, avoid: Pose | None) -> list[Sight]:
    """Look at the `count` spots, clear of `avoid`, whose colour stands out best at `scales` of the object's size."""
    scene, pose = eye.scene, likeness.pose
    _, _, width, height = pose.box()
    picture, free = scene.small, 1 - _TAKEN * eye.taken
    if min(width, height) * scene.small_scale[0] < 4:
        picture, free = scene.fine, cv2.resize(free, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    bins = colour_bins(picture, eye.gain)
    table = against(likeness.colours, _ROOM * colours_of(bins))
    sums = cv2.integral(look_up(table, bins) * free, sdepth=cv2.CV_32F)
    sx, sy = bins.shape[1] / scene.size[0], bins.shape[0] / scene.size[1]
    spots = [
        (merit * (1 - _RESIZING * abs(math.log(scale))), x / sx, y / sy, scale)
        for scale in scales
        for merit, x, y in _spots(sums, width * sx * scale, height * sy * scale).tolist()
        if merit > 0
    ]
    chosen: list[Pose] = []
    for _, x, y, scale in sorted(spots, reverse=True):
        spot = pose.at(x, y).stretched(scale, scale)
        if clear_of(avoid, spot) and all(other.distance(spot) > 0.6 for other in chosen):
            chosen.append(spot)
            if len(chosen) == count:
                break
    return [eye.look(likeness, spot, (3, 3))[0] for spot in chosen]


def by_shape(eye: Eye, likeness: Likeness, cells: float, turn: int | None, count: int) -> list[Sight]:
    """Scan a window of about `cells`: round the likeness's pose, or else the `turn`th of those that tile the frame."""
    return eye.look(likeness, *_tile(eye, likeness.pose, cells, turn), count=count)


def variations(eye: Eye, likeness: Likeness, pose: Pose, turn: int) -> list[Sight]:
    """Look at one place at four other angles and sizes, two of them at the angle that its rings suggest."""
    heading = compass.turn(likeness.rings, compass.rings(eye, likeness.table, pose))
    zoom, side = (1.2, 1 / 1.2)[turn % 2], (0.25, -0.25, 0.5, -0.5)[turn % 4]
    changes = (1, 1, heading), (zoom, zoom, heading), (1 / zoom, 1 / zoom, 0), (1, 1, side)
    return [eye.look(likeness, pose.stretched(*change), (2, 2))[0] for change in changes]


def clear_of(avoid: Pose | None, pose: Pose) -> bool:
    return avoid is None or overlap(avoid.box(), pose.box()) < 0.02


def _tile(eye: Eye, pose: Pose, cells: float, turn: int | None) -> tuple[Pose, Reach]:
    width, height = eye.scene.size
    cos, sin = abs(math.cos(pose.angle)), abs(math.sin(pose.angle))
    cell_width, cell_height = pose.width / eye.columns, pose.height / eye.rows
    across, down = (width * cos + height * sin) / cell_width, (width * sin + height * cos) / cell_height
    if (across + 6) * (down + 6) < cells:
        reach = max(int(across / 2) - eye.columns // 3, 2), max(int(down / 2) - eye.rows // 3, 2)
        return pose.at(width / 2, height / 2), reach
    half = int(math.sqrt(cells) / 2 - 5)
    if turn is None:
        return pose, (half, half)
    _, _, wide, high = pose.stretched(2 * half / eye.columns, 2 * half / eye.rows).box()
    columns, rows = math.ceil(width / wide), math.ceil(height / high)
    row, column = divmod(turn % (columns * rows), columns)
    return pose.at((column + 0.5) * width / columns, (row + 0.5) * height / rows), (half, half)


@kernel
def _spots(sums: np.ndarray, width: float, height: float) -> np.ndarray:
    """From an integral image, the best local maxima of centre minus surround, as rows of merit, x and y."""
    rows, columns = sums.shape[0] - 1, sums.shape[1] - 1
    ix, iy = max(int(0.4 * width + 0.5), 1), max(int(0.4 * height + 0.5), 1)
    ox, oy = max(int(0.9 * width + 0.5), ix + 1), max(int(0.9 * height + 0.5), iy + 1)
    stride = max(min(ix, iy) // 2, 1)
    merit = np.zeros((rows // stride + 3, columns // stride + 3), np.float32)
    for v in range(rows // stride + 1):
        y = v * stride
        a, b, c, d = sums[max(y - iy, 0)], sums[min(y + iy, rows)], sums[max(y - oy, 0)], sums[min(y + oy, rows)]
        for u in range(columns // stride + 1):
            x = u * stride
            left, right = max(x - ix, 0), min(x + ix, columns)
            inside = b[right] - a[right] - b[left] + a[left]
            left, right = max(x - ox, 0), min(x + ox, columns)
            around = d[right] - c[right] - d[left] + c[left] - inside
            merit[v + 1, u + 1] = inside / (4 * ix * iy) - around / (4 * (ox * oy - ix * iy))
    spots = np.zeros((_SPOTS, 3), np.float32)
    weakest = 0
    for v in range(1, merit.shape[0] - 1):
        for u in range(1, merit.shape[1] - 1):
            here = merit[v, u]
            if here > spots[weakest, 0] and here >= max(
                merit[v - 1, u], merit[v + 1, u], merit[v, u - 1], merit[v, u + 1]
            ):
                spots[weakest, 0], spots[weakest, 1], spots[weakest, 2] = here, (u - 1) * stride, (v - 1) * stride
                for i in range(_SPOTS):
                    if spots[i, 0] < spots[weakest, 0]:
                        weakest = i
    return spots
