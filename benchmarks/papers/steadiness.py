"""Equation 12: how much the histogram of colour distances changes with the light, by statistic and by range l."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from arbridge.sources.images import list_images, read_image
from arbridge.vision.boxes import covering_rect
from arbridge.vision.mcd.distance import DIAMETER, LONGEST, STATISTICS
from arbridge.vision.mcd.method import WORKING_SIDE
from arbridge.vision.mcd.target import BINS, Maps
from arbridge.vision.shrinking import resampled
from benchmarks.papers.plots import panes
from benchmarks.report import publish, table

DIAMETERS = (2, 3, 4, 5, 7, 9)
_SIZE = WORKING_SIDE, WORKING_SIDE


def difference(histograms: Sequence[np.ndarray]) -> float:
    """Equation 12, halved so that it runs from 0 for equal histograms to 1 for disjoint ones."""
    return float(np.mean([abs(a - b).sum() / 2 for a, b in itertools.combinations(histograms, 2)]))


def histograms(pictures: Sequence[np.ndarray], statistic: str = "max", diameter: int = DIAMETER) -> list[np.ndarray]:
    return [Maps.of(picture, diameter=diameter, statistic=statistic, sigma=1).density() for picture in pictures]


def run(data: Path, *, write: bool) -> None:
    cubes = [_middle(read_image(path)) for path in list_images(data / "stills" / "rubik-lights" / "img")]
    things = [_first_box(clip) for clip in sorted((data / "boxes").iterdir()) if clip.is_dir()]

    def row(label: object, lights: Sequence[np.ndarray], objects: Sequence[np.ndarray], **how: object) -> list[object]:
        by_light, by_object = difference(histograms(lights, **how)), difference(histograms(objects, **how))
        return [label, f"{by_light:.3f}", f"{by_object:.3f}", f"{by_light / by_object:.2f}"]

    columns = "Between lights", "Between objects", "Ratio"
    rows = [row(statistic, cubes, things, statistic=statistic) for statistic in STATISTICS]
    rows.append(row("max, each channel divided by its mean", [*map(_relit, cubes)], [*map(_relit, things)]))
    publish("papers-statistics", table(("Statistic", *columns), rows), write=write)
    rows = [row(diameter, cubes, things, diameter=diameter) for diameter in DIAMETERS]
    publish("papers-range", table(("l", *columns), rows), write=write)
    if write:
        with panes("histograms", STATISTICS, x="colour distance", y="share of edge points") as row_of_axes:
            for axes, statistic in zip(row_of_axes, STATISTICS, strict=True):
                lines = np.transpose(histograms(cubes, statistic))
                axes.plot((np.arange(BINS) + 0.5) * LONGEST / BINS, lines, "C0", linewidth=0.8)
                axes.set(xlim=(0, 320), ylim=(0, 0.6))
                axes.lines[0].set_label("the cube under one light")


def _middle(photo: np.ndarray) -> np.ndarray:
    """The cube without the background at the photo's edges."""
    height, width = photo.shape[:2]
    return resampled(photo[height // 10 : -height // 10, width // 10 : -width // 10], _SIZE)


def _first_box(clip: Path) -> np.ndarray:
    frame = cv2.VideoCapture(str(clip / "video.mp4")).read()[1]
    x, y, w, h = covering_rect(np.loadtxt(clip / "boxes.txt", delimiter=",")[0], frame.shape[1::-1])
    return resampled(frame[y : y + h, x : x + w], _SIZE)


def _relit(picture: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(picture * (90 / picture.mean(axis=(0, 1))))
