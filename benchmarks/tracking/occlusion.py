"""What the continuity cue gives where the object is filmed passing behind something, and nothing is painted out."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from benchmarks import report
from testkit.tracking import clips, conditions, scores
from testkit.tracking.switches import SWITCHES

_HIDDEN = {"jogging1": range(70, 76), "coke": range(254, 263)}
"""The frames in which a lamp post, or a plant, hides all of the object. They are model-labelled."""
_LIGHTS = ("plain", "lamps", "dim", "spot")
_BEFORE, _AFTER = 40, 25


def _rows(clip: Path) -> list[list[str]]:
    hidden = _HIDDEN[clip.name]
    start, end = hidden.start - _BEFORE, hidden.stop + _AFTER
    frames, boxes = clips.frames(clip, end)[start:], clips.boxes(clip, end)[start:]
    films = [conditions.apply(light, frames, boxes, seed) for seed, light in enumerate(_LIGHTS)]
    rows = []
    for title, switch in ("with", "nothing"), ("without", "the continuity cue"):
        runs = [scores.follow("arbridge", *film, clip.parents[1], SWITCHES[switch]) for film in films]
        noticed = np.array([states[_BEFORE - 1 : -_AFTER] != "tracked" for states, _ in runs])
        success = np.mean([scores.success(overlaps[-_AFTER:]) for _, overlaps in runs])
        rows.append([clip.name, title, f"{noticed.sum()} of {noticed.size}", f"{success:.2f}"])
    return rows


def run(data: Path, *, write: bool) -> None:
    rows = [row for clip in clips.folders(data, "boxes", list(_HIDDEN)) for row in _rows(clip)]
    header = ["clip", "continuity", "hidden frames not reported as tracked", f"success in the next {_AFTER} frames"]
    report.publish("tracking-occlusion", report.table(header, rows), write=write)
