"""How a parameter is declared, listed and changed. The parameters themselves are in `parameters`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple, Self

from arbridge.checks import as_number
from arbridge.errors import InputError

Origin = Literal["derived", "chosen", "tuned"]
_RANGE = 10
"""Unless it is a switch or declares its own bound, a parameter lies from zero to this many times its default."""


class Parameter(NamedTuple):
    """One entry of a set, under a name such as "light.leak"."""

    name: str
    value: float
    origin: Origin
    meaning: str
    low: float
    high: float


def tuned(value: float, meaning: str, *, most: float | None = None) -> Any:
    """Set by its score on the tuning clips. The tuner may move it, as far as `most`."""
    return _declare(value, "tuned", meaning, most)


def chosen(value: float, meaning: str, *, most: float | None = None) -> Any:
    """Set by judgement, as a policy or a budget. The tuner leaves it alone."""
    return _declare(value, "chosen", meaning, most)


def derived(value: float, meaning: str) -> Any:
    """It follows from other parameters, and `meaning` says how."""
    return _declare(value, "derived", meaning, None)


def _declare(value: float, origin: Origin, meaning: str, most: float | None) -> Any:
    least = 1 if type(value) is int else 0
    low, high = sorted((least, _RANGE * value if most is None else most))
    return field(default=value, metadata={"origin": origin, "meaning": meaning, "low": low, "high": high})


@dataclass(frozen=True)
class ParameterSet:
    """A base for a frozen dataclass whose fields are frozen dataclasses of parameters."""

    def __iter__(self) -> Iterator[Parameter]:
        for group in fields(self):
            values = getattr(self, group.name)
            for each in fields(values):
                yield Parameter(f"{group.name}.{each.name}", getattr(values, each.name), **each.metadata)

    def changed(self, changes: Mapping[str, float]) -> Self:
        """A copy with new values for the names in `changes`."""
        known, result = {each.name: each for each in self}, self
        for name, value in changes.items():
            if name not in known:
                raise InputError(f"there is no parameter named {name!r}")
            group, _, key = name.partition(".")
            values = replace(getattr(result, group), **{key: _checked(known[name], value)})
            result = replace(result, **{group: values})
        return result


def _checked(parameter: Parameter, value: float) -> float:
    kind = type(parameter.value)
    if kind is not bool:
        return kind(as_number(parameter.name, value, parameter.low, parameter.high, whole=kind is int))
    if not isinstance(value, bool):
        raise InputError(f"{parameter.name} must be True or False, not {value!r:.40}")
    return value
