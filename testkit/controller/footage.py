"""The whole pipeline on real clips of hand-held objects."""

from __future__ import annotations

import json
from pathlib import Path

from arbridge.ipc.commands import Teach
from arbridge.lens import lens_from_fov
from arbridge.pipeline.step import Pipeline
from arbridge.sources import open_source
from arbridge.state import ObjectState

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


def real_clip(data: Path, name: str, *, sized: bool = True) -> States:
    listed = {clip["file"]: clip for clip in json.loads((data / "footage" / "footage.json").read_text("utf-8"))}
    if name in listed:
        path, start, box = data / "footage" / name, listed[name]["box_frame"], listed[name]["box"]
    else:
        first_line = (data / "boxes" / name / "boxes.txt").read_text("utf-8").split()[0]
        path, start, box = data / "boxes" / name / "video.mp4", 0, first_line.split(",")
    states: States = []
    with open_source(path) as source:
        pipeline = Pipeline("fused", lens_from_fov(*source.size))
        for frame in source.frames(start):
            if not states:
                pipeline.adopt(
                    name, pipeline.study(frame, Teach(name, CLIPS[name] if sized else None, tuple(map(float, box))))
                )
            states.append((frame.time, pipeline.step(frame).snapshot.objects[name]))
    return states
