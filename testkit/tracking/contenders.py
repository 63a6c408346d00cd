"""arbridge and OpenCV's trackers behind one interface."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from arbridge import Tracker
from arbridge.state import Box, Presence
from arbridge.vision.fused.parameters import Parameters

Changes = Mapping[str, float] | None
"""New values for some of `fused`'s parameters."""
NAMES = ("arbridge", "arbridge:colour", "arbridge:mcd", "nano", "vit", "csrt")


class Arbridge:
    def __init__(self, method: str, frame: np.ndarray, box: Box, changes: Changes) -> None:
        self._tracker = Tracker(method, parameters=Parameters().changed(changes)) if changes else Tracker(method)
        self._seen = self._tracker.add("it", frame, box=box)

    def step(self, frame: np.ndarray) -> tuple[Presence, Box]:
        self._seen = self._tracker.update(frame)["it"]
        return self._seen.state, self._seen.box

    def mask(self, frame: np.ndarray) -> np.ndarray:
        return self._seen.full_mask()


class Peer:
    def __init__(self, tracker: cv2.Tracker, frame: np.ndarray, box: Box) -> None:
        self._tracker, self._box = tracker, box
        tracker.init(frame, [round(value) for value in box])

    def step(self, frame: np.ndarray) -> tuple[Presence, Box]:
        try:
            found, box = self._tracker.update(frame)
        except cv2.error:
            return Presence.LOST, self._box
        if found:
            self._box = tuple(box)
        return Presence.TRACKED if found else Presence.LOST, self._box

    def mask(self, frame: np.ndarray) -> np.ndarray:
        """What the user of a box tracker would add: one round of GrabCut on a crop of 160 px."""
        mask = np.zeros(frame.shape[:2], np.uint8)
        x, y, w, h = (int(value) for value in self._box)
        left, top = max(x - w // 5 - 2, 0), max(y - h // 5 - 2, 0)
        around = np.s_[top : max(y + h + h // 5 + 2, 0), left : max(x + w + w // 5 + 2, 0)]
        crop = frame[around]
        shrink = min(1, 160 / max(*crop.shape[:2], 1))
        try:
            small = cv2.resize(crop, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
            labels = np.zeros(small.shape[:2], np.uint8)
            rect = [int(value * shrink) for value in (x - left, y - top, w, h)]
            cv2.grabCut(small, labels, rect, None, None, 1, cv2.GC_INIT_WITH_RECT)
        except cv2.error:  # the box is off the frame, or fills the crop
            return mask
        mask[around] = (cv2.resize((labels & 1) * 255, crop.shape[1::-1]) > 127) * np.uint8(255)
        return mask


def start(name: str, frame: np.ndarray, box: Box, data: Path, changes: Changes = None) -> Arbridge | Peer:
    """The tracker called `name`, taught `box`. The neural peers' weights are in `data`; CSRT needs opencv-contrib."""
    if name.startswith("arbridge"):
        return Arbridge(name.partition(":")[2] or "fused", frame, box, changes)
    if name == "csrt":
        return Peer(cv2.TrackerCSRT_create(), frame, box)
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    models = data / "peer-models"
    if name == "vit":
        vit = cv2.TrackerVit_Params()
        vit.net = str(models / "object_tracking_vittrack_2023sep.onnx")
        return Peer(cv2.TrackerVit_create(vit), frame, box)
    nano = cv2.TrackerNano_Params()
    nano.backbone, nano.neckhead = (str(models / f"nanotrack_{part}_sim.onnx") for part in ("backbone", "head"))
    return Peer(cv2.TrackerNano_create(nano), frame, box)
