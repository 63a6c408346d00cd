"""What all objects share of one frame: small copies of it, and the pixels that each has claimed."""

from __future__ import annotations

import math
from functools import cached_property

import cv2
import numpy as np

_SMALL_AREA = 14400
COARSE = 32, 24


class Scene:
    """One frame. Its copies have the same number of pixels whatever its size, so they cost the same at 4K."""

    def __init__(self, frame: np.ndarray) -> None:
        self.frame = frame
        self.size = frame.shape[1], frame.shape[0]
        shrink = math.sqrt(_SMALL_AREA / (self.size[0] * self.size[1]))
        width, height = (max(round(side * shrink), 4) for side in self.size)
        self.fine = cv2.resize(frame, (2 * width, 2 * height), interpolation=cv2.INTER_NEAREST_EXACT)
        self.small = cv2.resize(self.fine, (width, height), interpolation=cv2.INTER_AREA)
        self.small_scale = width / self.size[0], height / self.size[1]

    @cached_property
    def coarse(self) -> np.ndarray:
        samples = cv2.resize(self.small, (2 * COARSE[0], 2 * COARSE[1]), interpolation=cv2.INTER_LINEAR)
        return cv2.resize(samples, COARSE, interpolation=cv2.INTER_AREA).astype(np.float32)

    def claims(self, before, after, own):
        claimed = np.zeros(self.small.shape[:2], np.float32)
        for group in (after, before):
            for seen in group:
                left, top, right, bottom = self.small_rect(seen.mask_rect)
                part = claimed[top:bottom, left:right]
                if part.size and seen.matte.size:
                    part[cv2.resize(seen.matte, part.shape[::-1]) > 64] = 4
            if own is not None and group is after:
                left, top, right, bottom = self.small_rect(own)
                claimed[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)] = 0
        return claimed

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x <= self.size[0] and 0 <= y <= self.size[1]

    def small_rect(self, box):
        sx, sy = self.small_scale
        return int(box[0] * sx), int(box[1] * sy), int((box[0] + box[2]) * sx) + 1, int((box[1] + box[3]) * sy) + 1
