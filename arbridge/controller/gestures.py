"""Buttons from motion: push, flick, shake and dwell."""

import math

from arbridge.controller.settings import Settings
from arbridge.controller.strokes import END_SHARE, Stroke, Strokes
from arbridge.state import BUTTONS, ZERO, Vector

_PULSE_SECONDS = 0.1
"""How long a push or flick holds its button."""
_PACE = 0.16
"""Seconds that a gesture would take at its top speed, about half of its length. Longer is aiming, however fast."""
_PUSH_CONE = math.tan(math.radians(30))
_SHAKE_STROKES = 4
_SHAKE_SECONDS = 0.27
"""The longest time from the end of one stroke of a shake to the end of the next."""
_CALM_SECONDS = 0.06
"""How long after a flick no stroke may follow; the turn at the end of a shake's stroke takes less."""
_RECOIL_SECONDS = 0.35
"""For this long after a gesture, a stroke the other way is the hand coming back."""
_ACROSS_BASELINE, _DEPTH_BASELINE = 0.012, 0.06
"""Seconds over which speed is measured; depth is the noisier."""
_NOISE_MARGIN = 6.0
"""A push must be this many standard deviations of the depth long."""
_REFUTED = 1.015
"""A correction that moves the object away by this factor shows that its approach was false, and ends any push."""


class Gestures:
    """Watches one object's path. `edges` counts each button's presses and releases, so it is odd while held.

    The path counts `scale` times as long as it is.
    """

    def __init__(self) -> None:
        self.edges = dict.fromkeys(BUTTONS, 0)
        self._held_until: dict[str, float] = {}
        self.scale = 1.0
        self.interrupt()

    def interrupt(self) -> None:
        """The path breaks here: no gesture spans the gap."""
        self._across, self._along = Strokes((0, 1), _ACROSS_BASELINE), Strokes((2,), _DEPTH_BASELINE)
        self._swings: list[Stroke] = []
        self._flick: Stroke | None = None
        self._recoil: Stroke | None = None
        self._lively = 0.0
        self._discounted = ZERO
        self._anchor: tuple[float, Vector] | None = None

    def discount(self, before: Vector, after: Vector) -> None:
        """The position has gone from `before` to `after`, and that was not motion."""
        self._discounted = _less(self._discounted, _less(before, after))
        if after[2] / before[2] > _REFUTED:
            self._along = Strokes((2,), _DEPTH_BASELINE)

    def release(self, time: float = math.inf) -> None:
        """Let go of the buttons whose time is up, or of all."""
        for name in [name for name, until in self._held_until.items() if until <= time]:
            del self._held_until[name]
            self.edges[name] += 1

    def update(self, time: float, position: Vector, depth_noise: float, settings: Settings) -> None:
        """Take the next position; `depth_noise` is in metres."""
        x, y, z = _less(position, self._discounted)
        moved = x * self.scale, y * self.scale, z * self.scale
        thrust = self._along.update(time, moved, settings.push_speed)
        if thrust and _is_push(thrust, position, depth_noise, settings):
            self._hold("push", time + _PULSE_SECONDS)
        stroke = self._across.update(time, moved, min(settings.flick_speed, settings.shake_speed))
        if stroke and stroke.distance > abs(stroke.travel[2]):
            self._swing(stroke, time, settings)
        if self._flick:
            self._confirm(self._flick, time)
        self._dwell(time, moved, settings)
        if self._held_until:
            self.release(time)

    def _hold(self, name: str, until: float) -> None:
        if name not in self._held_until:
            self.edges[name] += 1
        self._held_until[name] = until

    def _swing(self, stroke: Stroke, time: float, settings: Settings) -> None:
        if stroke.distance < min(settings.shake_distance, settings.flick_distance):
            return
        last = self._swings[-1] if self._swings else None
        answers = last is not None and stroke.end - last.end < _SHAKE_SECONDS and _opposed(last, stroke)
        self._swings = [*self._swings[1 - _SHAKE_STROKES :], stroke] if answers else [stroke]
        self._lively = stroke.end
        if len(self._swings) == _SHAKE_STROKES:
            self._flick = None
            if all(s.peak >= settings.shake_speed and s.distance >= settings.shake_distance for s in self._swings):
                self._hold("shake", time + _SHAKE_SECONDS)
        elif self._flick is None and len(self._swings) <= 2 and _is_flick(stroke, settings):
            recoil = self._recoil
            if not (recoil and stroke.start - recoil.end < _RECOIL_SECONDS and _opposed(recoil, stroke)):
                self._flick = stroke

    def _confirm(self, flick: Stroke, time: float) -> None:
        """A flick counts once the hand is calm; until then it may be the start of a shake."""
        if self._across.speed > END_SHARE * flick.peak:
            self._lively = time
        wait = _CALM_SECONDS if self._swings[0] is flick and len(self._swings) <= 2 else 1.5 * _CALM_SECONDS
        if time - flick.end > 2 * _SHAKE_SECONDS:
            self._flick = None
        elif time - self._lively >= wait:
            right, up, _ = flick.travel
            way = ("right" if right > 0 else "left") if abs(right) > abs(up) else ("up" if up > 0 else "down")
            self._hold(f"flick_{way}", time + _PULSE_SECONDS)
            self._flick, self._recoil = None, flick

    def _dwell(self, time: float, position: Vector, settings: Settings) -> None:
        anchor = self._anchor
        if not settings.dwell_time or anchor is None or math.dist(position[:2], anchor[1][:2]) > settings.dwell_radius:
            self._anchor = time, position
            if "dwell" in self._held_until:
                self._held_until["dwell"] = time
        elif time - anchor[0] >= settings.dwell_time:
            self._hold("dwell", math.inf)


def _less(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def _is_push(stroke: Stroke, position: Vector, noise: float, settings: Settings) -> bool:
    """It may go straight forward, or at the camera itself."""
    right, up, towards = stroke.travel
    x, y, z = position
    aside = min(math.hypot(right, up), math.hypot(right - towards * x / z, up - towards * y / z))
    shortest = max(settings.push_distance, _NOISE_MARGIN * noise, aside / _PUSH_CONE)
    speed = stroke.peak - noise / _DEPTH_BASELINE  # the top of a noisy speed is too high, so aiming would pass
    return speed >= settings.push_speed and shortest <= towards <= _PACE * speed


def _is_flick(stroke: Stroke, settings: Settings) -> bool:
    strong = stroke.distance >= settings.flick_distance and stroke.peak >= settings.flick_speed
    return strong and stroke.distance <= _PACE * stroke.peak


def _opposed(a: Stroke, b: Stroke) -> bool:
    return a.travel[0] * b.travel[0] + a.travel[1] * b.travel[1] < -0.5 * a.distance * b.distance
