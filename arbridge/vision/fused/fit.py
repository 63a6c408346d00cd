"""Scale, aspect and angle, by comparing slightly warped patches with remembered ones."""

from __future__ import annotations

import cv2
import numpy as np

from arbridge.vision.fused.eye import Eye
from arbridge.vision.fused.features import CHANNELS, DIRECTIONS, describe
from arbridge.vision.fused.knobs import k
from arbridge.vision.fused.palette import colour_bins, look_up
from arbridge.vision.fused.pose import Pose


class PoseFit:
    def __init__(self, eye: Eye, table: np.ndarray, pose: Pose, focus: np.ndarray) -> None:
        channels = np.full(CHANNELS, k("fitc", 0.95), np.float32)
        channels[:DIRECTIONS] = 1
        channels[-1] = k("fitp", 0.059)
        u, v = (np.linspace(-1, 1, n + 2) * (n + 1) / n for n in (eye.columns, eye.rows))
        inner = 1 / (1 + (np.hypot(u, v[:, None]) / k("fitr", 0.85)) ** 8)
        weights = focus[..., None] ** k("fitf", 0.26) * channels
        weights[..., DIRECTIONS:] *= inner[..., None]
        self._focus = weights.ravel()
        s, a, t = k("ds", 1.1), k("da", 1.07), k("dt", 0.15)
        size = eye.window_size((0, 0))
        self._extent = eye.extent[0] * 1.5, eye.extent[1] * 1.5
        self._size = round(size[0] * 1.8), round(size[1] * 1.8)
        changes = (1, 1), (1 / s, 1 / s), (s, s), (1 / a, a), (a, 1 / a), (1, 1, -t), (1, 1, t)
        patch_from_frame = cv2.invertAffineTransform(pose.frame_from_patch(self._extent, self._size))
        pixels = np.dstack(np.meshgrid(np.arange(size[0]), np.arange(size[1]))).astype(np.float32)
        in_frame = np.vstack([cv2.transform(pixels, pose.stretched(*c).frame_from_patch(eye.extent, size)) for c in changes])
        self._maps = cv2.transform(in_frame, patch_from_frame)
        self.recent = self.first = self._variants(eye, table, pose)
        self.latest = self.first

    def _variants(self, eye: Eye, table: np.ndarray, pose: Pose) -> np.ndarray:
        around = pose.cut(eye.scene.frame, self._extent, self._size)
        patch = cv2.remap(around, self._maps, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        cells = describe(patch, eye.gain, look_up(table, colour_bins(patch, eye.gain)), 7)
        flat = cells.reshape(7, -1) * self._focus
        flat /= np.sqrt(np.einsum("ij,ij->i", flat, flat))[:, None] + 1e-6
        return flat

    def refine(self, eye: Eye, table: np.ndarray, pose: Pose) -> Pose:
        flat = self.latest = self._variants(eye, table, pose)
        recent, first = flat @ self.recent.T / (np.linalg.norm(self.recent[0]) + 1e-6), flat @ self.first.T
        s = (recent + k("anchor", 0.67) * max(first[0, 0], 0) ** k("anchorp", 2) * first).tolist()

        def step(i, ridge):
            less, more = (s[i][0] + s[0][i + 1]) / 2, (s[i + 1][0] + s[0][i]) / 2
            return min(max((more - less) / (2 * max(2 * s[0][0] - less - more, 0) + ridge), -1), 1)

        ds = k("ds", 1.1) ** (k("gs", 1.1) * step(1, k("rs", 0.044)))
        da = k("da", 1.07) ** (k("ga", 0.24) * step(3, k("ra", 0.019)))
        dt = k("dt", 0.15) * k("gt", 0.9) * step(5, k("rt", 0.05))
        dt *= min(max(recent[0, 0] / k("rigid", 0.87), 0), 1) ** k("rigidt", 0.84)
        self.likeness, self.first_likeness = float(recent[0, 0]), float(first[0, 0])
        return pose.stretched(ds * da, ds / da, float(dt))

    def learn(self, rate) -> None:
        self.recent = self.recent + np.float32(rate) * (self.latest - self.recent)
