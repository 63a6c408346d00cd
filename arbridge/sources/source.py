"""What every source of frames offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, Self

from arbridge.errors import InputError
from arbridge.sources.feed import Feed, Playback
from arbridge.sources.frame import DEFAULT_RATE, Frame
from arbridge.state import Lens


class Source(ABC):
    """An opened source. Read it through either `frames` or `feed`."""

    name: str
    """For people. It holds no password."""
    size: tuple[int, int]
    """Width and height of the first frame."""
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

    def frames(self, start: int = 0) -> Iterator[Frame]:
        """Every frame from index `start` on, in order, as fast as it is asked for."""
        if start < 0:
            raise InputError(f"the first frame must be 0 or later, not {start}")
        frame = None
        for frame in self._frames(start):
            yield frame
        if frame is None:
            raise InputError(f"{self.name} ends before frame {start}" if start else f"{self.name} holds no frame")

    def feed(self, *, loop: bool = False) -> Feed:
        """The newest frame as time passes. A file plays at its own rate, over and over with `loop`."""
        return Playback(self.frames, self.rate, loop=loop, lossless=self.lossless)

    def close(self) -> None:  # noqa: B027 (most sources hold nothing between reads)
        """Let go of the file or device."""

    @abstractmethod
    def _frames(self, start: int) -> Iterator[Frame]: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
