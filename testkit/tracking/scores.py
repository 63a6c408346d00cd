"""Scores on annotated clips. A tracker starts once, from the first true box; while lost, its last box is scored."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from arbridge.vision.boxes import overlap
from testkit.overlap import iou
from testkit.tracking import clips, conditions, contenders
from testkit.tracking.contenders import Changes


def success(overlaps: np.ndarray) -> float:
    """OTB's success AUC: the share of frames above each of 21 overlap thresholds, averaged."""
    return float((overlaps[:, None] > np.linspace(0, 1, 21)).mean())


def follow(
    name: str, frames: Sequence[np.ndarray], truth: np.ndarray, data: Path, changes: Changes = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each frame after the first, the state and the overlap with `truth`: NaN where there is no true box."""
    box = tuple(truth[0])
    tracker = contenders.start(name, frames[0], box, data, changes)
    states, overlaps = [], []
    for frame, true in zip(frames[1:], truth[1:], strict=False):
        state, found = tracker.step(frame)
        box = box if state == "lost" else found
        states.append(str(state))
        overlaps.append(overlap(box, true) if true[2] > 0 else np.nan)
    return np.array(states), np.array(overlaps)


def box_scores(
    clip: Path,
    names: Sequence[str],
    wanted: Sequence[str] = conditions.CONDITIONS,
    salt: str = "",
    most: int = clips.MAX_FRAMES,
    variants: Mapping[str, Changes] | None = None,
) -> dict[str, dict[str, float]]:
    """For each tracker: success under each condition, and how honest its states were. `salt` draws other lights.

    A name in `variants` stands for arbridge with those changes to its parameters.
    """
    plain = clips.frames(clip, most), clips.boxes(clip, most)
    scores: dict[str, dict[str, float]] = {name: {} for name in names}
    for condition in wanted:
        frames, truth = conditions.apply(condition, *plain, zlib.crc32(f"{salt}{clip.name}".encode()))
        there, absent = truth[1:, 2] > 0, np.isnan(truth[1:, 2])
        for name, row in scores.items():
            tracker, changes = ("arbridge", variants[name]) if variants and name in variants else (name, None)
            states, overlaps = follow(tracker, frames, truth, clip.parents[1], changes)
            row[condition] = success(overlaps[there])
            if condition == "away":
                row["gone-seen"] = float((states[absent] != "tracked").mean())
            if condition == "plain":
                row["phantom"] = float(((states == "tracked") & (overlaps < 0.1))[there].mean())
                row["false-loss"] = float(((states == "lost") & (overlaps > 0.5))[there].mean())
    return scores


def mask_score(clip: Path, name: str) -> float:
    """DAVIS's J: the mean overlap of the masks, starting from the first true mask's box."""
    frames, truth = clips.frames(clip), clips.masks(clip)
    tracker = contenders.start(name, frames[0], cv2.boundingRect(truth[0]), clip.parents[1])
    overlaps = []
    for frame, true in zip(frames[1:], truth[1:], strict=False):
        tracker.step(frame)
        overlaps.append(iou(tracker.mask(frame), true))
    return float(np.mean(overlaps))
