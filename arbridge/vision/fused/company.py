"""The pixels of one frame that the tracked objects have claimed."""

from __future__ import annotations

from collections.abc import Iterable

import cv2
import numpy as np

from arbridge.state import Box, Presence
from arbridge.vision.boxes import overlap
from arbridge.vision.fused.scene import Scene
from arbridge.vision.observation import Observation

_CLAIMED = np.float32(4)
"""On the scale on which the room is 1: enough to blank a cell."""


class Company:
    """Objects take their turns. Those before are where they are now; those after, where they were in the last frame.

    Attributes
    ----------
    settled
        The tracked objects that have had their turn.
    """

    def __init__(self, scene: Scene, last: Iterable[Observation]) -> None:
        self._scene = scene
        self.settled: list[Observation] = []
        self._waiting = [seen for seen in last if seen.state is Presence.TRACKED]
        self._then, self._now = np.zeros((2, *scene.small.shape[:2]), np.uint8)
        self._stamps = {id(seen): self._stamp(seen, self._then) for seen in self._waiting[1:]}

    def __len__(self) -> int:
        return len(self.settled) + len(self._waiting)

    def call(self, last: Observation) -> None:
        """It is the turn of the object that was `last` seen so."""
        self._waiting = [seen for seen in self._waiting if seen is not last]
        if stamp := self._stamps.pop(id(last), None):
            part, solid = stamp
            part -= solid

    def settle(self, seen: Observation) -> None:
        if seen.state is Presence.TRACKED:
            self.settled.append(seen)
            self._stamp(seen, self._now)

    def touches(self, box: Box) -> bool:
        return any(overlap(other.box, box) for other in (*self.settled, *self._waiting))

    def taken(self, room: np.ndarray, own: Box | None) -> np.ndarray:
        """`room`, with the others' pixels added. Those still waiting may have moved on, so they yield the `own` box."""
        claims = self._then.copy()
        if own:
            self._scene.part_of(claims, own)[:] = 0
        return np.maximum(room, (claims | self._now).astype(np.float32) * _CLAIMED)

    def _stamp(self, seen: Observation, claims: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        part = self._scene.part_of(claims, seen.mask_rect)
        if not (part.size and seen.matte.size):
            return None
        solid = (cv2.resize(seen.matte, part.shape[::-1]) > 64).view(np.uint8)
        part += solid
        return part, solid
