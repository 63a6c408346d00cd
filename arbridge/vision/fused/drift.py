"""Slow corrections to a region that is found afresh from the last one, frame after frame."""

from __future__ import annotations

import math

import numpy as np

from arbridge.vision.boxes import covering_rect
from arbridge.vision.fused.cues.cue import clamp
from arbridge.vision.fused.parameters import DriftParameters
from arbridge.vision.fused.patch import ObjectPatch, Spread, spread_of
from arbridge.vision.fused.region import Region
from arbridge.vision.fused.snapshot import ModelSnapshot


def towards_mask(
    region: Region, mask: np.ndarray, taught: Spread, separation: float, as_taught: float, p: DriftParameters
) -> Region:
    """A step towards the region in which `mask` would have the centre and spread of the `taught` one."""
    trust = clamp((separation - p.clear_from) / p.clear_range) * (1 - p.template_priority * as_taught**2)
    if not (trust and p.follows_mask):
        return region
    x, y, across, down = spread_of(mask)
    if min(across, down) < 0.05:
        return region
    wider, higher = (
        min(max(ratio, 0.6), 1.5) ** (trust * (p.mask_grow if ratio > 1 else p.mask_shrink))
        for ratio in (across / taught[2], down / taught[3])
    )
    pull = trust * p.mask_shift
    return region.shifted(pull * (x - taught[0]), pull * (y - taught[1])).stretched(wider, higher)


def over_spill(
    region: Region, taught: ModelSnapshot, patch: ObjectPatch, as_taught: float, p: DriftParameters
) -> Region:
    """A region that has shrunk, and has the object's own colours all round it, is on a part of the object: it grows."""
    shrunk = clamp(math.log(taught.region.size / region.size) + p.spill_slack)
    if not shrunk or as_taught == 1:
        return region
    grow = 1 + p.spill_gain * shrunk * max(patch.spill(taught.detector.table) - p.spill, 0) * (1 - as_taught**4)
    return region.stretched(grow, grow)


def within_frame(region: Region, before: Region, frame_size: tuple[int, int], p: DriftParameters) -> Region:
    """`region`, resized from `before` only as far as the frame shows enough of it to tell."""
    box = region.box()
    _, _, width, height = covering_rect(box, frame_size)
    unseen = clamp((p.in_frame - width * height / (box[2] * box[3])) / p.in_frame_range)
    if not unseen:
        return region
    return region.stretched((before.width / region.width) ** unseen, (before.height / region.height) ** unseen)


def towards_taught(region: Region, taught: Region, largest: float, p: DriftParameters) -> Region:
    """A step towards the `taught` region's size, aspect and angle, within sane bounds."""
    size = min(max(region.size * (taught.size / region.size) ** p.size_pull, p.smallest), largest)
    squash = region.width / region.height * taught.height / taught.width
    wider = (min(max(squash ** (1 - p.aspect_pull), 1 / p.most_squashed), p.most_squashed) / squash) ** 0.5
    scale = size / region.size
    return region.stretched(scale * wider, scale / wider, -p.angle_pull * math.sin(region.angle))
