"""By how much an object has turned since it was last seen, at any angle, from rings of its colours."""

from __future__ import annotations

import math

import cv2
import numpy as np

from arbridge.vision.fused.eye import Eye
from arbridge.vision.fused.palette import colour_bins, look_up
from arbridge.vision.fused.pose import Pose

_SPOKES, _SIDE, _SPAN = 64, 32, 20
_ANGLES = np.arange(_SPOKES) * math.tau / _SPOKES
_RADII = np.linspace(0.15, 0.7, 6)[:, None]
_RINGS = (np.dstack([_RADII * np.cos(_ANGLES), -_RADII * np.sin(_ANGLES)]) * _SPAN + (_SIDE - 1) / 2).astype(np.float32)


def rings(eye: Eye, table: np.ndarray, pose: Pose) -> np.ndarray:
    """The spectrum of the colours round each of several circles about `pose`, with the background faded out."""
    patch = Pose(pose.x, pose.y, pose.size, pose.size, pose.angle).cut(eye.scene.frame, (_SPAN, _SPAN), (_SIDE, _SIDE))
    colours = cv2.remap(patch, _RINGS, None, cv2.INTER_LINEAR)
    chance = look_up(table, colour_bins(colours, eye.gain))[..., None]
    lit = colours * eye.gain
    signal = np.dstack([(lit - lit.mean((0, 1))) * chance, 100 * chance])
    return np.fft.rfft(signal * np.sqrt(_RADII)[..., None], axis=1)


def turn(then: np.ndarray, now: np.ndarray) -> float:
    """Radians anticlockwise, within half a turn, that best carry the rings `then` on to the rings `now`."""
    match = np.fft.irfft((now * then.conj()).sum((0, 2)), 2 * _SPOKES)
    return math.remainder(int(match.argmax()) * math.tau / len(match), math.tau)
