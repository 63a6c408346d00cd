"""What a recording holds besides its frames: every change to the pipeline, at the frame where it took effect.

Teaching takes a few frames on another thread, and is sensitive to compression. So an entry is made only when the
object is adopted, and carries the frame that it was taught in without loss.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import cv2

from arbridge.ipc.commands import Command, Teach, command_message
from arbridge.sources import Frame, Recorder
from arbridge.store import archive
from arbridge.store.archive import StoredObject
from arbridge.vision.view import View

Entry = dict[str, Any]
RECALL = "recall"
SOURCE_LOST = "blind"


def teach_entry(frame: Frame, teach: Teach) -> Entry:
    return {**command_message(teach), "picture": cv2.imencode(".png", frame.pixels)[1].tobytes()}


def recall_entry(views: Sequence[View], size: float | None) -> Entry:
    return {"command": RECALL, "object": archive.encode([StoredObject(RECALL, size, tuple(views))])}


class CommandLog:
    """Gathers the entries between two frames, and hands them to a recorder with the second."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self._entries: list[tuple[Entry, float | None]] = []

    def note(self, command: Command) -> None:
        self._entries.append((command_message(command), None))

    def note_object(self, name: str, entry: Entry, taught_at: float | None) -> None:
        self._entries.append(({**entry, "name": name}, taught_at))

    def note_source_lost(self) -> None:
        """The source was lost for a while."""
        if ({"command": SOURCE_LOST}, None) not in self._entries:
            self._entries.append(({"command": SOURCE_LOST}, None))

    def write(self, frame: Frame) -> None:
        entries = [entry if then is None else {**entry, "ago": frame.time - then} for entry, then in self._entries]
        self._entries.clear()
        self.recorder.write(frame, commands=entries)
