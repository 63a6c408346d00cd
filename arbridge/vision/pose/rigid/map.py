"""What is known of a rigid object: keyframes, and landmarks on its texture and its outline."""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.vision.jit import kernel
from arbridge.vision.pose.rigid.parameters import RigidParameters
from arbridge.vision.pose.rigid.search import Template
from arbridge.vision.pose.rigid.viewport import MAX_SIDE, Viewport, from_pixels, rotation_of, view_direction

MAX_KEYFRAMES = 48
MAX_LANDMARKS = 1024
OUTLINE_POINTS = 48
FREE, TEXTURE, CONTOUR = 0, 1, 2
_MOST_CHOSEN = 110, 56


class Map:
    """Arrays of a fixed size, so that memory stays flat. `optimizer` describes cameras, measurements and priors.

    Attributes
    ----------
    count
        The number of keyframes. The first is the taught view, and fixes the object's frame.
    pictures
        Each keyframe in grey, whole and halved; 0 off the object.
    outlines
        Each keyframe's silhouette: u, v and the depth beyond the object's origin.
    serials
        The order in which the keyframes were made.
    kinds
        For each landmark: `FREE`, `TEXTURE` or `CONTOUR`.
    normals
        Out of the surface. A contour landmark is on the outline wherever its normal is square to the line of sight.
    reliability
        The recent share of frames in which it was found when sought.
    """

    def __init__(self) -> None:
        self.count = 0
        self.cameras = np.zeros((MAX_KEYFRAMES, 15))
        self.serials = np.zeros(MAX_KEYFRAMES, np.int64)
        self.blurs = np.zeros(MAX_KEYFRAMES)
        self.pictures = tuple(np.zeros((MAX_KEYFRAMES, side, side), np.uint8) for side in (MAX_SIDE, MAX_SIDE // 2))
        self.outlines = np.zeros((MAX_KEYFRAMES, OUTLINE_POINTS, 3))
        self.templates: dict[int, Template] = {}
        self.kinds = np.zeros(MAX_LANDMARKS, np.uint8)
        self.points = np.zeros((MAX_LANDMARKS, 3))
        self.normals = np.zeros((MAX_LANDMARKS, 3))
        self.covariances = np.zeros((MAX_LANDMARKS, 3, 3))
        self.priors = np.zeros((MAX_LANDMARKS, 11))
        self.hosts = np.zeros(MAX_LANDMARKS, np.int64)
        self.reliability = np.zeros(MAX_LANDMARKS)
        self.seen = np.zeros((MAX_LANDMARKS, MAX_KEYFRAMES, 5), np.float32)
        self.relief = np.array((1.0, 0, 0, 0, 0, 0))
        self.radius = 0.25

    def angles(self, camera: np.ndarray) -> np.ndarray:
        """Between the side that `camera` sees and each keyframe's, in degrees."""
        return _angles(self.cameras[: self.count], view_direction(camera))

    def outline(self, keyframe: int) -> np.ndarray:
        """A keyframe's silhouette in the object's frame."""
        return from_pixels(self.cameras[keyframe], self.outlines[keyframe, :, :2], self.outlines[keyframe, :, 2])

    def observed(self) -> np.ndarray:
        """Whether each keyframe measured each landmark."""
        seen = self.seen[:, : self.count]
        return seen[..., 2] + seen[..., 4] > 0

    def set_picture(self, keyframe: int, viewport: Viewport, mask: np.ndarray) -> None:
        inner = cv2.erode(mask, None)
        for level, (pictures, grey) in enumerate(zip(self.pictures, viewport.pyramid, strict=True)):
            pictures[keyframe] = 0
            part = pictures[keyframe, 1 : len(grey) - 1, 1 : grey.shape[1] - 1]
            part[:] = (cv2.convertScaleAbs(grey) & inner[:: 1 << level, :: 1 << level])[1:-1, 1:-1]
        self.templates[keyframe] = Template.cut(viewport.thumbnail, inner[2::4, 2::4].copy(), self.cameras[keyframe])

    def rescale(self, factor: float) -> None:
        """Scale everything about the first camera, which changes nothing that any keyframe sees."""
        cameras = self.cameras[: self.count]
        shift = (1 - factor) * -(cameras[0, 9:12] @ rotation_of(cameras[0]))
        self.points *= factor
        self.points += shift
        self.priors[:, 3] = factor * self.priors[:, 3] + self.priors[:, :3] @ shift
        depths = cameras[:, 11].copy()
        cameras[:, 9:12] = factor * cameras[:, 9:12] - cameras[:, :9].reshape(-1, 3, 3) @ shift
        self.outlines[: self.count, :, 2] = factor * (self.outlines[: self.count, :, 2] + depths[:, None]) - cameras[:, 11:12]

    def remove(self, landmarks: np.ndarray) -> None:
        self.kinds[landmarks], self.seen[landmarks] = FREE, 0

    def choose(self, camera: np.ndarray, parameters: RigidParameters) -> tuple[np.ndarray, np.ndarray, int]:
        """Well-spread landmarks to seek, texture first; the keyframes to take their patches from; the count of texture."""
        p = parameters
        return _choose(
            *(camera, self.angles(camera), self.serials, self.blurs, self.kinds, self.points, self.normals),
            *(self.hosts, self.reliability, self.seen, p.reference_angle, p.most_angle, p.least_facing, p.contour_facing),
        )


@kernel
def _angles(cameras: np.ndarray, view: np.ndarray) -> np.ndarray:
    angles = np.empty(len(cameras))
    for k in range(len(cameras)):
        c, along = cameras[k], 0.0
        for j in range(3):
            along -= view[j] * (c[j] * c[9] + c[3 + j] * c[10] + c[6 + j] * c[11])
        angles[k] = math.degrees(math.acos(min(max(along / math.sqrt(c[9] ** 2 + c[10] ** 2 + c[11] ** 2), -1.0), 1.0)))
    return angles


@kernel
def _choose(
    camera: np.ndarray,
    angles: np.ndarray,
    serials: np.ndarray,
    blurs: np.ndarray,
    kinds: np.ndarray,
    points: np.ndarray,
    normals: np.ndarray,
    hosts: np.ndarray,
    reliability: np.ndarray,
    seen: np.ndarray,
    reference_angle: float,
    most_angle: float,
    least_facing: float,
    contour_facing: float,
) -> tuple[np.ndarray, np.ndarray, int]:
    """The best landmark of each kind in each cell of a grid. The oldest near keyframe is preferred, which stops drift."""
    cell, cells = 7.0, MAX_SIDE // 7 + 1
    holders, merits = np.full((2, cells * cells), -1), np.empty(len(kinds))
    references, there = np.empty((len(kinds), 2), np.int64), np.empty(3)
    near, count = np.empty(len(angles), np.int64), 0
    for k in range(len(angles)):
        if angles[k] < most_angle:
            near[count], count = k, count + 1
    for i in range(len(kinds)):
        if kinds[i] == FREE:
            continue
        facing = 0.0
        for j in range(3):
            row = camera[3 * j :]
            there[j] = row[0] * points[i, 0] + row[1] * points[i, 1] + row[2] * points[i, 2] + camera[9 + j]
            facing -= there[j] * (row[0] * normals[i, 0] + row[1] * normals[i, 1] + row[2] * normals[i, 2])
        facing /= math.sqrt(there[0] ** 2 + there[1] ** 2 + there[2] ** 2)
        if there[2] <= 0 or (facing < least_facing if kinds[i] == TEXTURE else abs(facing) > contour_facing):
            continue
        u, v = camera[12] * there[0] / there[2] + camera[13], camera[12] * there[1] / there[2] + camera[14]
        oldest, nearest, oldest_cost, nearest_cost, views = -1, -1, np.inf, np.inf, 0
        for k in near[:count]:
            if seen[i, k, 2] + seen[i, k, 4] > 0:
                views += 1
                cost = angles[k] + 2 * blurs[k]
                if cost < nearest_cost:
                    nearest, nearest_cost = k, cost
                cost = max(cost - reference_angle, 0.0) + 2.0 * (1 - 1 / (1 + serials[k] - hosts[i]))
                if cost < oldest_cost:
                    oldest, oldest_cost = k, cost
        if nearest < 0 or not (0 <= u < MAX_SIDE and 0 <= v < MAX_SIDE):
            continue
        references[i, 0], references[i, 1] = oldest, nearest if nearest != oldest else -1
        reliability[i] += 0.01 * (1 - reliability[i])  # so that one that has failed gets another try
        merits[i] = reliability[i] + 0.04 * min(views, 6) - 0.01 * angles[nearest] - 0.002 * hosts[i]
        merits[i] -= 0.0 if kinds[i] == TEXTURE else abs(facing)
        place = int(v / cell) * cells + int(u / cell)
        holder = holders[kinds[i] - 1, place]
        if holder < 0 or merits[i] > merits[holder]:
            holders[kinds[i] - 1, place] = i
    chosen, total, textured = np.empty(2 * cells * cells, np.int64), 0, 0
    for kind in range(2):
        textured = first = total
        for i in holders[kind]:
            if i >= 0:  # an insertion sort by merit
                at = total
                while at > first and merits[chosen[at - 1]] < merits[i]:
                    chosen[at], at = chosen[at - 1], at - 1
                chosen[at], total = i, min(total + 1, first + _MOST_CHOSEN[kind])
    taken = np.empty((textured, 2), np.int64)
    for n in range(textured):
        taken[n, 0], taken[n, 1] = references[chosen[n], 0], references[chosen[n], 1]
    return chosen[:total], taken, textured
