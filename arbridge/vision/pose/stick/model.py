"""What is known of a stick, and the form in which it is stored."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from arbridge.errors import InputError

STATION_COUNT = 32
STATIONS = (np.arange(STATION_COUNT) + 0.5) / STATION_COUNT - 0.5
"""Places along a stick, in lengths from its centre. The tip is at +0.5."""
SHARP = np.zeros(STATION_COUNT)
"""The motion blur at each station of a stick at rest."""
MAX_LANDMARKS = 8
MIN_VISIBLE = 8
BAND, END, HAND = 0, 1, 2
"""Kinds of landmark: a change of colour, an end of the stick, and where it enters the hand."""

_VERSION = 1
_LIMITS = {
    "radii": ((STATION_COUNT,), 1e-5, 2.0),
    "colours": ((STATION_COUNT, 3), 0.0, 255.0),
    "spreads": ((STATION_COUNT,), 0.0, 500.0),
    "visible": ((STATION_COUNT,), 0.0, 1.0),
    "landmarks": ((MAX_LANDMARKS, 3), -1.0, 2.0),
    "grip": ((), -0.5, 0.5),
    "length": ((), 1e-2, 1e2),
    "distance": ((), 1e-1, 1e4),
    "heading": ((), -np.pi, np.pi),
}


@dataclass
class StickModel:
    """A solid of revolution, described at `STATIONS`.

    Attributes
    ----------
    radii
        In lengths.
    colours
        BGR, and black wherever the stick was not `visible`.
    spreads
        How far the colours across each station lie from their mean: a print changes as the stick spins.
    visible
        False where the hand covered it.
    landmarks
        Rows of place, kind and side: 1 if the stick shows on the tip's side alone, −1 on the other alone, else 0.
        Rows whose kind is negative are unused.
    grip
        The place of the hand.
    length
        In longer sides of the taught box.
    distance
        From the camera when it was taught, in lengths.
    heading
        Where it pointed when it was taught: radians from x towards y.
    """

    radii: np.ndarray
    colours: np.ndarray
    spreads: np.ndarray
    visible: np.ndarray
    landmarks: np.ndarray
    grip: float
    length: float
    distance: float
    heading: float

    def __post_init__(self) -> None:
        self.radius = float(np.median(self.radii[self.visible]))
        self.widest = float(self.radii[self.visible].max())

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {field.name: np.array(getattr(self, field.name), np.float64) for field in fields(self)}
        return {"version": np.array(_VERSION), **arrays}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> StickModel:
        """The reverse of `to_arrays`; it refuses what no stick has."""
        if _checked(arrays, "version", (), 0, np.inf) != _VERSION:
            raise InputError(f"a stored stick has version {arrays['version']}, and this release reads {_VERSION}")
        found = {name: _checked(arrays, name, *limits) for name, limits in _LIMITS.items()}
        visible = found["visible"] > 0
        if visible.sum() < MIN_VISIBLE:
            raise InputError(f"a stored stick must have at least {MIN_VISIBLE} visible stations")
        numbers = (float(found[name]) for name in ("grip", "length", "distance", "heading"))
        return cls(found["radii"], found["colours"], found["spreads"], visible, found["landmarks"], *numbers)


def _checked(
    arrays: Mapping[str, np.ndarray], name: str, shape: tuple[int, ...], low: float, high: float
) -> np.ndarray:
    if name not in arrays:
        raise InputError(f"a stored stick lacks its {name}")
    array = np.asarray(arrays[name])
    if array.shape != shape or array.dtype.kind not in "biuf" or not ((array >= low) & (array <= high)).all():
        raise InputError(f"a stored stick's {name} must be numbers from {low:g} to {high:g}, of shape {shape}")
    return np.array(array, np.float64, order="C")
