"""What every source of frames offers."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Self

from arbridge.errors import InputError
from arbridge.sources.feed import Feed, Playback
from arbridge.sources.frame import DEFAULT_RATE, Frame, fitted
from arbridge.state import Lens

_log = logging.getLogger(__name__)


class Source(ABC):
    """An opened source. Read it through either `frames` or `feed`."""

    name: str
    """For people. It holds no password."""
    size: tuple[int, int]
    """Width and height of every frame."""
    rate: float = DEFAULT_RATE
    """Nominal frames a second; `Frame.time` tells the truth."""
    length: int | None = None
    """How many frames to expect. For a video this is its container's claim, good for a progress bar only."""
    mirror: bool = False
    """Whether to mirror unless the user says otherwise."""
    lens: Lens | None = None
    """Set where the source knows its own."""
    header: Mapping[str, Any] = MappingProxyType({})
    """From a recording: what its `Recorder` was given."""
    lossless: bool = False
    """Whether a feed waits for a slow reader, so that every run sees the same frames."""
    _warned = False

    @property
    def summary(self) -> str:
        """One line for people."""
        return f"{self.name}: {self.size[0]}×{self.size[1]} at {self.rate:.4g} fps"

    def frames(self, start: int = 0) -> Generator[Frame, None, None]:
        """Every frame from index `start` on, in order, as fast as it is asked for."""
        if start < 0:
            raise InputError(f"the first frame must be 0 or later, not {start}")
        frame = None
        for frame in self._frames(start):
            yield replace(frame, pixels=fitted(f"frame {frame.index} of {self.name}", frame.pixels, self.size))
        if frame is None:
            raise InputError(f"{self.name} ends before frame {start}" if start else f"{self.name} holds no frame")

    def feed(self, *, loop: bool = False) -> Feed:
        """The newest frame as time passes. A file plays at its own rate, over and over with `loop`."""
        return Playback(self.frames, self.rate, loop=loop, lossless=self.lossless)

    def close(self) -> None:  # noqa: B027 (most sources hold nothing between reads)
        """Let go of the file or device."""

    @abstractmethod
    def _frames(self, start: int) -> Iterator[Frame]: ...

    def _warn_once(self, message: str) -> None:
        """For a fault in a file, which a loop would meet again and again."""
        if not self._warned:
            _log.warning("%s", message)
        self._warned = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
