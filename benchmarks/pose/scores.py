"""Run `arbridge track` on a film or a real clip, and compare its poses with the truth."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from arbridge.sources.scene import BodyPose
from benchmarks.pose.films import FOV, LENS, Film
from benchmarks.pose.objects import Subject
from testkit import cli
from testkit.overlap import iou

Record = Mapping[str, Any]
Scores = dict[str, float]

_WITHIN, _TIGHT, _WRONG = 15, 5, 30
"""Degrees."""
_NEAR, _FAR = 0.08, 0.2
"""Shares of the range."""
_SETTLING = 15
"""Frames that a given shape has to find its pose in."""
_FROM_OPENCV = np.diag([1.0, -1.0, -1.0])


def _track(source: Path, box: Sequence[float], *options: object) -> list[Record]:
    done = cli.run("track", source, "--box", "it=" + ",".join(map(str, box)), "--out", "-", *options)
    if done.returncode:
        raise SystemExit(f"{source}: {done.stderr.strip()}")
    return [json.loads(line)["objects"]["it"] for line in done.stdout.splitlines()]


def _judge(
    records: Sequence[Record], rotations: np.ndarray, place: np.ndarray, scored: np.ndarray, *, stick: bool = False
) -> Scores:
    """Rotation counts from the first record; `place` is each frame's error of position."""
    reported = np.array([BodyPose(record["position"], record["rotation"]).axes() for record in records])
    errors = rotations.transpose(0, 2, 1) @ reported @ (reported[0].T @ rotations[0])
    cosines = errors[:, 1, 1] if stick else (np.trace(errors, axis1=1, axis2=2) - 1) / 2
    angle = np.degrees(np.arccos(cosines.clip(-1, 1)))[scored]
    tracked = np.array([record["state"] == "tracked" for record in records])[scored]
    claims_tilt = np.array([record["axes"] not in ("none", "roll") for record in records])[scored]
    place = place[scored]
    return {
        "within": float(np.mean(tracked & (place < _NEAR) & (angle < _WITHIN))),
        "tight": float(np.mean(tracked & (place < _NEAR) & (angle < _TIGHT))),
        "wrong": float(np.mean(tracked & ((place > _FAR) | (claims_tilt & (angle > _WRONG))))),
        "angle": float(np.median(angle)),
        "place": float(np.median(place)),
    }


def on_film(subject: Subject, film: Film, *, shape: bool) -> Scores:
    box, scored, first = cv2.boundingRect(film.mask(0)), film.shown >= 0.5, _SETTLING * shape
    size = max(box[2:]) * -film.position[0, 2] / LENS.fx
    known = ("--shape", f"it={subject.shape}") if shape else ("--size", f"it={size}")
    with tempfile.TemporaryDirectory() as masks:
        records = _track(film.folder / "img", box, "--fov", FOV, "--masks", masks, *known)
        overlaps = [
            iou(film.mask(n), cv2.imread(f"{masks}/{name}", cv2.IMREAD_GRAYSCALE))
            if (name := records[n].get("mask"))
            else 0.0
            for n in np.flatnonzero(scored)[3::6]
        ]
    misses = np.array([record["position"] for record in records]) - film.position
    place = np.linalg.norm(misses, axis=1) / np.linalg.norm(film.position, axis=1)
    found = _judge(records[first:], film.rotation[first:], place[first:], scored[first:], stick=subject.kind == "stick")
    return found | {"J": float(np.mean(overlaps))}


def on_clip(data: Path, name: str, clip: Mapping[str, Any], *, shape: bool) -> Scores:
    """`clip` is the entry for `name` in props/props.json."""
    poses = np.loadtxt(data / "props" / name / "poses.txt", delimiter=",")[_SETTLING * shape :]
    known = ("--shape", "it=box:" + "x".join(map(str, clip["sides"]))) if shape else ()
    records = _track(data / clip["file"], clip["box"], "--start", clip["start"], "--fov", clip["fov"], *known)
    records = [records[int(frame) - clip["start"]] for frame in poses[:, 0]]
    rotations = np.array([_FROM_OPENCV @ cv2.Rodrigues(vector)[0] for vector in poses[:, 1:4]])
    scale = np.linalg.norm([record["position"] for record in records], axis=1) / np.linalg.norm(poses[:, 4:], axis=1)
    return _judge(records, rotations, np.abs(scale / scale[0] - 1), np.arange(len(poses)) > 0)
