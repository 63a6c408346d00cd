"""From a probability map to blobs: hysteresis, a size filter, the biggest first."""

from dataclasses import dataclass

import cv2
import numpy as np

from arbridge.state import Rect
from arbridge.vision.jit import kernel

SEED = 0.5
GROW = 0.15


@dataclass(frozen=True, slots=True)
class Blob:
    """Connected pixels of a map. `mask` is uint8, 255 on the blob, cropped to `rect`."""

    rect: Rect
    area: int
    mask: np.ndarray


def find_blobs(
    probability: np.ndarray, *, seed: float = SEED, grow: float = GROW, min_area: int = 1, most: int = 1
) -> list[Blob]:
    """The `most` biggest blobs, biggest first.

    Pixels above `seed` start blobs, which spread through their eight neighbours above `grow`. Blobs of fewer than
    `min_area` pixels are noise. The thresholds are in the map's own units, so a uint8 map works too.
    """
    labels, areas = _ranked(probability, seed, grow, min_area)
    blobs = []
    for label in list(areas)[:most]:
        mask = (labels == label).view(np.uint8)
        x, y, w, h = cv2.boundingRect(mask)
        blobs.append(Blob((x, y, w, h), areas[label], mask[y : y + h, x : x + w] * np.uint8(255)))
    return blobs


def biggest_blob(probability: np.ndarray, *, seed: float = SEED, grow: float = GROW, min_area: int = 1) -> np.ndarray:
    """The first of `find_blobs` as a uint8 mask the size of the map: 255 on the blob, all 0 if there is none."""
    labels, areas = _ranked(probability, seed, grow, min_area)
    return (labels == next(iter(areas), -1)).view(np.uint8) * np.uint8(255)


def _ranked(probability: np.ndarray, seed: float, grow: float, min_area: int) -> tuple[np.ndarray, dict[int, int]]:
    """Each pixel's label, and the area of each label that is a blob, biggest first."""
    count, labels = cv2.connectedComponents((probability > grow).view(np.uint8), connectivity=8)
    areas = _seeded_areas(labels.ravel(), (probability > seed).ravel(), count).tolist()
    kept = [(label, areas[label]) for label in range(1, count) if areas[label] >= max(min_area, 1)]
    return labels, dict(sorted(kept, key=lambda each: -each[1]))


@kernel
def _seeded_areas(labels: np.ndarray, seeds: np.ndarray, count: int) -> np.ndarray:
    """The area of each label that holds a seed, and 0 for the others."""
    areas, seeded = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for i in range(len(labels)):
        if labels[i]:
            areas[labels[i]] += 1
            if seeds[i]:
                seeded[labels[i]] = 1
    for label in range(count):
        areas[label] *= seeded[label]
    return areas
