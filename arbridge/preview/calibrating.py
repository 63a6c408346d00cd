"""Collects views of a calibration board from a live camera, in a window if there can be one."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

from arbridge.preview import paint, prompts
from arbridge.preview.display import is_visible
from arbridge.sources import Feed
from arbridge.state import SourceStatus
from arbridge.vision.calibration.boards import BoardFinder
from arbridge.vision.calibration.fitting import distance_between

WANTED = 15
ADVICE = "Hold the board still in a new place each time: near, tilted different ways, and in the picture's corners."
_TITLE = "arbridge calibrate"
_WIDTH = 960
_ESCAPE = 27
_THOROUGH_EVERY = 4
"""Frames, while no board is in sight. Searching hard in each would make the picture lag."""
# As shares of the picture's longer side.
_STILL = 0.002
_NEW = 0.06


def collect(feed: Feed, finder: BoardFinder, say: Callable[[str], None], *, window: bool) -> list[np.ndarray]:
    """The corners of `WANTED` views, or fewer if the feed ends. Only still ones count: motion blurs and skews."""
    views: list[np.ndarray] = []
    last, problem, was_open = None, "", False
    misses = 0
    if window:
        cv2.namedWindow(_TITLE, cv2.WINDOW_AUTOSIZE | cv2.WINDOW_GUI_NORMAL)
    try:
        while len(views) < WANTED and feed.status != SourceStatus.ENDED:
            if frame := feed.read(timeout=0.1):
                corners = finder.find(frame.pixels, thorough=misses % _THOROUGH_EVERY == 0)
                misses, side = misses + 1 if corners is None else 0, max(frame.pixels.shape)
                still = corners is not None and last is not None and distance_between(corners, last) < _STILL * side
                last = corners
                if corners is not None and still and all(distance_between(corners, v) > _NEW * side for v in views):
                    views.append(corners)
                    say(f"View {len(views)} of {WANTED}.")
                if window:
                    cv2.imshow(_TITLE, _drawn(frame.pixels, views, corners))
            if problem != feed.problem and (problem := feed.problem):
                say(problem)
            if window:
                key, is_open = cv2.waitKey(1), is_visible(_TITLE)
                if key in (_ESCAPE, ord("q")) or (was_open and not is_open):
                    raise KeyboardInterrupt
                was_open = is_open
    finally:
        if window:
            cv2.destroyAllWindows()
    return views


def _drawn(pixels: np.ndarray, views: list[np.ndarray], corners: np.ndarray | None) -> np.ndarray:
    """Mirrored, as a person expects to see themselves, with the corners so far to show which parts are covered."""
    scale = _WIDTH / pixels.shape[1]
    picture = cv2.flip(cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), 1)
    marks = [(view, 2, paint.GOOD) for view in views] + ([] if corners is None else [(corners, 4, paint.WARNING)])
    for points, radius, colour in marks:
        for x, y in (points * scale).tolist():
            paint.disc(picture, (_WIDTH - x, y), radius, colour)
    heading = "Show the whole board" if corners is None else "Hold still, then move on"
    prompts.banner(picture, [f"{heading}: {len(views)} of {WANTED}", ADVICE, "Esc: give up"], paint.INK, height=1.0)
    return picture
