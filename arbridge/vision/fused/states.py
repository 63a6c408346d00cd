"""The states of a track. Finding the object leads from any of them to `Tracked`.

Tracked ──a miss──▶ Coasting ──more than `coasting_frames` misses──▶ Lost
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from arbridge.state import Presence
from arbridge.vision.fused.parameters import DecisionParameters


@dataclass(frozen=True, slots=True)
class Tracked:
    """It was found in the last frame."""

    presence: ClassVar[Presence] = Presence.TRACKED
    missed: ClassVar[int] = 0

    def after_miss(self, p: DecisionParameters) -> Coasting:
        return Coasting(1)


@dataclass(frozen=True, slots=True)
class Coasting:
    """It has been `missed` for a few frames, and its region moves on by prediction."""

    presence: ClassVar[Presence] = Presence.COASTING
    missed: int

    def after_miss(self, p: DecisionParameters) -> Coasting | Lost:
        return Coasting(self.missed + 1) if self.missed < p.coasting_frames else Lost(self.missed + 1)


@dataclass(frozen=True, slots=True)
class Lost:
    """Its region stays where it was last expected. `missed` counts only the frames in which it was searched for."""

    presence: ClassVar[Presence] = Presence.LOST
    missed: int

    @classmethod
    def recalled(cls, p: DecisionParameters) -> Lost:
        """An object from the store, whose place is not known at all."""
        return cls(p.recalled_frames)

    def after_miss(self, p: DecisionParameters) -> Lost:
        return Lost(self.missed + 1)

    def tries_taught_light(self, p: DecisionParameters) -> bool:
        """After a long absence it may be the room that has another colour, and not the lamp. Some searches try that."""
        return self.missed > p.long_frames and (self.missed + 1) % p.taught_light_interval == 0


TrackState = Tracked | Coasting | Lost
