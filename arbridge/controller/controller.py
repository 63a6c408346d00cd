"""One object as a game controller."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from arbridge.controller.gestures import Gestures
from arbridge.controller.motion import PoseFilter
from arbridge.controller.settings import Settings
from arbridge.controller.sticks import deflection, stick
from arbridge.controller.tilt import turn_from_rest
from arbridge.errors import InputError
from arbridge.quaternions import Roll, angle_of, inverse, multiply
from arbridge.state import ASSUMED_DEPTH, Geometry, Kind, ObjectState, Presence, Quaternion, Vector

if TYPE_CHECKING:
    from arbridge.vision.observation import Observation
    from arbridge.vision.pose.pose import Pose

_SAME_INSTANT = 1e-4
_MAX_STEP = 1.0
"""Seconds between frames past which motion is not joined up."""
_MAX_GESTURE_GAP = 0.15
_LEAP = 1.0
"""An object that comes out of hiding more than this many sizes from where it was expected has been found anew."""
_TYPICAL_SIZE = 0.1
"""Metres, of a thing that is held in the hand and is no stick."""


class _Rest(NamedTuple):
    """The pose at which every axis is zero; `position` is in multiples of the object's size."""

    position: Vector
    rotation: Quaternion
    angle: float


class Controller:
    """Turns one object's observations into states, in the true (unmirrored) camera space.

    Its `settings` may be replaced at any time.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self._gestures, self._roll = Gestures(), Roll()
        self._filter: PoseFilter | None = None
        self._following = False
        self._finds = 0
        self._time = self._tracked_at = -math.inf
        self._size, self._frame_size = 0.0, (0, 0)
        self._rest: _Rest | None = None
        self._pointing: Vector = (0.0, 0.0, 1.0)

    def recentre(self) -> None:
        """Make wherever the object is next tracked the rest point of the stick, depth, twist and tilt."""
        self._rest = None

    def update(
        self, seen: Observation, time: float, geometry: Geometry | None = None, *, size_guessed: bool = False
    ) -> ObjectState:
        """The state at `time`, the frame's capture time in seconds.

        A repeated time moves nothing. A time that goes back, a long pause, or another size of object or frame starts
        the motion afresh.
        """
        pose = seen.pose
        if not math.isfinite(time):
            raise InputError(f"a frame's time must be a finite number of seconds, not {time!r}")
        if not math.isfinite(sum(seen.box) + seen.confidence + (sum(pose.position + pose.rotation) if pose else 0)):
            raise InputError(f"an observation must hold finite numbers, not {seen!r}")
        step = time - self._time
        rescaled = seen.frame_size != self._frame_size or (pose is not None and pose.size != self._size)
        if seen.state == Presence.LOST or not -_SAME_INSTANT < step <= _MAX_STEP or rescaled:
            self._let_go()
        if step >= _SAME_INSTANT or not self._following:
            self._time, self._frame_size = time, seen.frame_size
            if pose and seen.state == Presence.TRACKED:
                self._track(pose, step, _gesture_scale(pose, geometry) if size_guessed else 1.0)
            elif self._following and self._filter:
                self._filter.coast(step)
                self._gestures.release(time)
        return self._state(seen, geometry, size_guessed)

    def _let_go(self) -> None:
        if self._following:
            self._following = False
            self._gestures.interrupt()
            self._gestures.release()

    def _track(self, pose: Pose, step: float, gesture_scale: float) -> None:
        unseen, self._tracked_at, self._size = self._time - self._tracked_at, self._time, pose.size
        motion = self._filter if self._following else None
        if motion and unseen > max(step + _SAME_INSTANT, _MAX_GESTURE_GAP):
            self._gestures.interrupt()
            (x, y, z), (now_x, now_y, now_z) = motion.position, pose.position
            if math.hypot(now_x - x * now_z / z, now_y - y * now_z / z) > _LEAP * pose.size:
                motion = None
        if gesture_scale != self._gestures.scale:
            self._gestures.scale = gesture_scale
            self._gestures.interrupt()
        if motion:
            if pose.correction:
                before = motion.position
                motion.correct(pose.correction)
                self._gestures.discount(before, motion.position)
            motion.update(pose, step, self.settings.smoothing)
        else:
            self._finds += self._filter is not None
            motion = self._filter = PoseFilter(pose, self._roll)
            self._following = True
        position = x, y, z = motion.position
        self._gestures.update(self._time, position, pose.deviations.depth * motion.depth_roughness * -z, self.settings)
        if self._rest is None:
            self._rest = _Rest((x / pose.size, y / pose.size, z / pose.size), motion.rotation, self._roll.angle)

    def _state(self, seen: Observation, geometry: Geometry | None, size_guessed: bool) -> ObjectState:
        state = ObjectState(
            seen.state,
            seen.box,
            seen.confidence,
            (0.0, 0.0, -ASSUMED_DEPTH),
            buttons=self._gestures.edges.copy(),
            finds=self._finds,
            size_guessed=size_guessed,
            geometry=geometry,
        )
        if seen.pose:
            state.size, state.axes = seen.pose.size, seen.pose.axes
        if self._filter:
            state.position, state.rotation, state.angle = self._filter.position, self._filter.rotation, self._roll.angle
            if self._following:
                state.velocity, state.angular_velocity = self._filter.velocity, self._filter.angular_velocity
        if self._following and self._rest:
            self._set_input(state, self._rest)
        return state

    def _set_input(self, state: ObjectState, rest: _Rest) -> None:
        settings = self.settings
        x, y, z = (now - then * self._size for now, then in zip(state.position, rest.position, strict=True))
        state.stick = stick(x, y, settings.stick_dead_zone, settings.stick_range)
        state.depth = deflection(z, settings.depth_dead_zone, settings.depth_range)
        state.twist = deflection(state.angle - rest.angle, settings.twist_dead_zone, settings.twist_range)
        if angle_of(multiply(state.rotation, inverse(rest.rotation))) > settings.tilt_dead_zone:
            right, up = turn_from_rest(state.rotation, rest.rotation, self._pointing)
            state.tilt = stick(right, up, settings.tilt_dead_zone, settings.tilt_range)
        elif state.geometry:  # here a refined direction changes nothing
            self._pointing = state.geometry.pointing


def _gesture_scale(pose: Pose, geometry: Geometry | None) -> float:
    """What looks large is as likely near as big. So gestures take a guessed size half way to a typical one, if less."""
    return 1.0 if geometry and geometry.kind == Kind.STICK else min(math.sqrt(_TYPICAL_SIZE / pose.size), 1.0)
