"""The preview's window. It only reads what has already gone out, so drawing never delays a pose."""

from __future__ import annotations

import time
from typing import Self

import cv2

from arbridge.pipeline.serve_loop import ServeLoop
from arbridge.preview.controls import KEYS, Controls
from arbridge.preview.display import Mouse, is_visible, pressed_key
from arbridge.preview.screen import SIZE, Screen

TITLE = "arbridge"
_SHORTEST_GAP = 1 / 45
"""Seconds between drawings, so that a 60 fps camera is shown at 30."""
_LONGEST_GAP = 0.1
_HEAD_START = 0.002
"""Clients get the processor to themselves for so many seconds after each state."""


class Window:
    """Open within its `with` block. Use it on the main thread only."""

    def __init__(self, loop: ServeLoop, source: str) -> None:
        self._loop, self._screen = loop, Screen(source, KEYS)
        self._controls = Controls(loop, self._screen)

    def __enter__(self) -> Self:
        cv2.namedWindow(TITLE, cv2.WINDOW_NORMAL | cv2.WINDOW_KEEPRATIO | cv2.WINDOW_GUI_NORMAL)
        self._draw()
        cv2.resizeWindow(TITLE, *SIZE)
        cv2.setMouseCallback(TITLE, Mouse(self._controls.on_mouse))
        return self

    def __exit__(self, *_: object) -> None:
        cv2.destroyAllWindows()

    def run(self) -> None:
        """Until the source ends, or the person quits or closes the window."""
        drawn, was_open = 0.0, False
        while not (self._controls.quit or self._loop.ended.is_set()):
            self._loop.wait(_LONGEST_GAP)
            time.sleep(_HEAD_START)
            self._take_events()
            if not (is_open := is_visible(TITLE)) and was_open:
                break
            was_open = is_open
            if (now := time.perf_counter()) - drawn >= _SHORTEST_GAP:
                drawn = now
                self._draw()

    def _draw(self) -> None:
        loop = self._loop
        cv2.imshow(TITLE, self._screen.draw(loop.report, loop.server.client_count, time.perf_counter()))
        self._take_events()

    def _take_events(self) -> None:
        if key := pressed_key():
            self._controls.on_key(key)
