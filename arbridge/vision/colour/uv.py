"""Colours as cells of the UV plane: YUV with the brightness dropped."""

import cv2
import numpy as np

from arbridge.vision.colour.bayes import bayes_table

BINS = 64
"""Cells along U and along V."""


def uv_cells(picture: np.ndarray) -> np.ndarray:
    """For each BGR pixel, its uint16 index into a flat table of `BINS` rows of V by `BINS` columns of U."""
    _, v, u = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb))
    step = 256 // BINS
    return (v // step).astype(np.uint16) * BINS + u // step


def count_cells(cells: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    """The flat float32 histogram of `uv_cells`, over the pixels that the uint8 `mask` marks if there is one."""
    return cv2.calcHist([cells], [0], mask, [BINS**2], [0, BINS**2]).ravel()


def count_sides(cells: np.ndarray, on_object: np.ndarray) -> np.ndarray:
    """Two histograms of `uv_cells`: where the boolean `on_object` is true, and where it is not."""
    counts = count_cells(cells, on_object.view(np.uint8))
    return np.array([counts, count_cells(cells) - counts])


def uv_probability_map(frame: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """P(object | U, V) in one frame, for the object that the frame-sized uint8 `mask` marks.

    The result is `BINS` × `BINS` float32; row 0 is the lowest V and column 0 the lowest U.
    """
    return bayes_table(*count_sides(uv_cells(frame), mask > 0)).reshape(BINS, BINS)
