"""The object's mask, from its colours and its remembered shape."""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.vision.boxes import covering_rect, grown, overlap
from arbridge.vision.colour.blobs import biggest_blob
from arbridge.vision.fused.eye import Eye
from arbridge.vision.fused.knobs import k
from arbridge.vision.fused.palette import colour_bins, look_up
from arbridge.vision.fused.pose import Pose
from arbridge.vision.jit import kernel

SIDE, SPAN = 72, 48
_U = (np.arange(SIDE) + 0.5 - SIDE / 2) / SPAN * 2
RADIUS = ((abs(_U) ** 3 + abs(_U[:, None]) ** 3) ** (1 / 3)).astype(np.float32)
OVAL = 1 / (1 + (RADIUS / 0.85) ** 8)
OUTSIDE = (RADIUS > 1.2).astype(np.float32) / (RADIUS > 1.2).sum().astype(np.float32)


def cut(picture, pose):
    return pose.cut(picture, (SPAN, SPAN), (SIDE, SIDE))


def moments(matte):
    m = cv2.moments(matte)
    area = m["m00"] + 1e-6
    return np.array([m["m10"] / area, m["m01"] / area, math.sqrt(m["mu20"] / area + 1), math.sqrt(m["mu02"] / area + 1)])


@kernel
def _posterior(chance, prior, still, patch, gain, doubt, of_colour, of_still, reach, edge):
    f = np.float32
    count = SIDE * SIDE
    p, before, room, pixels = chance.reshape(-1), prior.reshape(-1), still.reshape(-1), patch.reshape(-1)
    odds = np.empty(count, np.float32)
    for i in range(count):
        lean = (f(2) * p[i] - f(1)) / (f(1) + f(2) * doubt)
        odds[i] = of_colour * f(2) * lean * (f(1) + lean * lean) + before[i] - of_still * room[i]
    links = np.zeros((2, count), np.float32)
    blue, green, red = gain[0] / edge, gain[1] / edge, gain[2] / edge
    for axis, stride in enumerate((SIDE, 1)):
        later, link = pixels[3 * stride :], links[axis]
        for i in range(count - stride):
            b, g, r = blue * (f(later[3 * i]) - f(pixels[3 * i])), green * (f(later[3 * i + 1]) - f(pixels[3 * i + 1])), red * (f(later[3 * i + 2]) - f(pixels[3 * i + 2]))
            link[i] = reach / (f(1) + b * b + g * g + r * r)
    field = odds.reshape(SIDE, SIDE)
    for link in (links[0].reshape(SIDE, SIDE), links[1].reshape(SIDE, SIDE).T.copy()):
        for y in range(1, SIDE):
            for x in range(SIDE):
                field[y, x] += link[y - 1, x] * (field[y - 1, x] - field[y, x])
        for y in range(SIDE - 2, -1, -1):
            for x in range(SIDE):
                field[y, x] += link[y, x] * (field[y + 1, x] - field[y, x])
        field = field.T.copy()
    for y in range(SIDE):
        for x in range(SIDE):
            field[y, x] = min(max(f(0.5) + f(0.25) * field[y, x], f(0)), f(1))
    return field


class Segmenter:
    def __init__(self, mask: np.ndarray, pose: Pose) -> None:
        self.shape = self.matte = cut(mask, pose).astype(np.float32) / 255
        self.first = self.shape
        self.rest = moments(self.shape + k("restov", 0.058) * OVAL)
        self.pose = pose
        self.separation = 0.0

    def segment(self, eye: Eye, table: np.ndarray, pose: Pose, others, rigid) -> None:
        self.pose = pose
        self.patch = cut(eye.scene.frame, pose)
        self.bins = colour_bins(self.patch, eye.gain)
        p = look_up(table, self.bins)
        sx, sy = eye.scene.small_scale
        to_small = pose.frame_from_patch((SPAN, SPAN), (SIDE, SIDE))
        to_small[:, 2] += 0.5
        to_small *= [[sx], [sy]]
        to_small[:, 2] -= 0.5
        still = cv2.warpAffine(eye.still, to_small, (SIDE, SIDE), None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_CONSTANT, 1)
        f = np.float32
        rigid = min(max(rigid / 0.8, 0), 1) ** k("mrp", 4.1)
        prior = cv2.blur(self.shape, (5, 5)) * f(k("ws", 2.0)) + self.first * f(k("wf", 2.7) * rigid + k("wf0", 0.28)) + OVAL * f(k("wo", 1.1))
        prior -= f(k("wb", 0.47) * (k("ws", 2.0) + k("wf", 2.7) * rigid + k("wf0", 0.28) + k("wo", 1.1)))
        post = _posterior(p, prior, still, self.patch, eye.gain, f(k("pc", 0.089)), f(k("wcol", 1.6)), f(k("wst", 1.9)), f(k("smo", 0.8)), f(k("edge", 15.0)))
        post = cv2.blur(post, (3, 3))
        for other in others:
            if other.matte.size and overlap(other.mask_rect, grown(pose.box, 2)):
                x, y, w, h = other.mask_rect
                m = pose.frame_from_patch((SPAN, SPAN), (SIDE, SIDE))
                m[:, 2] += 0.5 - x, 0.5 - y
                m *= [[other.matte.shape[1] / w], [other.matte.shape[0] / h]]
                m[:, 2] -= 0.5
                theirs = cv2.warpAffine(other.matte, m, (SIDE, SIDE), None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
                post[cv2.dilate(theirs, None) > 100] = 0
        blob = biggest_blob(post, seed=0.6, grow=0.4)
        self.matte = post * (cv2.dilate(blob, None) > 0)
        inside = float(np.vdot(p, self.shape) / (self.shape.sum() + 1e-6))
        self.separation += 0.2 * (inside - float(np.vdot(p, OUTSIDE)) - self.separation)

    def pull(self, pose, size, place):
        trust = min(max((self.separation - k("sep0", 0.33)) / k("sep1", 0.32), 0), 1) ** k("sepp", 0.91)
        if trust > 0 and self.matte.sum() > 50:
            m = moments(self.matte)
            dx, dy = (m[:2] - self.rest[:2]) / SPAN * trust * place
            sx, sy = np.clip(m[2:] / self.rest[2:], 0.6, 1.5) ** (trust * size)
            pose = pose.shifted(float(dx), float(dy)).stretched(float(sx), float(sy))
        return pose

    def learn(self, rate):
        self.shape = self.shape + np.float32(rate) * (self.matte - self.shape)

    def upright(self, frame_size):
        to_frame = self.pose.frame_from_patch((SPAN, SPAN), (SIDE, SIDE))
        solid = (self.matte * 255).astype(np.uint8)
        x, y, w, h = cv2.boundingRect(solid)
        corners = np.array([[x - 1, y - 1, 1], [x + w, y - 1, 1], [x - 1, y + h, 1], [x + w, y + h, 1]]) @ to_frame.T + 0.5
        low, high = corners.min(0), corners.max(0)
        rect = covering_rect((*low, *(high - low)), frame_size)
        if not (w and rect[2] and rect[3]):
            return solid[:0, :0], (0, 0, 0, 0)
        shrink = min(1, 80 / max(rect[2:]))
        size = max(round(rect[2] * shrink), 1), max(round(rect[3] * shrink), 1)
        sx, sy = size[0] / rect[2], size[1] / rect[3]
        to_matte = to_frame * [[sx], [sy]]
        to_matte[:, 2] += (0.5 - rect[0]) * sx - 0.5, (0.5 - rect[1]) * sy - 0.5
        return cv2.warpAffine(solid, to_matte, size), rect
