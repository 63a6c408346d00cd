"""What each part gives `fused`: its success with that part switched off."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from arbridge.vision.fused import backdrop, drift, eye, features, fit, hunter, light, search
from benchmarks import report
from benchmarks.tracking.accuracy import in_parallel
from testkit.tracking import clips, scores

_CONDITIONS = ("plain", "lamps", "fast", "away")
_FRAMES = 200


def _blind(channels: slice) -> list[Any]:
    def describe(*arguments: Any) -> np.ndarray:
        cells = features.describe(*arguments)
        cells[..., channels] = 0
        return cells

    return [patch.object(module, "describe", describe) for module in (eye, fit)]


def _no_colour_probability() -> list[Any]:
    return [
        *_blind(slice(features.PROBABILITY, None)),
        patch.object(search, "by_colour", lambda *_: []),
        patch.object(drift, "towards_mask", lambda pose, *_: pose),
    ]


SWITCHES: dict[str, Callable[[], list[Any]]] = {
    "nothing": list,
    "colour distance": lambda: _blind(slice(features.DIRECTIONS)),
    "colour probability": _no_colour_probability,
    "dividing the lamp out": lambda: [patch.object(light.Light, "follow", lambda *_: None)],
    "the still backdrop": lambda: [patch.object(backdrop.Backdrop, "learn", lambda *_: None)],
    "searching when unsure": lambda: [patch.object(hunter.Hunter, "hunt", lambda *_: None)],
    "watching for look-alikes": lambda: [patch.object(hunter.Hunter, "patrol", lambda *_: None)],
}


def _clip_scores(clip: Path) -> list[list[float]]:
    def score(switch: str) -> list[float]:
        with ExitStack() as patches:
            for change in SWITCHES[switch]():
                patches.enter_context(change)
            row = scores.box_scores(clip, ["arbridge"], _CONDITIONS, most=_FRAMES)["arbridge"]
        return [row[condition] for condition in _CONDITIONS]

    return [score(switch) for switch in SWITCHES]


def run(data: Path, *, write: bool) -> None:
    with in_parallel() as pool:
        means = np.mean(list(pool.map(_clip_scores, clips.folders(data, "boxes"))), axis=0)
    rows = [[off, *(f"{v:.3f}" for v in (*row, row.mean()))] for off, row in zip(SWITCHES, means, strict=True)]
    report.publish("tracking-ablation", report.table(["switched off", *_CONDITIONS, "mean"], rows), write=write)
