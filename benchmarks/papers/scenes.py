"""Rendered stand-ins for the colour-distance paper's videos. Each yields frames with the object's true box."""

import math
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from arbridge.sources.scene import BodyPose, Card, Renderer, Thing, lens_of, postcard, room, turned
from arbridge.state import Box
from testkit.tracking.conditions import LAMPS

SIZE = 480, 320
FRAMES = 80
Shots = Iterator[tuple[np.ndarray, Box]]

_WALL = (150, 140, 110)
_SKIN = (135, 165, 215, 255)


def dimming(seed: int) -> Shots:
    """A card bends and turns as it crosses the room, while the light fades to a tenth."""
    return _film(_bending(seed), lambda t: (0.1**t,) * 3, seed)


def lamps(seed: int) -> Shots:
    """The same card under the paper's white, blue, yellow, red and white lamps, switched abruptly."""
    return _film(_bending(seed), lambda t: tuple(LAMPS[min(int(t * 5), 4) % 4][::-1].tolist()), seed)


def crossing(seed: int, *, cluttered: bool = False) -> Shots:
    """A hand passes before a face of the same colour, in front of a bare wall or of the furnished room."""
    height = 0.012 * (seed - 2)
    hand, face = Card(_hand(), 0.11), Thing(Card(_face(), 0.2), BodyPose((0, 0, -0.8)))

    def things(t: float) -> dict[str, Thing]:
        pose = BodyPose((0.42 * (t - 0.5) * (-1) ** seed, height, -0.6), turned(roll=0.15 * math.sin(6 * t)))
        return {"it": Thing(hand, pose), "face": face}

    return _film(things, lambda _: (1, 1, 1), seed, cluttered=cluttered)


def _film(
    things_at: Callable[[float], dict[str, Thing]], lamp_at: Callable, seed: int, *, cluttered: bool = True
) -> Shots:
    renderer = Renderer(lens_of(SIZE), room(SIZE) if cluttered else np.full((32, 48, 3), _WALL, np.uint8), noise=2.0)
    for n, t in enumerate(np.linspace(0, 1, FRAMES).tolist()):
        things = things_at(t)
        box = things["it"].body.box(things["it"].pose, renderer.lens)
        yield renderer.render(things, lamp=lamp_at(t), seed=seed * FRAMES + n), box


def _bending(seed: int) -> Callable[[float], dict[str, Thing]]:
    picture = cv2.resize(postcard(seed), (148, 105), interpolation=cv2.INTER_AREA)
    rows, columns = np.indices(picture.shape[:2], np.float32)

    def things(t: float) -> dict[str, Thing]:
        ripple = 8 * t * np.sin(rows / 16 + seed), 8 * t * np.sin(columns / 20 + seed)
        bent = cv2.remap(picture, columns + ripple[0], rows + ripple[1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        place = (0.4 * (0.5 - t) * (-1) ** seed, 0.04 * (seed - 2) + 0.03 * math.sin(5 * t), -0.6)
        return {"it": Thing(Card(bent), BodyPose(place, turned(yaw=0.5 * t)))}

    return things


def _hand() -> np.ndarray:
    picture = np.full((150, 110, 4), (*_SKIN[:3], 0), np.uint8)
    for base, tip in (
        ((30, 110), (9, 70)),
        *(((32 + 16 * k, 85), (26 + 24 * k, 12 + 9 * abs(k - 1))) for k in range(4)),
    ):
        cv2.line(picture, base, tip, (95, 120, 170, 255), 17)
        cv2.line(picture, base, tip, _SKIN, 12)
    cv2.ellipse(picture, (56, 112), (35, 38), 0, 0, 360, (95, 120, 170, 255), -1)
    return cv2.ellipse(picture, (56, 108), (32, 38), 0, 0, 360, _SKIN, -1)


def _face() -> np.ndarray:
    picture = np.full((260, 200, 4), (*_SKIN[:3], 0), np.uint8)
    cv2.ellipse(picture, (100, 130), (96, 126), 0, 0, 360, _SKIN, -1)
    cv2.ellipse(picture, (100, 70), (88, 68), 0, 180, 360, (35, 45, 60, 255), -1)
    for x in (62, 138):
        cv2.ellipse(picture, (x, 115), (17, 8), 0, 0, 360, (235, 235, 235, 255), -1)
        cv2.circle(picture, (x, 115), 7, (40, 50, 70, 255), -1)
    cv2.line(picture, (100, 125), (92, 165), (105, 130, 180, 255), 4)
    return cv2.ellipse(picture, (100, 200), (32, 8), 0, 0, 360, (95, 95, 180, 255), -1)
