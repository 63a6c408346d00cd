"""The pictures that show how an object is told from its room."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

import cv2
import numpy as np

from arbridge.preview import paint
from arbridge.preview.overlay import tint
from arbridge.preview.paint import Colour
from arbridge.state import ObjectState
from arbridge.vision.colour.uv import uv_probability_map
from arbridge.vision.mcd.distance import colour_distance_map

_DISTANCE_SIDE = 480
_DISTANCE_GAIN = 2.5


def segmentation(
    size: tuple[int, int], objects: Mapping[str, ObjectState], colours: Mapping[str, Colour], scale: float
) -> np.ndarray:
    """Each object's mask on black. `size` is that of the frame magnified by `scale`."""
    pane = np.zeros((size[1], size[0], 3), np.uint8)
    for name, state in objects.items():
        if state.mask is not None:
            tint(pane, state.mask, scale, colours[name], 1.0)
    return pane


def uv_probability(picture: np.ndarray, state: ObjectState | None, scale: float, side: int) -> np.ndarray:
    """The plane of colours, U to the right and V up, lit where a colour in `picture` is likely to be the object."""
    on_object = np.zeros_like(picture)
    if state is not None and state.mask is not None:
        tint(on_object, state.mask, scale, paint.INK, 1.0)
    probability = uv_probability_map(picture, cv2.extractChannel(on_object, 0))[::-1]
    light = cv2.resize(0.2 + 0.8 * probability, (side, side), interpolation=cv2.INTER_NEAREST)
    return cv2.multiply(_uv_plane(side), cv2.cvtColor(light, cv2.COLOR_GRAY2BGR), dtype=cv2.CV_8U)


def colour_distance(picture: np.ndarray) -> np.ndarray:
    """Bright where a pixel's colour differs most from its neighbours'."""
    shrink = min(_DISTANCE_SIDE / max(picture.shape), 1.0)
    small = cv2.resize(picture, None, fx=shrink, fy=shrink)
    distance = cv2.convertScaleAbs(colour_distance_map(small), alpha=_DISTANCE_GAIN)
    return cv2.applyColorMap(cv2.resize(distance, picture.shape[1::-1]), cv2.COLORMAP_INFERNO)


def warm_up() -> None:
    """Compile now, so that a key press never stalls the stream."""
    colour_distance(np.zeros((32, 32, 3), np.uint8))


@cache
def _uv_plane(side: int) -> np.ndarray:
    u, v = np.meshgrid(np.linspace(0, 255, side), np.linspace(255, 0, side))
    return cv2.cvtColor(np.dstack((np.full_like(u, 170), v, u)).astype(np.uint8), cv2.COLOR_YCrCb2BGR)
