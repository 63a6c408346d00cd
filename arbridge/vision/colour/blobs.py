"""From a probability map to blobs: hysteresis, a size filter, the biggest first."""

from dataclasses import dataclass

import cv2
import numpy as np

from arbridge.state import Rect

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
    weak = probability > grow
    count, labels = cv2.connectedComponents(weak.view(np.uint8), connectivity=8)
    areas = np.bincount(labels[weak], minlength=count).tolist()
    seeds = np.bincount(labels[probability > seed], minlength=count).tolist()
    kept = [label for label in range(1, count) if seeds[label] and areas[label] >= min_area]
    blobs = []
    for label in sorted(kept, key=lambda label: -areas[label])[:most]:
        mask = (labels == label).view(np.uint8)
        x, y, w, h = cv2.boundingRect(mask)
        blobs.append(Blob((x, y, w, h), areas[label], mask[y : y + h, x : x + w] * np.uint8(255)))
    return blobs


def biggest_blob(probability: np.ndarray, *, seed: float = SEED, grow: float = GROW, min_area: int = 1) -> np.ndarray:
    """The first of `find_blobs` as a uint8 mask the size of the map: 255 on the blob, all 0 if there is none."""
    mask = np.zeros(probability.shape, np.uint8)
    for blob in find_blobs(probability, seed=seed, grow=grow, min_area=min_area):
        x, y, w, h = blob.rect
        mask[y : y + h, x : x + w] = blob.mask
    return mask
