"""Smoothing that holds a still object still and adds no lag to a moving one."""

import math
from collections.abc import Sequence

_REST_SECONDS = 0.4
"""The time over which a still signal is averaged."""
_TREND_SECONDS = 0.25
_MAX_TREND = 2.5
_COAST_SECONDS = 0.15
"""The time over which an unseen signal slows down."""
_STAMP_NOISE = 0.002
"""Seconds by which a capture time may be off, which at speed is an error of position."""
_ROUGHNESS = 0.5, 3.0
_ROUGHNESS_STEP = 1.04


class MotionFilter:
    """Filters a few numbers that move together, on uneven time steps.

    A critically damped g-h-k filter follows position, velocity and acceleration, so steady motion has no lag. Its
    bandwidth is that of the Kalman filter for the measurement's noise and for a jerk that grows with speed. Such a
    filter is restless at rest, so while the motion is no more than noise explains, the output eases over to a plain
    average, with no velocity.

    Attributes
    ----------
    value, rate
        The output, and its change in a second.
    roughness
        How much noisier the measurements have lately been than they claimed.
    """

    def __init__(self, start: Sequence[float]) -> None:
        self.value = list(start)
        self.rate = [0.0] * len(start)
        self.roughness = 1.0
        self._track = [(value, 0.0, 0.0, 0.0) for value in start]
        """Position, velocity, acceleration, and the trend: the recent mean velocity over what noise would give."""
        self._speed = self._trend = 0.0

    def update(self, measured: Sequence[float], noise: float, step: float, brisk: float, smoothing: float) -> None:
        """Take a measurement with a standard deviation of about `noise`, made `step` seconds after the last.

        `brisk` is the speed, in the signal's units a second, of a hand that moves briskly. The filter treats
        `smoothing` times the noise as noise.
        """
        step = max(step, _STAMP_NOISE)
        believed = math.hypot(noise * self.roughness, _STAMP_NOISE * self._speed)
        noise = max(believed * smoothing, 1e-9)
        jerk = 30 * (0.1 * brisk + self._speed)
        keep = math.exp(-step * (jerk * jerk / (noise * noise * step)) ** (1 / 6))
        gain = 1 - keep
        g, h, k = 1 - keep**3, 1.5 * gain * gain * (1 + keep) / step, gain**3 / (step * step)
        fade = math.exp(-step / _TREND_SECONDS)
        trend_gain = (1 - fade) * _TREND_SECONDS / (3.5 * noise)
        fade *= _MAX_TREND / max(self._trend, _MAX_TREND)  # or a quick move would be remembered for seconds
        track, miss2, speed2, stray2, trend2 = [], 0.0, 0.0, 0.0, 0.0
        for (x, v, a, trend), target, shown in zip(self._track, measured, self.value, strict=True):
            x += (v + a * step / 2) * step
            miss = target - x
            x, v = x + g * miss, v + a * step + h * miss
            trend = fade * trend + trend_gain * v
            track.append((x, v, a + k * miss, trend))
            miss2 += miss * miss
            speed2 += v * v
            stray2 += (x - shown) ** 2
            trend2 += trend * trend
        self._track, self._speed, self._trend = track, math.sqrt(speed2), math.sqrt(trend2)
        self._learn_roughness(miss2 / (believed * believed), keep)

        # Three signs of motion, each over what noise alone would give: the output strays, a sudden speed, a slow trend.
        evidence = (stray2 / (5 * noise) ** 2) ** 2 + (speed2 / (6 * noise * h) ** 2) ** 2 + trend2**3
        moving = evidence / (1 + evidence)
        follow = 1 - (1 - moving) * math.exp(-step / _REST_SECONDS)
        self.value = [shown + follow * (part[0] - shown) for part, shown in zip(track, self.value, strict=True)]
        self.rate = [moving * part[1] for part in track]

    def shift(self, offsets: Sequence[float]) -> None:
        """Move the signal and all its past by `offsets`, so that no rate comes of it."""
        self.value = [x + offset for x, offset in zip(self.value, offsets, strict=True)]
        self._track = [(x + offset, v, a, trend) for (x, v, a, trend), offset in zip(self._track, offsets, strict=True)]

    def coast(self, step: float) -> None:
        """Carry on for `step` seconds with no measurement, slowing down."""
        keep = math.exp(-step / _COAST_SECONDS)
        self.value = [x + v * _COAST_SECONDS * (1 - keep) for x, v in zip(self.value, self.rate, strict=True)]
        self.rate = [v * keep for v in self.rate]
        self._track = [(x, v, 0.0, 0.0) for x, v in zip(self.value, self.rate, strict=True)]

    def _learn_roughness(self, miss2: float, keep: float) -> None:
        """Nudge it so that half of the squared misses, in variances, exceed the median that white noise gives."""
        usual = (len(self.value) - 0.58) * 2 * (10 + keep * (5 + keep)) / (1 + keep) ** 5
        change = _ROUGHNESS_STEP if miss2 > usual else 1 / _ROUGHNESS_STEP
        self.roughness = min(max(self.roughness * change, _ROUGHNESS[0]), _ROUGHNESS[1])
