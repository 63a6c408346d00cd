"""The colour distance of a neighbourhood: equations 9 to 11."""

from functools import cache

import cv2
import numpy as np

from arbridge.vision.jit import kernel

STATISTICS = ("max", "min", "mean", "median")
DIAMETER = 3
LONGEST = 255 * 3**0.5
"""The distance from black to white."""

_MAX, _MIN, _MEAN, _MEDIAN = range(len(STATISTICS))
_EDGE_SHARE = 0.12
"""This share of a picture's pixels has a gradient above Canny's upper threshold."""
_NOISE_GRADIENT = 12.0


@cache
def neighbourhood(diameter: int) -> np.ndarray:
    """The row and column offsets of the disc in which no two pixels are more than `diameter` apart."""
    steps = range(-(diameter // 2), diameter // 2 + 1)
    return np.array([(dy, dx) for dy in steps for dx in steps if 4 * (dy * dy + dx * dx) <= diameter**2], np.int64)


def colour_distances(
    picture: np.ndarray, points: np.ndarray | None = None, *, diameter: int = DIAMETER, statistic: str = "max"
) -> np.ndarray:
    """The `statistic` of the Euclidean distances between every two colours of each pixel's neighbourhood.

    Parameters
    ----------
    picture
        Height × width × 3, uint8 or float32. Its border is repeated.
    points
        uint8, above zero where a distance is wanted; the rest of the float32 result is 0. Everywhere by default.
    diameter
        The paper's l, 2 or more. 3 gives the 3 × 3 block.
    """
    if points is None:
        points = np.ones(picture.shape[:2], np.uint8)
    reach = diameter // 2
    padded = cv2.copyMakeBorder(picture, reach, reach, reach, reach, cv2.BORDER_REPLICATE)
    distances = np.zeros(points.shape, np.float32)
    _measure(padded, points, neighbourhood(diameter) + reach, STATISTICS.index(statistic), distances)
    return distances


def edge_points(picture: np.ndarray) -> np.ndarray:
    """Canny's edges of a BGR uint8 picture, with thresholds that follow its contrast down to the sensor's noise."""
    grey = cv2.GaussianBlur(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), (3, 3), 0)
    across, down = cv2.spatialGradient(grey)
    sample = np.abs(across[::3, ::3]).ravel() + np.abs(down[::3, ::3]).ravel()
    rank = int(len(sample) * (1 - _EDGE_SHARE))
    high = max(float(np.partition(sample, rank)[rank]), _NOISE_GRADIENT)
    return cv2.Canny(across, down, high / 2, high)


def colour_distance_map(frame: np.ndarray) -> np.ndarray:
    """The maximum colour distance at a frame's edge points as a grey uint8 picture, the largest white."""
    distances = colour_distances(frame, edge_points(frame))
    return cv2.convertScaleAbs(distances, alpha=255 / max(float(distances.max()), 1.0))


@kernel
def _measure(padded: np.ndarray, points: np.ndarray, offsets: np.ndarray, statistic: int, out: np.ndarray) -> None:
    count = len(offsets)
    pairs = count * (count - 1) // 2
    colours = np.empty((count, 3), np.float32)
    squares = np.empty(pairs, np.float32)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            if not points[y, x]:
                continue
            pair, largest = 0, np.float32(0)
            for i in range(count):
                row, column = y + offsets[i, 0], x + offsets[i, 1]
                for channel in range(3):
                    colours[i, channel] = padded[row, column, channel]
                for j in range(i):
                    b = colours[i, 0] - colours[j, 0]
                    g = colours[i, 1] - colours[j, 1]
                    r = colours[i, 2] - colours[j, 2]
                    squares[pair] = b * b + g * g + r * r
                    largest = max(largest, squares[pair])
                    pair += 1
            out[y, x] = np.sqrt(largest) if statistic == _MAX else _other_statistic(squares, statistic)


@kernel
def _other_statistic(squares: np.ndarray, statistic: int) -> float:
    """The min, mean or median of the roots of `squares`, which it sorts. numba's own sort takes seconds to compile."""
    count, total = len(squares), 0.0
    for i in range(count):
        square, place = squares[i], i
        total += np.sqrt(square)
        while statistic != _MEAN and place > 0 and squares[place - 1] > square:
            squares[place] = squares[place - 1]
            place -= 1
        squares[place] = square
    if statistic == _MEDIAN:
        return (np.sqrt(squares[(count - 1) // 2]) + np.sqrt(squares[count // 2])) / 2
    return np.sqrt(squares[0]) if statistic == _MIN else total / count
