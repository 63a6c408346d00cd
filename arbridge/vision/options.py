"""The check that every method's numeric options go through."""

from numbers import Integral, Real

from arbridge.errors import InputError


def check_option(name: str, value: object, low: float, high: float, *, whole: bool = False) -> None:
    """Refuse `value` unless it is a number from `low` to `high`."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high):  # type: ignore[operator]
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} from {low:g} to {high:g}, not {value!r}")
