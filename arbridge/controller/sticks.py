"""Analogue axes about a rest point."""

import math


def deflection(offset: float, dead_zone: float, reach: float) -> float:
    """−1 to 1: zero within `dead_zone`, rising from there with no step, full at `reach`."""
    if abs(offset) <= dead_zone:
        return 0.0
    return math.copysign(min((abs(offset) - dead_zone) / (reach - dead_zone), 1.0), offset)


def stick(right: float, up: float, dead_zone: float, reach: float) -> tuple[float, float]:
    """A point in the unit circle. The dead zone is round, so it never bends the direction."""
    distance = math.hypot(right, up)
    if distance <= dead_zone:
        return 0.0, 0.0
    scale = deflection(distance, dead_zone, reach) / distance
    return right * scale, up * scale
