"""The time that a frame takes with its mask and its 3-D pose, on one thread, beside TrackerNano's for a box."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from arbridge import Tracker
from arbridge.pipeline.warmup import warm_up
from arbridge.vision.tracker import DEFAULT_METHOD
from benchmarks import report
from benchmarks.pose.films import FOV, Film
from testkit.tracking import contenders


def _times(step: Callable[[np.ndarray], object], frames: Sequence[np.ndarray]) -> list[float]:
    times = []
    for frame in frames:
        began = time.perf_counter()
        step(frame)
        times.append(1e3 * (time.perf_counter() - began))
    return times


def run(films: Iterable[tuple[str, Film]], data: Path, *, write: bool) -> None:
    """Each film, which comes with its object's kind, is played twice: in the second pass its sides are known."""
    cv2.setNumThreads(1)
    warm_up(DEFAULT_METHOD)
    spent: dict[str, list[float]] = {}
    nano: list[float] = []
    for kind, film in films:
        frames = [cv2.imread(str(path)) for path in sorted((film.folder / "img").iterdir())]
        box, tracker = cv2.boundingRect(film.mask(0)), Tracker(fov=FOV)
        tracker.add("it", frames[0], box=box)
        for title, shown in (("just taught", frames[1:]), ("sides known", frames[-2::-1])):
            times = _times(lambda frame, tracker=tracker: tracker.update(frame)["it"].mask, shown)
            spent.setdefault(f"a {kind}, {title}" if kind == "solid" else f"a {kind}", []).extend(times)
        nano += _times(contenders.start("nano", frames[0], box, data).step, frames[1:])
    rows = [
        [title, *(f"{value:.2f}" for value in (np.mean(ms), np.percentile(ms, 99), np.mean(ms) / np.mean(nano)))]
        for title, ms in (*spent.items(), ("TrackerNano, a box alone", nano))
    ]
    header = ["ms a frame", "mean", "99th percentile", "mean over Nano's"]
    report.publish("pose-speed", report.table(header, rows), write=write)
