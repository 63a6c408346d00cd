"""A feed from a camera or stream, which may go away at any time and come back."""

import contextlib
import threading
import time
from collections.abc import Callable, Generator
from dataclasses import replace

import numpy as np

from arbridge.errors import ArbridgeError
from arbridge.sources.feed import Feed
from arbridge.sources.frame import Frame

SILENCE = 1.0
"""Seconds without a new picture after which a source counts as lost."""
PATIENCE = 5.0
"""Seconds without a new picture after which its connection is given up for a new one."""
SHUTTER_PATIENCE = 60.0
"""The same, if a new connection gives the old picture again: the camera works, and something hides the view."""
RETRY = 0.5
"""Seconds between attempts to connect."""

_POLL = 0.05
_MOST_STUCK_READERS = 8


class LiveFeed(Feed):
    """Reads as fast as the source delivers, so that no driver's queue ever fills.

    An unplugged camera may fail, block for ever, or repeat its last picture. So each connection is read on a thread
    that can be left behind, and the feed's own thread only watches for new pictures.

    Parameters
    ----------
    frames
        Connects and yields frames. Closing the generator lets go of the device.
    noisy
        Whether a sensor's noise makes each true frame differ from the last, so that a repeat is no frame at all.
    """

    def __init__(
        self, name: str, frames: Callable[[], Generator[Frame, None, None]], rate: float, *, noisy: bool
    ) -> None:
        self._name, self._frames, self._noisy = name, frames, noisy
        self._slack = 2 / rate
        self._last: Frame | None = None
        self._heard = 0.0
        """When the last new picture came, or the connection was begun."""
        self._repeated = 0.0
        super().__init__()

    def _run(self) -> None:
        readers: list[threading.Thread] = []
        while not self._closing.is_set():
            readers = [reader for reader in readers if reader.is_alive()]
            if len(readers) < _MOST_STUCK_READERS:
                dismissed = threading.Event()
                readers.append(threading.Thread(target=self._read, args=[dismissed], name="arbridge-read", daemon=True))
                self._heard = time.perf_counter()
                readers[-1].start()
                self._watch(readers[-1])
                dismissed.set()
            self._closing.wait(RETRY)
        for reader in reversed(readers):  # a reader that is not stuck puts the camera's settings back as it ends
            reader.join()

    def _watch(self, reader: threading.Thread) -> None:
        before = self._last
        while reader.is_alive() and not self._closing.wait(_POLL):
            silent = time.perf_counter() - self._heard - self._slack
            warming_up = self._last is before
            repeating = time.perf_counter() - self._repeated - self._slack < SILENCE
            if repeating and silent > SILENCE:
                self.problem = f"{self._name} repeats one picture: open its privacy shutter, or press its camera key"
            elif silent > (PATIENCE if warming_up else SILENCE):
                self.problem = self.problem or f"{self._name} has stopped sending new pictures"
            patience = PATIENCE
            if warming_up:
                patience = SHUTTER_PATIENCE if self._repeated > self._heard else 2 * PATIENCE
            if silent > patience:
                return

    def _read(self, dismissed: threading.Event) -> None:
        shift, problem = None, f"{self._name} has stopped sending pictures"
        try:
            with contextlib.closing(self._frames()) as frames:
                for frame in frames:
                    if dismissed.is_set() or self._closing.is_set():
                        return
                    last = self._last
                    if last and self._noisy and _same(frame.pixels, last.pixels):
                        self._repeated = time.perf_counter()
                        time.sleep(0.002)  # a dead camera may answer at once, for ever
                        continue
                    if shift is None:  # each connection has a timeline of its own
                        shift = (last.time + max(frame.captured - last.captured, 1e-3) if last else 0.0) - frame.time
                    self._last = replace(frame, time=frame.time + shift, index=last.index + 1 if last else 0)
                    self._heard = time.perf_counter()
                    self._publish(self._last)
        except ArbridgeError as error:
            problem = str(error)
        except Exception as error:  # a driver's own words may hold a URL
            problem = f"{self._name} failed ({type(error).__name__})"
        if not dismissed.is_set():
            self.problem = problem


def _same(a: np.ndarray, b: np.ndarray) -> bool:
    return np.array_equal(a[::37], b[::37]) and np.array_equal(a, b)
