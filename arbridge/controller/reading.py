"""One unfiltered pose a frame: the geometric fit where there is one, else the tracker's box, joined without a jump."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from arbridge.lens import magnification, ray
from arbridge.quaternions import from_rotation_vector, to_tilt_and_roll
from arbridge.state import Axes, Lens
from arbridge.vision.geometry.measurement import Fit, Measurement

if TYPE_CHECKING:
    from arbridge.vision.observation import Observation

# How much a tracker's observation wavers from frame to frame: in spans, in spans, in radians.
_BOX_CENTRE_NOISE = 0.004
_BOX_SPAN_NOISE = 0.007
_BOX_ANGLE_NOISE = 0.01
_BRIEF_SECONDS = 0.15
"""A gap in the fits that is over before the box can have strayed."""
_LEARN_SECONDS = 0.1
_EASE_SECONDS = 0.25
_FLATTEN_SECONDS = 1.0


class Reading(NamedTuple):
    """A pose in the terms in which a camera's errors are independent, and their standard deviations."""

    right: float
    """Metres per metre of depth, as is `up`."""
    up: float
    log_depth: float
    """Of the depth in multiples of the object's size."""
    roll: float
    tilt_x: float
    tilt_y: float
    direction_noise: float
    depth_noise: float
    roll_noise: float
    tilt_noise: float


class Reader:
    """Learns how the box differs from the fit while both are there, and carries that over while only the box is.

    Attributes
    ----------
    axes
        Those that the last reading observed.
    """

    def __init__(self) -> None:
        self.axes = Axes.ROLL
        self._correction: list[float] | None = None
        self._debt = [0.0] * 6
        """What is left of the step that the fit's return would have made."""
        self._unfitted = 0.0
        self._roll = 0.0

    def restart(self) -> None:
        """The next reading need not join up with the last."""
        self._correction, self._debt, self._unfitted = None, [0.0] * 6, 0.0

    def read(self, seen: Observation, measurement: Measurement, lens: Lens, step: float) -> Reading:
        box = _from_box(seen, measurement, lens)
        joined = box[:6] if self._correction is None else self._corrected(box, self._correction, step)
        if measurement.fit is None:
            self._unfitted += step
            stale = self._unfitted > _BRIEF_SECONDS or self._correction is None
            self.axes = Axes.ROLL if measurement.axes == Axes.ALL and stale else measurement.axes
            self._roll = joined[3]
            return Reading._make([*joined, *box[6:]])
        fit = _from_fit(measurement.fit, lens, box, self._roll if not self._unfitted else joined[3])
        if self._unfitted > _BRIEF_SECONDS:
            self._debt = [was - now for was, now in zip(joined, fit, strict=False)]
        else:
            keep = math.exp(-step / _EASE_SECONDS)
            self._debt = [debt * keep for debt in self._debt]
        pose = [value + debt for value, debt in zip(fit, self._debt, strict=False)]
        difference = [value - coarse for value, coarse in zip(pose, box, strict=False)]
        if self._correction is not None:
            keep = math.exp(-step / _LEARN_SECONDS)
            difference[:3] = [
                new + keep * (old - new) for new, old in zip(difference[:3], self._correction, strict=False)
            ]
        self._correction, self._unfitted, self._roll, self.axes = difference, 0.0, fit.roll, measurement.axes
        return Reading._make([*pose, *fit[6:]])

    def _corrected(self, box: Reading, correction: list[float], step: float) -> tuple[float, ...]:
        if self._unfitted > _BRIEF_SECONDS:  # a tilt that nothing observes any more is given up slowly
            correction[4:] = [tilt * math.exp(-step / _FLATTEN_SECONDS) for tilt in correction[4:]]
        return tuple([value + change for value, change in zip(box, correction, strict=False)])


def _from_box(seen: Observation, measurement: Measurement, lens: Lens) -> Reading:
    x, y = seen.centre
    x, y = min(max(x, 0.0), lens.width), min(max(y, 0.0), lens.height)  # distortion is known only within the frame
    right, up = ray(lens, x, y)
    span = max(seen.span, 1.0) / lens.fx
    r2 = right * right + up * up
    span /= math.sqrt(math.prod(magnification(lens, r2)))
    if measurement.is_ball:  # off centre, a ball's outline is stretched away from the middle
        span /= (1 + r2) ** 0.25
    right, up = right + (seen.centre[0] - x) / lens.fx, up - (seen.centre[1] - y) / lens.fy
    roll = 0.0 if measurement.axes == Axes.NONE else seen.angle
    noises = _BOX_CENTRE_NOISE * span, _BOX_SPAN_NOISE, _BOX_ANGLE_NOISE, _BOX_ANGLE_NOISE
    return Reading(right, up, -math.log(span), roll, 0.0, 0.0, *noises)


def _from_fit(fit: Fit, lens: Lens, box: Reading, near_roll: float) -> Reading:
    x, y, z = fit.position
    noise = fit.noise / lens.fx
    relative = 2 * noise * -z
    roll, tilt_x, tilt_y, roll_noise, tilt_noise = box.roll, 0.0, 0.0, box.roll_noise, box.tilt_noise
    if fit.turn is not None:
        tilt_x, tilt_y, roll = to_tilt_and_roll(from_rotation_vector(fit.turn))
        roll = near_roll + math.remainder(roll - near_roll, math.tau)
        # Foreshortening tells a large tilt well; near none, only the far weaker perspective does.
        roll_noise, tilt_noise = relative, 2 * relative / (math.hypot(tilt_x, tilt_y) + 0.5 / -z)
    return Reading(x / -z, y / -z, math.log(-z), roll, tilt_x, tilt_y, noise, relative, roll_noise, tilt_noise)
