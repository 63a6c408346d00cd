"""The one check for a number that a person or a game gives."""

from numbers import Real

from arbridge.errors import InputError


def as_number(what: str, value: object, low: float, high: float, unit: str = "") -> float:
    """`value` as a float from `low` to `high`."""
    number = value if isinstance(value, Real) and not isinstance(value, bool) else None
    if number is None or not low <= number <= high:  # type: ignore[operator]
        raise InputError(f"{what} must be a number from {low:g} to {f'{high:g} {unit}'.strip()}, not {value!r:.40}")
    return float(number)


def as_size(size: object) -> float:
    """An object's size in metres."""
    return as_number("size", size, 0.001, 100, "metres")
