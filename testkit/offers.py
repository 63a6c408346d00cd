"""Model-labelled cases of something held up in the ring, and of nothing, cut from the public clips.

No clip shows a player at the ring, so the ring is put where the thing is, and the clip is paused there.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from arbridge.pipeline.command_handler import default_ring
from arbridge.pipeline.ring_teaching import RecentFrames
from arbridge.sources import Frame
from arbridge.vision.shrinking import shrunk
from arbridge.vision.teaching.offer import OfferDetector
from testkit.people import in_grey

STEP = 3
"""Frames of a clip between two samples."""
_SIDE = 640
_PAUSE = 4

HELD_BACK = {"man", "yellow-ball-toss", "green-ball-overlay", "soccer", "cube-in-hand", "liquor", "book"}
"""Nothing was chosen by the results on these."""

# Clip, first and last frame, and rings (x, y, radius) by what they are round. None is the server's own ring.
_NOT_OFFERED = [
    ("boxes/faceocc1", 0, 12, {"face": [None, (180, 140, 80)], "shirt": [(180, 250, 45)], "room": [(55, 35, 55)]}),
    ("boxes/faceocc1", 318, 336, {"face": [None, (180, 140, 80)]}),
    ("boxes/man", 0, 132, {"face": [(82, 70, 26), (150, 72, 26)], "shirt": [None], "room": [(205, 110, 35)]}),
    ("footage/fist-over-face-rot270.mp4", 204, 321,
     {"face": [None, (260, 480, 170)], "shirt": [(240, 740, 96)], "room": [(240, 170, 96), (70, 520, 70)]}),
    ("footage/yellow-ball-toss.mov", 0, 153,
     {"face": [(350, 600, 110)], "shirt": [(340, 960, 144)], "room": [(560, 330, 144), (400, 70, 100)]}),
    ("footage/green-ball-overlay.gif", 0, 24,
     {"face": [(290, 150, 63)], "shirt": [(300, 275, 40)], "room": [(450, 200, 63)]}),
    ("props/juggle.mp4", 0, 120, {"face": [(185, 45, 60)], "room": [(340, 80, 40)]}),
    ("boxes/hand", 0, 120, {"room": [(60, 60, 48), (280, 60, 40)]}),
    ("boxes/blurbody", 60, 180, {"face": [(300, 85, 45)], "shirt": [(300, 170, 96)], "room": [(500, 250, 96)]}),
    ("boxes/biker", 0, 66, {"face": [(262, 85, 25)], "shirt": [(255, 120, 50)]}),
    ("boxes/soccer", 0, 90, {"face": [(330, 170, 72)], "shirt": [(330, 280, 72)]}),
    ("footage/mug-webcam.mp4", 0, 60, {"room": [(60, 170, 57), (330, 90, 50)]}),
    ("footage/thrown-object-rot180.mov", 54, 96, {"room": [None, (200, 280, 144)]}),
    ("boxes/coke", 0, 60, {"room": [(320, 370, 96), (250, 50, 50)]}),
    ("props/cube-in-hand.mp4", 0, 60, {"room": [(150, 260, 96), (320, 120, 70)]}),
]  # fmt: skip
# Props, and labelled frames in which a hand holds them up, or is held up itself.
_OFFERED = {
    "mug-webcam": (28, 70, 119, 168),
    "green-ball-sunlit": (91, 182, 234, 351),
    "fist-over-face-rot270": (60, 90),
    "coke": (27, 99, 135, 162),
    "hand": (32, 80, 136, 192),
    "juggle-red": (56, 96),
    "cube-in-hand": (330, 345, 870, 885),
    "liquor": (380,),
    "book": (18, 30, 120),
    "yellow-ball-toss": (82, 116),
}
_PLAYER = 180, 55, 140, 68, 115, 115, 112, 160, 135, 205, 45, 288, 300, 288, 222, 205, 252, 150, 240, 95, 215, 62


@dataclass(frozen=True)
class Case:
    """`frames` are a tenth of a second apart. `truth` is the mask of what is offered in the last, if anything is."""

    clip: str
    kind: str
    frames: Sequence[np.ndarray]
    ring: tuple[float, float, float]
    truth: np.ndarray | None = None

    def in_grey(self) -> Case:
        return replace(self, frames=[in_grey(frame) for frame in self.frames])

    def looks(self) -> list[bool]:
        """What is found at every second frame, as in `serve`. Something offered is looked at only once it has come."""
        detector, recent, found = OfferDetector(self.ring), RecentFrames(), []
        for index, pixels in enumerate(self.frames):
            recent.add(Frame(pixels, 0.0, index / 10, index))
            left = len(self.frames) - 1 - index
            if left % 2 == 0 and (self.truth is None or left <= _PAUSE):
                found.append(detector.is_offered(pixels, tuple(recent.samples)))
        return found


def not_offered(data: Path, *, held_back: bool) -> Iterator[Case]:
    for file, first, last, rings in _NOT_OFFERED:
        if ((clip := Path(file).stem) in HELD_BACK) == held_back:
            frames, scale = _read(data / file, range(first, last + 1, STEP))
            for kind, places in rings.items():
                for ring in places:
                    x, y, radius = np.multiply(ring, scale) if ring else default_ring(*frames[0].shape[1::-1])
                    yield Case(clip, kind, frames + frames[-1:] * _PAUSE, (x, y, radius))


def offered(data: Path, *, held_back: bool) -> Iterator[Case]:
    """Each thing moves as it did for the two seconds before a labelled frame, and is then held still."""
    props = json.loads((data / "props/props.json").read_text())
    for name, moments in _OFFERED.items():
        for moment in moments if (name in HELD_BACK) == held_back else ():
            frames, _ = _read(data / props[name]["file"], range(moment, max(moment - 60, -1), -STEP))
            truth = cv2.imread(str(data / "props" / name / f"{moment:05}.png"), cv2.IMREAD_GRAYSCALE)
            truth = cv2.resize(truth, frames[0].shape[1::-1], interpolation=cv2.INTER_NEAREST)
            (x, y), radius = cv2.minEnclosingCircle(cv2.findNonZero(truth))
            kind = "hand" if props[name]["shows"] == ["hand"] else "object"
            yield Case(name, kind, frames + frames[-1:] * _PAUSE, (x, y, 1.2 * radius), truth)


def head_moving(data: Path, *, rising: bool) -> Case:
    """A real player, close up and with dark shoulders on a dark sofa, cut out and slid into the ring."""
    (frame,), _ = _read(data / "boxes/faceocc1", [0])
    player = cv2.fillPoly(np.zeros(frame.shape[:2], np.uint8), [np.reshape(_PLAYER, (-1, 2))], 1)
    room = cv2.inpaint(frame, cv2.dilate(player, np.ones((15, 15))), 3, cv2.INPAINT_TELEA)
    frames = []
    for left in range(13, -_PAUSE, -1):
        shift = np.column_stack([np.eye(2), np.multiply((0, 10) if rising else (-15, 0), max(left, 0))])
        moved, where = (cv2.warpAffine(each, shift, frame.shape[1::-1]) for each in (frame, player))
        frames.append(cv2.copyTo(moved, where, room.copy()))
    return Case("faceocc1", "face", frames, (180, 150, 75))


def _read(clip: Path, indices: Iterable[int]) -> tuple[list[np.ndarray], float]:
    """Those frames in order, and the factor by which they were shrunk."""
    video, wanted, frames = cv2.VideoCapture(str(clip / "video.mp4" if clip.is_dir() else clip)), set(indices), []
    for index in range(max(wanted) + 1):
        video.grab()
        if index in wanted:
            frames.append(shrunk(whole := video.retrieve()[1], _SIDE))
    return frames, frames[0].shape[1] / whole.shape[1]
