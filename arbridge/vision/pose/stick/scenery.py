"""Tell a stick from the lines of a room: those were there already while the stick was somewhere else."""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.lens import resized
from arbridge.state import Lens
from arbridge.vision.pose.stick.model import SHARP, StickModel
from arbridge.vision.pose.stick.placement import StickPlacement
from arbridge.vision.pose.stick.ridge import find_near

_INTERVAL = 20
"""Frames between two snapshots."""
_MAX_SIDE = 1280
_REACH = (0.08, 0.03, 0.05)
_ALIKE = 0.65
"""The share of a score that a snapshot must reach to explain it."""


class Scenery:
    """Keeps the two latest snapshots of frames in which a stick's place was known. They are never stored."""

    def __init__(self, model: StickModel) -> None:
        self._model = model
        self._snapshots: list[tuple[np.ndarray, Lens, StickPlacement]] = []
        self._count = 0

    def watch(self, frame: np.ndarray, lens: Lens, at: StickPlacement) -> None:
        """Pass a frame that surely shows the stick `at`."""
        if self._count % _INTERVAL == 0:
            shrink = min(_MAX_SIDE / max(lens.width, lens.height), 1)
            size = max(round(lens.width * shrink), 1), max(round(lens.height * shrink), 1)
            self._snapshots = [*self._snapshots[-1:], (cv2.resize(frame, size), resized(lens, *size), at)]
        self._count += 1

    def explains(self, colours: np.ndarray, at: StickPlacement, score: float) -> bool:
        """Whether what has `score` now was there in a snapshot, and was not the stick."""
        for frame, lens, stick in self._snapshots:
            aside = abs(float(stick.axes[1] @ at.axes[2])) / stick.span
            apart = abs(float(stick.axes[0] @ at.axes[2])) / stick.span
            if aside > 0.1 + self._model.widest or apart > 1 or abs(stick.axes[0] @ at.axes[0]) < math.cos(0.35):
                return find_near(frame, lens, self._model, colours, at, SHARP, _REACH)[1] > _ALIKE * score
        return False
