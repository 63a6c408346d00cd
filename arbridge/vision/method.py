"""What `Tracker` asks of a tracking method."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, Protocol, TypeVar

import numpy as np

from arbridge.state import Box
from arbridge.vision.observation import Observation
from arbridge.vision.view import View


class Follower(Protocol):
    """All that a method knows about one object."""

    seen: Observation
    """Its latest observation."""


F = TypeVar("F", bound=Follower)


class Method(ABC, Generic[F]):
    """A way of following objects. Frames are contiguous BGR uint8, and may change size between calls."""

    @abstractmethod
    def study(self, frame: np.ndarray, box: Box, mask: np.ndarray) -> F:
        """Learn the object that `box` and the frame-sized `mask` mark. Safe to call while another thread steps."""

    @abstractmethod
    def recall(self, views: Sequence[View]) -> F:
        """Learn an object from stored views. It starts lost. Safe to call while another thread steps."""

    @abstractmethod
    def step(self, frame: np.ndarray, followers: Mapping[str, F], *, learn: bool) -> None:
        """Bring each follower's `seen` up to `frame`, adapting its model if `learn`."""
