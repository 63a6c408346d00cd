"""A rigid object's stored keyframes: the surface that they agree on, and their pictures with nothing else in them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from arbridge.vision.pose import geometry
from arbridge.vision.pose.rigid import RigidTracker
from arbridge.vision.pose.rigid.fit import FLIP
from arbridge.vision.pose.rigid.map import TEXTURE
from arbridge.vision.pose.scan.fusion import Photo, fused, through_landmarks
from arbridge.vision.pose.scan.quality import agreement
from arbridge.vision.view import View, filled_from

_LEAST_SIGHTS = 4
"""Of a landmark whose depth counts."""
_OUTLYING = 0.15
"""A keyframe that agrees with the others this much less than is usual among them is left out."""


class Keyframes:
    """From the arrays of `RigidTracker.state`, and the `view` in which the object was taught."""

    def __init__(self, state: Mapping[str, np.ndarray], view: View) -> None:
        self._tracker, self._view = RigidTracker.restore(state), view
        self.map = known = self._tracker.map
        self._photos = [Photo(known.cameras[k], each.colour, each.mask) for k, each in enumerate(known.keyframes)]
        shares = agreement(known)
        mutual = np.minimum(shares, shares.T).mean(axis=1)
        self._sound = np.flatnonzero(mutual >= np.median(mutual) - _OUTLYING).tolist()

    @cached_property
    def surface(self) -> tuple[np.ndarray, np.ndarray]:
        """Vertices in sizes, and faces."""
        bounds = geometry.of_rigid(1.0, self._tracker.points(), self._tracker.views(), geometry.FORWARD)
        vertices, faces = fused(bounds, [self._photos[k] for k in self._sound])
        sure = (self.map.kinds == TEXTURE) & (self.map.observed.sum(axis=1) >= _LEAST_SIGHTS)
        return through_landmarks(vertices, faces, self.map.points[sure] * FLIP, self.map.normals[sure] * FLIP), faces

    def sound_photos(self) -> list[Photo]:
        """Those that agree with the rest, `isolated`."""
        return [photo for k in self._sound if (photo := self.isolated(k)).mask.any()]

    def isolated(self, k: int) -> Photo:
        """Keyframe `k`, painted over wherever `surface` is not, and then as `View.isolated` paints a view."""
        (camera, picture, mask), (vertices, faces) = self._photos[k], self.surface
        covered = np.zeros_like(mask)
        corners = np.rint(self._photos[k].pixels(vertices).clip(-1e4, 1e4)).astype(np.int32)
        cv2.polylines(covered, list(corners[faces]), True, (255,))
        kept = (mask > 0) & (cv2.morphologyEx(covered, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)) > 0)
        if (k and k not in self._sound) or not kept.any():
            plain = np.array(cv2.mean(self._view.isolated().picture, self._view.mask)[:3], np.uint8)
            return Photo(camera, plain * (mask[..., None] > 0), mask)
        alone = replace(self._view, picture=picture, mask=kept * np.uint8(255), light=None).isolated()
        return Photo(camera, filled_from(alone.picture, kept) * (mask[..., None] > 0), mask)
