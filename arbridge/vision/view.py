"""What is kept of an object so that any method, in any release, can learn it again."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from arbridge.state import Box
from arbridge.vision.boxes import covering_rect, union

VIEW_SIDE = 256
ROOM_SAMPLES = 4096


@dataclass(frozen=True)
class View:
    """One sight of an object, cut out of its frame. It shows nothing of the room or the player.

    Attributes
    ----------
    picture
        BGR uint8, black off the object, at most `VIEW_SIDE` on a side.
    mask
        uint8, 255 on the object.
    box
        The taught box, in pixels of `picture`.
    share
        The longer side of the taught box over the longer side of the frame.
    room
        N × 3 BGR uint8 colours drawn from the rest of the frame, sorted so that they form no picture.
    """

    picture: np.ndarray
    mask: np.ndarray
    box: Box
    share: float
    room: np.ndarray

    @classmethod
    def cut(cls, frame: np.ndarray, box: Box, mask: np.ndarray) -> View:
        """Cut the object that the frame-sized `mask` marks out of `frame`."""
        height, width = mask.shape
        x, y, w, h = covering_rect(union(box, tuple(cv2.boundingRect(mask))), (width, height))
        shrink = min(1.0, VIEW_SIDE / max(w, h))
        size = max(round(w * shrink), 1), max(round(h * shrink), 1)
        picture = cv2.resize(frame[y : y + h, x : x + w], size, interpolation=cv2.INTER_AREA)
        cutout = cv2.resize(mask[y : y + h, x : x + w], size, interpolation=cv2.INTER_NEAREST_EXACT)
        picture[cutout == 0] = 0
        rows, columns = np.random.default_rng(0).integers(0, (height, width), (ROOM_SAMPLES, 2)).T
        room = frame[rows, columns][mask[rows, columns] == 0]
        moved = (box[0] - x) * shrink, (box[1] - y) * shrink, box[2] * shrink, box[3] * shrink
        return cls(picture, cutout, moved, max(box[2:]) / max(width, height), room[np.lexsort(room.T)])
