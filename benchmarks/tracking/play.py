"""The rendered drills, and half an hour of one clip played back and forth."""

from __future__ import annotations

import itertools
from pathlib import Path

import numpy as np

from benchmarks import report
from benchmarks.tracking.accuracy import in_parallel
from testkit.tracking import clips, drills, scores

_LONG_CLIPS = ("hand", "tiger")
_HALF_HOUR = 30 * 60 * drills.RATE


def _drill_row(index: int) -> list[str]:
    drill, name = drills.DRILLS[index]
    runs = drills.play(drill(name, (1280, 720))).values()
    held, mask = (np.mean([getattr(run, measure) for run in runs]) for measure in ("held", "mask_overlap"))
    return [(drill.__doc__ or "").rstrip("."), name or "both", f"{held:.2f}", f"{mask:.2f}"]


def run_drills(*, write: bool) -> None:
    with in_parallel() as pool:
        rows = list(pool.map(_drill_row, range(len(drills.DRILLS))))
    report.publish("tracking-drills", report.table(["drill", "object", "held", "mask J"], rows), write=write)


def _endurance_row(clip: Path) -> list[str]:
    frames, boxes = clips.frames(clip), clips.boxes(clip)
    lap = [*range(len(frames)), *range(len(frames) - 2, 0, -1)]
    order = list(itertools.islice(itertools.cycle(lap), _HALF_HOUR))
    _, overlaps = scores.follow("arbridge", [frames[i] for i in order], boxes[order], clip.parents[1])
    span = 3 * len(lap)
    return [clip.name, *(f"{scores.success(part):.3f}" for part in (overlaps[:span], overlaps[-span:], overlaps))]


def run_endurance(data: Path, *, write: bool) -> None:
    with in_parallel() as pool:
        rows = list(pool.map(_endurance_row, clips.folders(data, "boxes", _LONG_CLIPS)))
    header = ["success", "first three laps", "last three laps", "all 30 minutes"]
    report.publish("tracking-endurance", report.table(header, rows), write=write)
