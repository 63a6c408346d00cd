"""Save a run, on a thread of its own, so that it can be replayed."""

import contextlib
import logging
import os
import queue
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np

from arbridge.errors import InputError
from arbridge.sources.frame import Frame
from arbridge.sources.records import MAGIC, START, VERSION, Record, pack_record

_log = logging.getLogger(__name__)

BACKLOG_BYTES = 96 << 20
"""The most that frames waiting for a slow disk may hold: over a second of 720p at 30 fps."""
# Colour is what is tracked, so it is kept at full resolution.
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


class Recorder:
    """Writes a new file that only its owner can read. An existing file is never replaced.

    `header` is plain data (what msgpack packs) that a replay gets back as `Source.header`.
    """

    def __init__(self, path: Path, header: Mapping[str, Any]) -> None:
        self.path = path
        self.problem = ""
        """Why recording has stopped, such as a full disk. What was written until then still plays."""
        self.written = 0
        self.dropped = 0
        """Pictures left out because the disk fell behind."""
        try:
            start = START.pack(MAGIC, VERSION) + pack_record(Record(dict(header)))
            self._file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
        except (OSError, InputError) as error:
            reason = "it already exists" if isinstance(error, FileExistsError) else _reason(error)
            raise InputError(f"cannot record to {path}: {reason}") from None
        self._carried: list[Any] = []
        self._queued = 0
        self._waiting: queue.SimpleQueue[tuple[dict[str, Any], np.ndarray | None] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, args=[start], name="arbridge-record", daemon=True)
        self._thread.start()

    def write(self, frame: Frame, commands: Iterable[Any] = (), state: Any = None) -> None:
        """Queue a frame, the commands that were applied before it, and the state that it gave. None may change later.

        It never waits or fails. If the picture is dropped, the state is kept and the commands go with the next one.
        """
        if not self._thread.is_alive():
            return
        fields = {"time": float(frame.time), "commands": [], "state": state}
        self._carried += commands
        if (self._queued - self.written) * frame.pixels.nbytes < BACKLOG_BYTES:
            self._put(fields | {"commands": self._carried}, frame.pixels)
            self._carried = []
            self._queued += 1
        else:
            self._put(fields)
            self.dropped += 1

    def write_state(self, time: float, state: Any) -> None:
        """Queue a state that no frame gave. It must not come before the first frame."""
        self._put({"time": float(time), "state": state})

    def disclose(self, number: int, value: Any) -> None:
        """Queue what a number in earlier states stands for. A replay has it from the start, in `disclosed`."""
        self._put({"number": number, "value": value})

    def _put(self, fields: dict[str, Any], pixels: np.ndarray | None = None) -> None:
        if self._thread.is_alive():
            self._waiting.put((fields, pixels))

    def close(self) -> None:
        """Write what is still waiting. A recording without a frame is removed."""
        self._waiting.put(None)
        self._thread.join()

    def _run(self, start: bytes) -> None:
        try:
            self._file.write(start)
            while waiting := self._waiting.get():
                fields, pixels = waiting
                picture = b"" if pixels is None else cv2.imencode(".jpg", pixels, _JPEG)[1].tobytes()
                self._file.write(pack_record(Record(fields, picture)))
                self._file.flush()
                self.written += pixels is not None
        except (OSError, InputError) as error:
            self.problem = f"recording to {self.path} stopped after {self.written} frames: {_reason(error)}"
            _log.warning("%s", self.problem)
        with contextlib.suppress(OSError):
            self._file.close()
        if not self.written:
            with contextlib.suppress(OSError):
                self.path.unlink()
        if self.dropped:
            _log.warning("%s lacks the pictures of %d frames that came too fast to save", self.path, self.dropped)
        while not self._waiting.empty():
            self._waiting.get()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
