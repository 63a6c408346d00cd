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


class Segmenter:
    def __init__(self, mask: np.ndarray, pose: Pose) -> None:
        self.shape = self.matte = cut(mask, pose).astype(np.float32) / 255
        self.first = self.shape
        self.rest = moments(self.shape + k("restov", 0.081) * OVAL)
        self.pose = pose
        self.separation = 0.0

    def segment(self, eye: Eye, table: np.ndarray, pose: Pose, others) -> None:
        self.pose = pose
        self.patch = cut(eye.scene.frame, pose)
        self.bins = colour_bins(self.patch, eye.gain)
        p = np.clip(look_up(table, self.bins), k("pc", 0.023), 1 - k("pc", 0.023))
        sx, sy = eye.scene.small_scale
        to_small = pose.frame_from_patch((SPAN, SPAN), (SIDE, SIDE))
        to_small[:, 2] += 0.5
        to_small *= [[sx], [sy]]
        to_small[:, 2] -= 0.5
        p *= 1 - k("stm", 0.83) * cv2.warpAffine(eye.still, to_small, (SIDE, SIDE), None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_CONSTANT, 1)
        prior = cv2.blur(self.shape, (7, 7)) * k("sw", 0.64) + OVAL * (0.9 - k("sw", 0.64)) + k("s0", 0.065)
        post = p * prior / (p * prior + (1 - p) * (1 - prior) * k("sb", 1.2))
        post = cv2.GaussianBlur(post, (5, 5), 1.0)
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
        trust = min(max((self.separation - k("sep0", 0.33)) / k("sep1", 0.45), 0), 1) ** k("sepp", 1.0)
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
