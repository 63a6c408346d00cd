"""The preview's window. It only reads what has already gone out, so drawing never delays a pose."""

from __future__ import annotations

import time

import cv2

from arbridge.pipeline.serving import Serving
from arbridge.preview.controls import KEYS, Controls
from arbridge.preview.display import is_visible
from arbridge.preview.screen import SIZE, Screen

TITLE = "arbridge"
_SHORTEST_GAP = 1 / 45
"""Seconds between drawings, so that a 60 fps camera is shown at 30."""
_LONGEST_GAP = 0.1
_HEAD_START_MS = 2
"""Clients get the processor to themselves for this long after each state."""


def show(serving: Serving, source: str) -> None:
    """Until the source ends, or the person quits or closes the window. Call it on the main thread."""
    screen = Screen(source, KEYS)
    controls = Controls(serving, screen)

    def take_events(milliseconds: int) -> None:
        if (key := cv2.waitKey(milliseconds)) > 0:
            controls.on_key(chr(key))

    cv2.namedWindow(TITLE, cv2.WINDOW_NORMAL | cv2.WINDOW_KEEPRATIO | cv2.WINDOW_GUI_NORMAL)
    try:
        cv2.imshow(TITLE, screen.draw(None, 0, 0.0))
        cv2.resizeWindow(TITLE, *SIZE)
        cv2.setMouseCallback(TITLE, controls.on_mouse)
        drawn, was_open = 0.0, False
        while not (controls.quit or serving.ended.is_set()):
            serving.wait(_LONGEST_GAP)
            take_events(_HEAD_START_MS)
            if not (is_open := is_visible(TITLE)) and was_open:
                break
            was_open = is_open
            if (now := time.perf_counter()) - drawn >= _SHORTEST_GAP:
                drawn = now
                cv2.imshow(TITLE, screen.draw(serving.report, serving.server.client_count, now))
                take_events(1)
    finally:
        cv2.destroyAllWindows()
