"""One object as a game controller."""

from __future__ import annotations

from typing import TYPE_CHECKING

from arbridge.controller.checks import as_size
from arbridge.controller.filter import MotionFilter
from arbridge.controller.quaternions import from_tilt_and_roll
from arbridge.controller.settings import Settings
from arbridge.controller.sticks import deflection, stick
from arbridge.state import Axes, Lens, ObjectState, Presence, Vector
from arbridge.vision.geometry.measurement import Measurement
from arbridge.vision.geometry.rays import ray

if TYPE_CHECKING:
    from arbridge.vision.observation import Observation

ASSUMED_DEPTH = 0.5


class Controller:
    """Turns one object's observations into states."""

    def __init__(self, size: float | None = None, settings: Settings | None = None) -> None:
        self.size = None if size is None else as_size(size)
        self.settings = settings or Settings()
        self._filter: MotionFilter | None = None
        self._position: Vector = (0.0, 0.0, -ASSUMED_DEPTH)
        self._rest: Vector | None = None
        self._time = 0.0

    def recentre(self) -> None:
        self._rest = None

    def update(self, seen: Observation, lens: Lens, time: float, measurement: Measurement | None = None) -> ObjectState:
        step, self._time = time - self._time, time
        if seen.state == Presence.LOST:
            self._filter = None
            return ObjectState(seen.state, seen.box, seen.confidence, self._position, size=self.size or 0.0)
        self.size = self.size or ASSUMED_DEPTH * seen.span / lens.fx
        depth = self.size * lens.fx / seen.span
        right, up = ray(lens, *seen.centre)
        if self._filter is None or step <= 0:
            self._filter = MotionFilter((right * depth, up * depth, -depth))
        else:
            self._filter.update((right * depth, up * depth, -depth), 0.001, step, 1.0)
        x, y, z = self._filter.value
        vx, vy, vz = self._filter.rate
        self._position = x, y, z
        rest = self._rest = self._rest or self._position
        settings = self.settings
        return ObjectState(
            seen.state,
            seen.box,
            seen.confidence,
            self._position,
            seen.angle,
            self.size,
            from_tilt_and_roll(0, 0, seen.angle),
            Axes.ROLL,
            (vx, vy, vz),
            stick=stick(x - rest[0], y - rest[1], settings.stick_dead_zone, settings.stick_range),
            depth=deflection(z - rest[2], settings.depth_dead_zone, settings.depth_range),
        )
