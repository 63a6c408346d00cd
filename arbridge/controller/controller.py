"""One object as a game controller."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from arbridge.checks import as_size
from arbridge.controller.gestures import Gestures
from arbridge.controller.motion import Motion
from arbridge.controller.reading import Reader
from arbridge.controller.settings import Settings
from arbridge.controller.sticks import deflection, stick
from arbridge.errors import InputError
from arbridge.limits import MAX_SIZE, MIN_SIZE
from arbridge.state import Lens, ObjectState, Presence
from arbridge.vision.geometry.measurement import Measurement

if TYPE_CHECKING:
    from arbridge.vision.observation import Observation

ASSUMED_DEPTH = 0.5
"""Metres from the camera at which an object of unknown size is taken to be first seen."""
_SAME_INSTANT = 1e-4
_MAX_STEP = 1.0
"""Seconds between frames past which motion is not joined up."""
_MAX_GESTURE_GAP = 0.15
_LEAP = 1.0
"""An object that comes out of hiding more than this many sizes from where it was expected has been found anew."""
_NO_MEASUREMENT = Measurement()


class Controller:
    """Turns one object's observations into states, in the true (unmirrored) camera space.

    Parameters
    ----------
    size
        A ball's diameter, or else the longer side of the taught box, in metres. Without it, the object is taken to be
        `ASSUMED_DEPTH` away when first tracked, and `size` then holds the result.
    settings
        They may be replaced at any time.
    """

    def __init__(self, size: float | None = None, settings: Settings | None = None) -> None:
        self.size = size
        self.settings = settings or Settings()
        self._reader = Reader()
        self._gestures = Gestures()
        self._motion: Motion | None = None
        self._following = False
        self._finds = 0
        self._time = self._tracked_at = -math.inf
        self._lens: Lens | None = None
        self._rest: tuple[float, float, float, float] | None = None
        """x, y and z in multiples of the size, and the roll."""

    @property
    def size(self) -> float | None:
        return self._size

    @size.setter
    def size(self, size: float | None) -> None:
        self._size = None if size is None else as_size(size)
        self._lens = None  # the pose jumps, as it does with a new lens

    def recentre(self) -> None:
        """Make wherever the object is next tracked the rest point of the stick, depth and twist."""
        self._rest = None

    def update(self, seen: Observation, lens: Lens, time: float, measurement: Measurement | None = None) -> ObjectState:
        """The state at `time`, the frame's capture time in seconds.

        A repeated time moves nothing. A time that goes back, a long pause or another lens starts the motion afresh.
        """
        if not math.isfinite(time):
            raise InputError(f"a frame's time must be a finite number of seconds, not {time!r}")
        if not math.isfinite(sum(seen.box) + seen.span + seen.angle + seen.confidence):
            raise InputError(f"an observation must hold finite numbers, not {seen!r}")
        step = time - self._time
        if seen.state == Presence.LOST or not -_SAME_INSTANT < step <= _MAX_STEP or lens != self._lens:
            self._let_go()
        if step >= _SAME_INSTANT or not self._following:
            self._time, self._lens = time, lens
            if seen.state == Presence.TRACKED:
                self._track(seen, measurement or _NO_MEASUREMENT, lens, step)
            elif self._following and self._motion:
                self._motion.coast(step)
                self._gestures.release(time)
        return self._state(seen)

    def _let_go(self) -> None:
        if self._following:
            self._following = False
            self._reader.restart()
            self._gestures.interrupt()
            self._gestures.release()

    def _track(self, seen: Observation, measurement: Measurement, lens: Lens, step: float) -> None:
        reading = self._reader.read(seen, measurement, lens, step if self._following else 0.0)
        depth = math.exp(reading.log_depth)
        size = self._size = self._size or min(max(ASSUMED_DEPTH / depth, MIN_SIZE), MAX_SIZE)
        unseen, self._tracked_at = self._time - self._tracked_at, self._time
        motion = self._motion if self._following else None
        if motion and unseen > step + _SAME_INSTANT:
            x, y, z = motion.translation(1.0)[0]
            leapt = math.hypot(reading.right + x / z, reading.up + y / z) * depth > _LEAP
            if unseen > _MAX_GESTURE_GAP:
                self._gestures.interrupt()
                motion = None if leapt else motion
        if motion:
            motion.update(reading, step, size, self.settings.smoothing)
        else:
            self._finds += self._motion is not None
            motion = self._motion = Motion(reading)
            self._following = True
        position = motion.translation(size)[0]
        depth_noise = reading.depth_noise * motion.depth_roughness * -position[2]
        self._gestures.update(self._time, position, depth_noise, self.settings)
        self._rest = self._rest or (*motion.translation(1.0)[0], motion.roll)

    def _state(self, seen: Observation) -> ObjectState:
        size, settings = self._size or 0.0, self.settings
        state = ObjectState(
            seen.state,
            seen.box,
            seen.confidence,
            (0.0, 0.0, -ASSUMED_DEPTH),
            size=size,
            axes=self._reader.axes,
            buttons=self._gestures.edges.copy(),
            finds=self._finds,
        )
        if not (self._motion and size):
            return state
        (state.position, velocity), (state.rotation, spin) = self._motion.translation(size), self._motion.rotation()
        state.angle = self._motion.roll
        if self._following:
            state.velocity, state.angular_velocity = velocity, spin
        if self._following and self._rest:
            (x, y, z), (rest_x, rest_y, rest_z, rest_roll) = state.position, self._rest
            state.stick = stick(x - rest_x * size, y - rest_y * size, settings.stick_dead_zone, settings.stick_range)
            state.depth = deflection(z - rest_z * size, settings.depth_dead_zone, settings.depth_range)
            state.twist = deflection(state.angle - rest_roll, settings.twist_dead_zone, settings.twist_range)
        return state
