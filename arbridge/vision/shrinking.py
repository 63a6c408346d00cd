"""Small copies of pictures, at a cost that follows the copy's size and not the picture's."""

import cv2
import numpy as np


def resampled(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`picture` at `size` (width, height). When shrinking, each pixel averages up to 16 of the original."""
    width, height = size
    if picture.shape[1] <= width and picture.shape[0] <= height:
        return picture if picture.shape[:2] == (height, width) else cv2.resize(picture, size)
    return cv2.resize(cv2.resize(picture, (2 * width, 2 * height)), size, interpolation=cv2.INTER_AREA)


def shrunk(picture: np.ndarray, side: int) -> np.ndarray:
    """`picture` itself, or a copy of the same shape if its longer side is over `side`."""
    height, width = picture.shape[:2]
    scale = min(1.0, side / max(width, height))
    return resampled(picture, (max(round(width * scale), 1), max(round(height * scale), 1)))
