"""Time a frame takes, mask included, on one thread: beside TrackerNano, and against frame size and object count."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks import report
from testkit.tracking import clips, conditions, contenders, drills

_FRAMES, _WARM_UP = 80, 3
_HD = 1280, 720


def beside_nano(data: Path) -> dict[str, np.ndarray]:
    """Milliseconds for each frame of each clip's start at 720p; every third clip is under `away`."""
    spent: dict[str, list[float]] = {"arbridge": [], "nano": []}
    for index, clip in enumerate(clips.folders(data, "boxes")):
        plain = clips.frames(clip, _FRAMES), clips.boxes(clip, _FRAMES)
        frames, boxes = conditions.apply("plain" if index % 3 else "away", *plain, index)
        zoom = _HD[1] / frames[0].shape[0]
        frames = [cv2.resize(frame, None, fx=zoom, fy=zoom) for frame in frames]
        for name, times in spent.items():
            tracker = contenders.start(name, frames[0], tuple(boxes[0] * zoom), data)
            for number, frame in enumerate(frames[1:]):
                began = time.perf_counter()
                tracker.step(frame)
                if name == "arbridge":
                    tracker.mask(frame)
                if number >= _WARM_UP:
                    times.append(1e3 * (time.perf_counter() - began))
    return {name: np.array(times) for name, times in spent.items()}


def mean_time(shots: Iterator[drills.Shot], skip: int = _WARM_UP) -> float:
    """Milliseconds for `update` and every object's mask."""
    tracker, times = drills.taught(*next(shots)), []
    for frame, _ in shots:
        began = time.perf_counter()
        for seen in tracker.update(frame).values():
            _ = seen.mask
        times.append(1e3 * (time.perf_counter() - began))
    return float(np.mean(times[skip:]))


def run(data: Path, *, write: bool) -> None:
    cv2.setNumThreads(1)
    drills.play(drills.leave("ball", (320, 180)))  # compiles, or loads, every kernel
    times = beside_nano(data)
    ours, nano = times["arbridge"], times["nano"]
    rows = [
        [
            title,
            f"{ms.mean():.2f}",
            f"{np.median(ms):.2f}",
            f"{np.percentile(ms, 99):.2f}",
            f"{ms.mean() / nano.mean():.2f}",
        ]
        for title, ms in (("arbridge, with its mask", ours), ("TrackerNano, with none", nano))
    ]
    header = ["ms a frame", "mean", "median", "99th percentile", "mean over Nano's"]
    report.publish("tracking-speed", report.table(header, rows), write=write)
    headline = (
        f"At 720p a frame takes {ours.mean():.1f} ms with its mask; TrackerNano takes {nano.mean():.1f} ms without."
    )
    report.publish("headline-speed", headline, write=write)

    cases = {f"1 object, {size[1]}p": drills.crowd(1, size) for size in ((854, 480), _HD, (1920, 1080), (3840, 2160))}
    cases |= {f"{count} objects, 720p": drills.crowd(count, _HD) for count in (2, 8, 16)}
    rows = [[title, f"{mean_time(shots):.2f}"] for title, shots in cases.items()]
    for count in (2, 20):
        rows.append([f"{count} lost objects, 720p", f"{mean_time(drills.crowd(count, _HD, gone_after=0.3), 40):.2f}"])
    report.publish("tracking-scaling", report.table(["", "mean ms a frame"], rows), write=write)
