"""The whole pipeline on real clips of hand-held objects."""

from __future__ import annotations

import itertools
import json
from collections.abc import Sequence
from pathlib import Path

from arbridge.ipc.commands import Teach
from arbridge.lens import lens_from_fov
from arbridge.pipeline.step import Pipeline
from arbridge.sources import open_source
from arbridge.state import Box, ObjectState

CLIPS = {
    "mug-webcam.mp4": 0.11,
    "green-ball-sunlit.mp4": 0.065,
    "fist-over-face-rot270.mp4": 0.10,
    "blue-toy.mp4": 0.15,
    "coke": 0.12,
    "hand": 0.18,
    "liquor": 0.22,
    "tiger": 0.12,
    "book": 0.28,
}
"""Those in which a hand moves an object about without throwing it, with a guess at its size in metres."""

States = list[tuple[float, ObjectState]]


def real_clip(data: Path, name: str) -> States:
    listed = {clip["file"]: clip for clip in json.loads((data / "footage" / "footage.json").read_text("utf-8"))}
    if name in listed:
        path, start, box = data / "footage" / name, listed[name]["box_frame"], listed[name]["box"]
    else:
        first_line = (data / "boxes" / name / "boxes.txt").read_text("utf-8").split()[0]
        path, start, box = data / "boxes" / name / "video.mp4", 0, first_line.split(",")
    return _run(path, start, None, Teach(name, CLIPS[name], _as_box(box)), None)


def prop_clip(data: Path, name: str, frames: int | None = None) -> States:
    """One of the props' clips, or its first `frames`, with no size given."""
    clip = json.loads((data / "props" / "props.json").read_text("utf-8"))[name]
    return _run(data / clip["file"], clip["start"], frames, Teach(name, box=_as_box(clip["box"])), clip.get("fov"))


def _as_box(numbers: Sequence[float | str]) -> Box:
    x, y, w, h = map(float, numbers)
    return x, y, w, h


def _run(path: Path, start: int, frames: int | None, teach: Teach, fov: float | None) -> States:
    states: States = []
    with open_source(path) as source:
        pipeline = Pipeline("fused", lens_from_fov(*source.size, fov))
        for frame in itertools.islice(source.frames(start), frames):
            if not states:
                pipeline.adopt("it", pipeline.study(frame, teach))
            states.append((frame.time, pipeline.step(frame).snapshot.objects["it"]))
    return states
