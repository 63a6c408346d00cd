"""The client's side of video: read the ring, or ask for JPEG if it cannot be mapped."""

from __future__ import annotations

import numpy as np

from arbridge.ipc.connection import Connection
from arbridge.ipc.protocol import Message
from arbridge.ipc.ring import RingReader


class VideoReader:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._ring: RingReader | None = None
        self._unmappable: tuple[int, int, int] | None = None
        """The run and picture size whose ring could not be mapped."""

    def take(self, state: Message) -> np.ndarray | bytes | None:
        """The state's picture, as RGBA or a JPEG file's bytes."""
        video = state.get("video")
        if video is None or not self._connection.address.is_loopback:
            return None
        stream = (state["run"], video["width"], video["height"])
        if "jpeg" in video:
            if self._unmappable not in (None, stream):  # That ring may only have been on its way out.
                self._unmappable = None
                self._connection.subscribe(video="ring")
            return video["jpeg"]
        if self._ring is None or self._ring.path != video["ring"]:
            self.close()
            try:
                self._ring = RingReader(video["ring"])
            except (OSError, ValueError):
                self._unmappable = stream
                self._connection.subscribe(video="jpeg")
                return None
        return self._ring.read(video["slot"], state["sequence"])

    def close(self) -> None:
        if self._ring:
            self._ring.close()
        self._ring = None
