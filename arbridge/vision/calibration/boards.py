"""Calibration boards: drawing a chessboard, and finding its corners or the circles of a grid."""

import math

import cv2
import numpy as np

Counts = tuple[int, int]
"""A board's points across and down: a chessboard's inner corners, or circles."""

DOTS_PER_INCH = 200
_PAGE = 2200, 1654
"""What A4 and US Letter have in common."""
_SEARCH_SIDE = 1280
_MIN_CIRCULARITY = 0.8
"""A square has π/4, and a circle that is tilted by 50° about 0.9."""
_STOP = cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 0.001


def draw_board(board: Counts) -> np.ndarray:
    """A grey landscape page. Its scale does not matter, so it may be printed at any size or shown on a screen."""
    columns, rows = max(board) + 1, min(board) + 1
    square = min(_PAGE[0] // (columns + 2), _PAGE[1] // (rows + 2))
    squares = np.kron(np.indices((rows, columns)).sum(axis=0) % 2 * 255, np.ones((square, square), np.uint8))
    page = np.full(_PAGE[::-1], 255, np.uint8)
    top, left = np.subtract(page.shape, squares.shape) // 2
    page[top : top + rows * square, left : left + columns * square] = squares
    return page


class BoardFinder:
    """Finds a chessboard, or a square or staggered grid of circles, and from then on only that pattern."""

    def __init__(self, counts: Counts) -> None:
        self.counts = counts
        self._patterns = [(_corners, counts), (_square_circles, counts), (_staggered_circles, counts)]
        self._patterns.append((_staggered_circles, counts[::-1]))  # Unlike the others, it is another board turned.

    @property
    def grid(self) -> np.ndarray:
        """Where the points that `find` returns lie on the board, as N × 3 in a unit of its own."""
        detect, counts = self._patterns[0]
        columns, rows = np.indices(counts).T.reshape(-1, 2).T
        if detect is _staggered_circles:
            columns = 2 * columns + rows % 2
        return np.column_stack([columns, rows, 0 * rows]).astype(np.float32)

    def find(self, picture: np.ndarray, *, thorough: bool = True) -> np.ndarray | None:
        """The board's points in a BGR picture, row by row, as N × 2 pixels; None unless all of them show.

        Unless `thorough` it is ten times as quick, but tries one pattern only, and misses many a wide lens's bent rows.
        """
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        zoom = min(_SEARCH_SIDE / max(grey.shape), 1.0)
        size = max(round(grey.shape[1] * zoom), 16), max(round(grey.shape[0] * zoom), 16)
        small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
        for detect, counts in self._patterns if thorough else self._patterns[:1]:
            if (points := detect(small, counts, thorough)) is not None:
                self._patterns = [(detect, counts)]
                points = (points.reshape(-1, 2) + 0.5) * np.divide(grey.shape[::-1], size)
                return _refined(points, grey, counts, 11 / zoom) if detect is _corners else points
        return None


def _corners(grey: np.ndarray, counts: Counts, thorough: bool) -> np.ndarray | None:
    flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
    found, corners = cv2.findChessboardCorners(grey, counts, flags=flags)
    if not found and thorough:
        found, corners = cv2.findChessboardCornersSB(grey, counts)
    return corners if found else None


def _refined(corners: np.ndarray, grey: np.ndarray, counts: Counts, max_reach: float) -> np.ndarray:
    grid = corners.reshape(counts[1], counts[0], 2)
    spacing = min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1))
    reach = int(np.clip(spacing / 3, 2, max_reach))  # a window that held a second corner would be drawn to it
    start = (corners - 0.5).astype(np.float32)
    return cv2.cornerSubPix(grey, start, (reach, reach), (-1, -1), _STOP).reshape(-1, 2) + 0.5


def _square_circles(grey: np.ndarray, counts: Counts, thorough: bool) -> np.ndarray | None:
    return _circles(grey, counts, cv2.CALIB_CB_SYMMETRIC_GRID)


def _staggered_circles(grey: np.ndarray, counts: Counts, thorough: bool) -> np.ndarray | None:
    return _circles(grey, counts, cv2.CALIB_CB_ASYMMETRIC_GRID)


def _circles(grey: np.ndarray, counts: Counts, layout: int) -> np.ndarray | None:
    blobs = cv2.SimpleBlobDetector.Params()
    blobs.maxArea = grey.size / math.prod(counts)
    blobs.filterByCircularity, blobs.minCircularity = True, _MIN_CIRCULARITY
    detector = cv2.SimpleBlobDetector.create(blobs)
    found, centres = cv2.findCirclesGrid(grey, counts, flags=layout, blobDetector=detector)
    return centres if found else None
