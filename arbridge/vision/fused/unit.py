"""The clamp with which a measurement becomes a degree of trust."""


def unit(value: float) -> float:
    return min(max(value, 0.0), 1.0)
