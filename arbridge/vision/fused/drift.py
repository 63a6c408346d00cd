"""Gentle corrections to a pose that is found afresh from the last one, frame after frame."""

from __future__ import annotations

import math

import numpy as np

from arbridge.vision.boxes import covering_rect
from arbridge.vision.fused.likeness import Likeness
from arbridge.vision.fused.matte import Matte, spread_of
from arbridge.vision.fused.pose import Pose
from arbridge.vision.fused.unit import unit

_CLEAR = 0.3
_QUITE_CLEAR = 0.43
"""A mask starts to count at the first separation, and counts fully at that much more."""
_MASK_PULL = 0.12
_MASK_GROW = 0.074
_MASK_SHRINK = 0.049
"""A mask that is too small may only be partly hidden."""
_TEMPLATE_KNOWS = 0.8
"""How much less the mask counts while the object looks as it was taught."""
_SPILL = 0.12
_SPILL_GROW = 2.0
_SPILL_SLACK = 0.1
"""Past a share `_SPILL` of its margin in its own colours, a pose grows, up to `_SPILL_SLACK` over its taught size."""
_IN_SIGHT = 0.9
_HALF_OUT = 0.35
"""Resizing slows once less than the first share of the box is in the frame, and stops at that much less."""

# Pulls, each frame, towards the taught size, aspect and angle: they act where the picture says nothing.
_SIZE_PULL = 0.0034
_ASPECT_PULL = 0.0018
_ANGLE_PULL = 0.01
_SMALLEST, _MOST_SQUASHED = 8, 5


def towards_mask(pose: Pose, mask: np.ndarray, taught: np.ndarray, separation: float, as_taught: float) -> Pose:
    """A step towards the pose at which `mask` would have the centre and spread of the `taught` one."""
    (x, y, across, down), rest = spread_of(mask), spread_of(taught)
    if min(across, down) < 0.05:
        return pose
    trust = unit((separation - _CLEAR) / _QUITE_CLEAR) * (1 - _TEMPLATE_KNOWS * as_taught**2)
    wider, higher = (
        min(max(ratio, 0.6), 1.5) ** (trust * (_MASK_GROW if ratio > 1 else _MASK_SHRINK))
        for ratio in (across / rest[2], down / rest[3])
    )
    return pose.shifted(trust * _MASK_PULL * (x - rest[0]), trust * _MASK_PULL * (y - rest[1])).stretched(wider, higher)


def over_spill(pose: Pose, taught: Likeness, matte: Matte, as_taught: float) -> Pose:
    """A pose that has shrunk, and has the object's own colours all round it, is on a part of the object: it grows."""
    shrunk = unit(math.log(taught.pose.size / pose.size) + _SPILL_SLACK)
    if not shrunk:
        return pose
    grow = 1 + _SPILL_GROW * shrunk * max(matte.spill(taught.table) - _SPILL, 0) * (1 - as_taught**4)
    return pose.stretched(grow, grow)


def within_sight(pose: Pose, before: Pose, frame_size: tuple[int, int]) -> Pose:
    """`pose`, resized from `before` only as far as the frame shows enough of it to tell."""
    box = pose.box()
    _, _, width, height = covering_rect(box, frame_size)
    blind = unit((_IN_SIGHT - width * height / (box[2] * box[3])) / _HALF_OUT)
    return pose.stretched((before.width / pose.width) ** blind, (before.height / pose.height) ** blind)


def towards_taught(pose: Pose, taught: Pose, largest: float) -> Pose:
    """A step towards the `taught` pose's shape, within sane bounds."""
    size = min(max(pose.size * (taught.size / pose.size) ** _SIZE_PULL, _SMALLEST), largest)
    squash = pose.width / pose.height * taught.height / taught.width
    wider = (min(max(squash ** (1 - _ASPECT_PULL), 1 / _MOST_SQUASHED), _MOST_SQUASHED) / squash) ** 0.5
    return pose.stretched(size / pose.size * wider, size / pose.size / wider, -_ANGLE_PULL * math.sin(pose.angle))
