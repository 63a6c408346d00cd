"""The first mask from a box, a click and a ring: its overlap with DAVIS's masks, or with --speed its time."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from arbridge import Tracker
from arbridge.errors import InputError
from arbridge.sources.demo import Demo
from arbridge.vision.teaching.selection import select
from benchmarks.report import parser, publish, table
from testkit.overlap import iou
from testkit.tracking import props

FRAMES_A_CLIP = 12
WAYS = ("tight box", "loose box", "click", "ring")
SIZES = ((640, 480), (1280, 720), (3840, 2160))


def gestures(mask: np.ndarray, rng: np.random.Generator) -> list[dict[str, tuple[float, ...]]]:
    """For each of `WAYS`, how a person might point out the object that `mask` marks."""
    ways = props.gestures(mask, rng)
    return [{"box": cv2.boundingRect(mask)}, ways["box"], ways["click"], ways["ring"]]


def scores(frame: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> list[float]:
    """J for GrabCut in the tight box, then for each of `WAYS`. A refusal scores 0."""
    found = [iou(_grab_cut(frame, cv2.boundingRect(mask)), mask)]
    for gesture in gestures(mask, rng):
        try:
            found.append(iou(select(frame, **gesture)[1], mask))
        except InputError:
            found.append(0.0)
    return found


def accuracy(data: Path, *, write: bool) -> None:
    rng = np.random.default_rng(0)
    clips = sorted(path for path in (data / "masks").iterdir() if path.is_dir())
    runs = {clip.name: np.array([scores(*shot, rng) for shot in _davis(clip)]) for clip in clips}
    rows = {name: run.mean(axis=0) for name, run in runs.items()}
    rows["**DAVIS mean**"] = np.mean(list(rows.values()), axis=0)
    rows["DAVIS, first frames only"] = np.mean([run[0] for run in runs.values()], axis=0)
    demo = Demo((640, 360))
    for name in ("ball", "card"):
        truths = ((second, demo.truth(second)[name]) for second in range(0, 24, 2))
        shots = [(demo.picture(second), truth.full_mask()) for second, truth in truths if truth.visible > 0.99]
        rows[f"demo scene, {name}"] = np.mean([scores(*shot, rng) for shot in shots], axis=0)
    lines = [[name, *(f"{value:.2f}" for value in values)] for name, values in rows.items()]
    publish("first-masks", table(("Clip", "GrabCut, tight box", *WAYS), lines), write=write)


def speed(*, write: bool) -> None:
    """The median time in ms of a whole `Tracker.add`."""
    rows = []
    for size in SIZES:
        demo = Demo(size)
        frame, mask = demo.picture(0), demo.truth(0)["card"].full_mask()
        ways = gestures(mask, np.random.default_rng(0))
        times = [[_ms(Tracker().add, "card", frame, **way) for _ in range(6)] for way in ways]
        rows.append(["{}×{}".format(*size), *(f"{np.median(each):.0f}" for each in times)])
    publish("teaching-speed", table(("Frame", *WAYS), rows), write=write)


def _ms(function: Callable, *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    function(*arguments, **options)
    return 1000 * (time.perf_counter() - start)


def _davis(clip: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    paths, video = sorted((clip / "mask").iterdir()), cv2.VideoCapture(str(clip / "video.mp4"))
    wanted = np.linspace(0, len(paths) - 1, FRAMES_A_CLIP).astype(int)
    for index, path in enumerate(paths):
        frame = video.read()[1]
        if index in wanted and np.count_nonzero(mask := cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)) > 100:
            yield frame, mask


def _grab_cut(frame: np.ndarray, rect: tuple[int, int, int, int]) -> np.ndarray:
    """OpenCV's GrabCut: three rounds on the box and a quarter more to each side, at 160 px."""
    x, y, w, h = rect
    around = np.s_[max(y - h // 4, 0) : y + h + h // 4, max(x - w // 4, 0) : x + w + w // 4]
    mask = np.zeros(frame.shape[:2], np.uint8)
    mask[y : y + h, x : x + w] = cv2.GC_PR_FGD
    scale = min(160 / max(mask[around].shape), 1)
    small = cv2.resize(frame[around], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    labels = cv2.resize(mask[around], small.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    cv2.setRNGSeed(0)
    cv2.grabCut(small, labels, None, None, None, 3, cv2.GC_INIT_WITH_MASK)
    mask[around] = cv2.resize((labels & 1) * 255, mask[around].shape[::-1]) > 127
    return mask


if __name__ == "__main__":
    cli = parser(__doc__, data=True)
    cli.add_argument("--speed", action="store_true")
    options = cli.parse_args()
    cv2.setNumThreads(1)
    if options.speed:
        speed(write=options.write)
    else:
        accuracy(options.data, write=options.write)
