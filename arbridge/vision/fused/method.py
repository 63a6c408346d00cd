"""The fused method."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import itertools
import cv2
import numpy as np

from arbridge.state import Box, Presence
from arbridge.vision.fused.follower import FusedFollower
from arbridge.vision.fused.scene import Scene
from arbridge.vision.fused.palette import colour_bins
from arbridge.vision.method import Method
from arbridge.vision.view import View


class FusedMethod(Method[FusedFollower]):
    _turn = 0

    def study(self, frame: np.ndarray, box: Box, mask: np.ndarray) -> FusedFollower:
        return FusedFollower(frame, box, mask)

    def recall(self, views: Sequence[View]) -> FusedFollower:
        view = views[0]
        side = max(round(max(view.box[2:]) / view.share), *view.mask.shape)
        frame = cv2.blur(view.room[np.random.default_rng(0).integers(0, len(view.room), (side, side))], (5, 5))
        mask = np.zeros((side, side), np.uint8)
        h, w = view.mask.shape
        x, y = (side - w) // 2, (side - h) // 2
        mask[y : y + h, x : x + w] = view.mask
        frame[mask > 0] = view.picture[view.mask > 0]
        follower = FusedFollower(frame, (view.box[0] + x, view.box[1] + y, *view.box[2:]), mask)
        follower.missing = 100
        follower.report(Presence.LOST, 0.0)
        return follower

    def _untangle(self, a, b):
        from arbridge.vision.fused.palette import _blend
        now = np.zeros((2, len(a.palette.taught)), np.float32)
        for h, f in zip(now, (a, b)):
            _blend(h, colour_bins(f.segmenter.patch, a.eye.gain), f.segmenter.matte, 1.0)
        m = np.sqrt(now) @ np.sqrt([a.palette.taught, b.palette.taught]).T
        if m[0, 1] > m[0, 0] + 0.03 and m[1, 0] > m[1, 1] + 0.03:
            a.pose, b.pose, a.velocity, b.velocity, a.seen, b.seen = b.pose, a.pose, b.velocity, a.velocity, b.seen, a.seen
            a.restore(a.first)
            b.restore(b.first)

    def step(self, frame: np.ndarray, followers: Mapping[str, FusedFollower], *, learn: bool) -> None:
        self._turn += 1
        lost = [f for f in followers.values() if f.seen.state is Presence.LOST]
        active = sorted((f for f in followers.values() if f.seen.state is not Presence.LOST), key=lambda f: (f.missing, -f.quality))
        steady = [f for f in followers.values() if f.seen.state is not Presence.LOST]
        spare = steady[self._turn % len(steady)] if steady else None
        active += [lost[self._turn % len(lost)]] if lost else []
        scene = Scene(frame)
        for at, follower in enumerate(active):
            before, after = ([f.seen for f in part if f.seen.state is Presence.TRACKED] for part in (active[:at], active[at + 1 :]))
            follower.update(scene, learn, follower is spare, before, after)
        held = [f for f in followers.values() if f.seen.state is Presence.TRACKED]
        pairs = list(itertools.combinations(held, 2))
        if pairs:
            self._untangle(*pairs[self._turn % len(pairs)])
