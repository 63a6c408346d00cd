"""Put annotated footage through what happens in a living room, keeping its true boxes valid.

plain   the footage as it is
lamps   abrupt switches between white, blue, yellow and red lamps; towards one side, half the light is the last lamp's
dim     a fade to one tenth of the light and back
spot    a coloured pool of light wandering over a room at one fifth of the light
fast    every third frame
away    the object vanishes for 15 frames, again and again, and is back somewhere else
"""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

CONDITIONS = ("plain", "lamps", "dim", "spot", "fast", "away")

_LAMP_RGB = np.array([(190, 250, 240), (40, 200, 240), (170, 230, 70), (200, 60, 80)], np.float32)
LAMPS = (_LAMP_RGB / _LAMP_RGB[0])[:, ::-1] ** 2.2
"""The colour-distance paper's four lamps, as BGR factors on linear light."""

_TO_LINEAR = ((np.arange(256) / 255.0) ** 2.2).astype(np.float32)
_SETTLE = 15
"""Frames that keep their own light."""
_ABSENCE = 15

Frames = list[np.ndarray]


def apply(condition: str, frames: Frames, boxes: np.ndarray, seed: int) -> tuple[Frames, np.ndarray]:
    """BGR frames and x, y, w, h boxes: NaN where the object is absent, zero where it is half out of view."""
    rng = np.random.default_rng(seed)
    if condition not in CONDITIONS:
        raise ValueError(f"condition must be one of {CONDITIONS}, not {condition!r}")
    if condition == "plain":
        return frames, boxes
    if condition == "fast":
        return frames[::3], boxes[::3]
    if condition == "away":
        return _away(frames, boxes, rng)
    return list(_relight(frames, condition, rng)), boxes


def _relight(frames: Frames, kind: str, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Light multiplies linear radiance per channel; the sensor adds noise, clips and quantises."""
    h, w = frames[0].shape[:2]
    lamp, switch_at, gain = 0, _SETTLE, LAMPS[0]
    period, phase = rng.uniform(90, 160), rng.uniform(0, 2 * np.pi, 2)
    tint = np.sqrt(LAMPS[rng.integers(1, 4)])
    noise = rng.normal(0, 2, (h + 32, w + 32, 3)).astype(np.float32)
    for n, frame in enumerate(frames):
        turn = 2 * np.pi * max(n - _SETTLE, 0) / period
        if kind == "lamps" and n == switch_at:
            before, lamp, switch_at = lamp, (lamp + rng.integers(1, 4)) % 4, n + rng.integers(20, 61)
            spill = np.linspace(*rng.permutation([0, 0.5]), w, dtype=np.float32)[:, None]
            gain = (1 - spill) * LAMPS[lamp] + spill * LAMPS[before]
        elif kind == "dim":
            gain = np.float32(0.1 ** (0.5 - 0.5 * np.cos(turn)))
        elif kind == "spot":
            cx, cy = 0.5 + 0.4 * np.sin(turn * np.array([1, 0.6]) + phase)
            along = [np.exp(-(((np.arange(k) / k - c) / 0.3) ** 2)) for k, c in ((h, cy), (w, cx))]
            pool = np.outer(*along).astype(np.float32)[..., None]
            fade = np.float32(np.clip((n - _SETTLE) / 10, 0, 1))
            gain = (1 - fade) + fade * (0.2 + 1.3 * pool * tint)
        dy, dx = rng.integers(0, 32, 2)
        linear = (cv2.LUT(frame, _TO_LINEAR) * gain).astype(np.float32)
        lit = cv2.pow(linear, 1 / 2.2) * 255 + noise[dy : dy + h, dx : dx + w]
        yield np.clip(lit + 0.5, 0, 255).astype(np.uint8)


def _away(frames: Frames, boxes: np.ndarray, rng: np.random.Generator) -> tuple[Frames, np.ndarray]:
    """Paint the object out, then resume with the picture slid by a quarter of its width."""
    h, w = frames[0].shape[:2]
    out, truth = [], []
    leave_at, slide = int(rng.integers(25, 50)), 0
    for n, (frame, box) in enumerate(zip(frames, boxes, strict=False)):
        if n == leave_at + _ABSENCE:
            leave_at = n + int(rng.integers(40, 80))
            slide = 0 if slide else (w // 4 if box[0] + box[2] / 2 < w / 2 else -(w // 4))
        if n >= leave_at and np.isfinite(box).all():
            frame, box = _paint_out(frame, box), np.full(4, np.nan)
        if slide:
            shift = np.array([[1, 0, slide], [0, 1, 0]], np.float32)
            frame = cv2.warpAffine(frame, shift, (w, h), flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
            box = np.add(box, (slide, 0, 0, 0))
            if box[0] >= w or box[0] + box[2] <= 0:
                box = np.full(4, np.nan)
            elif box[0] + box[2] / 2 >= w or box[0] + box[2] / 2 < 0:
                box = np.zeros(4)
        out.append(frame)
        truth.append(box)
    return out, np.array(truth)


def _paint_out(frame: np.ndarray, box: np.ndarray) -> np.ndarray:
    h, w = frame.shape[:2]
    hole = np.zeros((h, w), np.uint8)
    x0, y0 = np.maximum(box[:2] - 0.2 * box[2:], 0).astype(int)
    x1, y1 = np.maximum(box[:2] + 1.2 * box[2:], 0).astype(int)
    hole[y0:y1, x0:x1] = 255
    small = (w // 4, h // 4)
    around = cv2.dilate(cv2.resize(hole, small, interpolation=cv2.INTER_AREA), None)
    fill = cv2.inpaint(cv2.resize(frame, small, interpolation=cv2.INTER_AREA), around, 3, cv2.INPAINT_TELEA)
    return np.where(hole[..., None] > 0, cv2.resize(fill, (w, h)), frame)
