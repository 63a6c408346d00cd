"""The calibration board: drawing it, and finding its corners."""

import cv2
import numpy as np

Board = tuple[int, int]
"""Inner corners across and down."""

DOTS_PER_INCH = 200
_PAGE = 2200, 1654
"""What A4 and US Letter have in common."""
_SEARCH_SIDE = 1280
_STOP = cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 0.001


def draw_board(board: Board) -> np.ndarray:
    """A grey landscape page. Its scale does not matter, so it may be printed at any size or shown on a screen."""
    columns, rows = max(board) + 1, min(board) + 1
    square = min(_PAGE[0] // (columns + 2), _PAGE[1] // (rows + 2))
    squares = np.kron(np.indices((rows, columns)).sum(axis=0) % 2 * 255, np.ones((square, square), np.uint8))
    page = np.full(_PAGE[::-1], 255, np.uint8)
    top, left = np.subtract(page.shape, squares.shape) // 2
    page[top : top + rows * square, left : left + columns * square] = squares
    return page


def find_corners(picture: np.ndarray, board: Board, *, thorough: bool = True) -> np.ndarray | None:
    """The inner corners in a BGR picture, row by row, as N × 2 pixels; None unless all of them show."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    zoom = min(_SEARCH_SIDE / max(grey.shape), 1.0)
    size = max(round(grey.shape[1] * zoom), 16), max(round(grey.shape[0] * zoom), 16)
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
    found, corners = cv2.findChessboardCorners(small, board, flags=flags)
    if not found and thorough:
        found, corners = cv2.findChessboardCornersSB(small, board)
    if not found:
        return None
    corners = ((corners.reshape(-1, 2) + 0.5) * np.divide(grey.shape[::-1], size) - 0.5).astype(np.float32)
    grid = corners.reshape(board[1], board[0], 2)
    spacing = min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1))
    reach = int(np.clip(spacing / 3, 2, 11 / zoom))  # a window that held a second corner would be drawn to it
    return cv2.cornerSubPix(grey, corners, (reach, reach), (-1, -1), _STOP).reshape(-1, 2) + 0.5
