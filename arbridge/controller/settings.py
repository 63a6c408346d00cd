"""What a game may set, in physical units."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from arbridge.checks import as_number
from arbridge.errors import InputError


def _setting(default: float, low: float, high: float, unit: str = "") -> Any:
    return field(default=default, metadata={"range": (low, high, unit)})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How an object's motion becomes input. docs/controller.md explains each setting."""

    smoothing: float = _setting(1.0, 0, 10)
    stick_range: float = _setting(0.12, 0.001, 10, "metres")
    stick_dead_zone: float = _setting(0.01, 0, 10, "metres")
    depth_range: float = _setting(0.15, 0.001, 10, "metres")
    depth_dead_zone: float = _setting(0.02, 0, 10, "metres")
    twist_range: float = _setting(0.8, 0.01, 100, "radians")
    twist_dead_zone: float = _setting(0.08, 0, 100, "radians")
    tilt_range: float = _setting(0.6, 0.01, 3, "radians")
    tilt_dead_zone: float = _setting(0.08, 0, 3, "radians")
    push_distance: float = _setting(0.08, 0.005, 10, "metres")
    push_speed: float = _setting(0.6, 0.05, 100, "metres a second")
    flick_distance: float = _setting(0.07, 0.005, 10, "metres")
    flick_speed: float = _setting(0.65, 0.05, 100, "metres a second")
    shake_distance: float = _setting(0.03, 0.005, 10, "metres")
    shake_speed: float = _setting(0.3, 0.05, 100, "metres a second")
    dwell_time: float = _setting(0.0, 0, 60, "seconds")
    dwell_radius: float = _setting(0.015, 0.001, 10, "metres")

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = as_number(setting.name, getattr(self, setting.name), *setting.metadata["range"])
            object.__setattr__(self, setting.name, value)
        for axis in ("stick", "depth", "twist", "tilt"):
            dead_zone, reach = getattr(self, f"{axis}_dead_zone"), getattr(self, f"{axis}_range")
            if dead_zone >= reach:
                raise InputError(f"{axis}_dead_zone ({dead_zone:g}) must be less than {axis}_range ({reach:g})")

    def changed(self, changes: Mapping[str, Any]) -> Settings:
        """A copy with `changes`, which may come straight from a client."""
        if not isinstance(changes, Mapping):
            raise InputError(f"settings must be a map of names to numbers, not {type(changes).__name__}")
        names = [setting.name for setting in fields(self)]
        for name in changes:
            if name not in names:
                raise InputError(f"there is no setting {name!r:.40}; there are {', '.join(names)}")
        return replace(self, **changes)
