"""From a stored view, which shows the object alone, to a picture that a model can learn from."""

from __future__ import annotations

import cv2
import numpy as np

from arbridge.vision.fused.light import STANDARD
from arbridge.vision.fused.model import Example
from arbridge.vision.fused.pose import Pose
from arbridge.vision.fused.scene import Scene
from arbridge.vision.view import View

_SIDE = 384
_OBJECT_SIDE = 96
_BLOTCHES = 24
_CLEARING = slice(6, 18)
"""The blotches next to the object are plain, so that its template holds nothing but itself."""


def stage(view: View, seed: int) -> Example:
    """The object before blotches of its room's colours."""
    room = view.room if len(view.room) else view.picture.reshape(-1, 3)
    blotches = room[np.random.default_rng(seed).integers(0, len(room), (_BLOTCHES, _BLOTCHES))]
    blotches[_CLEARING, _CLEARING] = room.mean(axis=0)
    background = cv2.resize(blotches, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC)
    taught = Pose.of(view.box)
    zoom = _OBJECT_SIDE / max(taught.width, taught.height)
    width, height = max(taught.width * zoom, 4.0), max(taught.height * zoom, 4.0)
    bordered = (cv2.copyMakeBorder(part, 1, 1, 1, 1, cv2.BORDER_CONSTANT) for part in (view.picture, view.mask))
    picture, mask = (
        taught.at(taught.x + 1, taught.y + 1).cut(part, (width, height), (_SIDE, _SIDE)) for part in bordered
    )
    # The cut-out is black off the object, so its soft edge is already weighed by the mask.
    frame = cv2.add(picture, (background * (1 - mask[..., None] / np.float32(255))).astype(np.uint8))
    gain = (STANDARD / (room.mean(axis=0) + 2)).astype(np.float32)
    return Example(Scene(frame), gain, Pose(_SIDE / 2, _SIDE / 2, width, height), mask, room[None].copy())
