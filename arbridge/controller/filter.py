"""Smoothing that holds a still object still and adds no lag to a moving one."""

import math
from collections.abc import Sequence

_REST_SECONDS = 0.4
"""The time over which a still signal is averaged."""
_TREND_SECONDS = 0.25
_STAMP_NOISE = 0.002
"""Seconds by which a capture time may be off, which at speed is an error of position."""
_COAST_SECONDS = 0.15
"""The time over which an unseen signal slows down."""


class MotionFilter:
    """Filters a few numbers that move together, on uneven time steps.

    A critically damped g-h-k filter follows position, velocity and acceleration, so steady motion has no lag. Its
    bandwidth is that of the Kalman filter for the measurement's noise and for a jerk that grows with speed. Such a
    filter is restless at rest, so while the motion is no more than noise explains, the output eases over to a plain
    average, with no velocity.

    Parameters
    ----------
    start
        The first value.
    """

    def __init__(self, start: Sequence[float]) -> None:
        self.value = list(start)
        self.rate = [0.0] * len(start)
        self._track = [(value, 0.0, 0.0) for value in start]
        self._speed = 0.0
        self._trend = [0.0] * len(start)
        """The recent mean velocity, in which slow motion stands out from noise."""

    def update(self, measured: Sequence[float], noise: float, step: float, brisk: float) -> None:
        """Take a measurement with a standard deviation of `noise`, made `step` seconds after the last.

        `brisk` is the speed, in the signal's units a second, of a hand that moves briskly.
        """
        noise = max(math.hypot(noise, _STAMP_NOISE * self._speed), 1e-9)
        jerk = 30 * (0.1 * brisk + self._speed)
        keep = math.exp(-step * (jerk * jerk / (noise * noise * step)) ** (1 / 6))
        gain = 1 - keep
        g, h, k = 1 - keep**3, 1.5 * gain * gain * (1 + keep) / step, gain**3 / (step * step)
        track, speed2, stray2 = [], 0.0, 0.0
        for (x, v, a), target, shown in zip(self._track, measured, self.value, strict=True):
            x += (v + a * step / 2) * step
            miss = target - x
            x, v = x + g * miss, v + a * step + h * miss
            track.append((x, v, a + k * miss))
            speed2 += v * v
            stray2 += (x - shown) ** 2
        self._track, self._speed = track, math.sqrt(speed2)
        self._trend, trend2 = _trend(self._trend, track, step, noise)
        # Three signs of motion, each over what noise alone would give: the output strays, a sudden speed, a slow trend.
        evidence = (stray2 / (4 * noise) ** 2) ** 2 + (speed2 / (6 * noise * h) ** 2) ** 2 + trend2**3
        moving = evidence / (1 + evidence)
        follow = 1 - (1 - moving) * math.exp(-step / _REST_SECONDS)
        self.value = [shown + follow * (x - shown) for (x, _, _), shown in zip(track, self.value, strict=True)]
        self.rate = [moving * v for _, v, _ in track]

    def coast(self, step: float) -> None:
        """Carry on for `step` seconds with no measurement, slowing down."""
        keep = math.exp(-step / _COAST_SECONDS)
        self.value = [x + v * _COAST_SECONDS * (1 - keep) for x, v in zip(self.value, self.rate, strict=True)]
        self.rate = [v * keep for v in self.rate]
        self._track = [(x, v, 0.0) for x, v in zip(self.value, self.rate, strict=True)]


def _trend(
    before: list[float], track: list[tuple[float, float, float]], step: float, noise: float
) -> tuple[list[float], float]:
    """The new mean velocity in units of three standard deviations, and its square. It is capped so as to fade soon."""
    keep = math.exp(-step / _TREND_SECONDS)
    gain = (1 - keep) * _TREND_SECONDS / (3 * noise)
    trend = [keep * old + gain * v for old, (_, v, _) in zip(before, track, strict=True)]
    length = math.hypot(*trend)
    return ([part * 2.5 / length for part in trend] if length > 2.5 else trend), length * length
