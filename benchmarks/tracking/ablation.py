"""What each part gives `fused`: its scores with that part switched off."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from benchmarks import report
from benchmarks.tracking.accuracy import in_parallel
from testkit.tracking import clips, scores
from testkit.tracking.switches import SWITCHES

_CONDITIONS = ("plain", "lamps", "fast", "away")
_FRAMES = 200


def _clip_scores(clip: Path) -> list[list[float]]:
    rows = scores.box_scores(clip, list(SWITCHES), _CONDITIONS, most=_FRAMES, variants=SWITCHES)
    return [[row[column] for column in (*_CONDITIONS, "gone-seen")] for row in rows.values()]


def run(data: Path, *, write: bool) -> None:
    with in_parallel() as pool:
        means = np.mean(list(pool.map(_clip_scores, clips.folders(data, "boxes"))), axis=0)
    rows = [
        [off, *(f"{value:.3f}" for value in (*success, np.mean(success), noticed))]
        for off, (*success, noticed) in zip(SWITCHES, means, strict=True)
    ]
    header = ["switched off", *_CONDITIONS, "mean", "gone-seen"]
    report.publish("tracking-ablation", report.table(header, rows), write=write)
