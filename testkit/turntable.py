"""A printed box that turns about its upright axis in front of a grey room. No pixel of it has much blue."""

from functools import cache

import cv2
import numpy as np

from arbridge.lens import lens_from_fov, project
from testkit import clips

SIDES = np.array((0.10, 0.14, 0.06))
PLACE = np.array((0, 0, -0.5))
FOV = 40
LENS = lens_from_fov(*clips.SIZE, FOV)
MOST_BLUE = 40
HUES = {"front": (0, 0.3, 1), "right": (0, 1, 1), "back": (0, 1, 0.3), "left": (0, 0.65, 1)}
"""Each side's print is a patchwork of these BGR colours, with its own in the middle."""
_TEXELS = 96


def _turn(degrees):
    return cv2.Rodrigues(np.array((0, np.radians(degrees), 0)))[0]


@cache
def _print(side):
    random, hues = np.random.default_rng(side), np.array(list(HUES.values()))
    blocks = random.choice((120, 250), (11, 9, 1)) * random.choice(hues, (11, 9))
    blocks[4:7, 3:6] = 250 * hues[side]
    return cv2.resize(blocks.astype(np.uint8), (_TEXELS, _TEXELS), interpolation=cv2.INTER_NEAREST)


def rotation(degrees):
    """Turned so that the camera sees it from `degrees` round its y axis, from +z towards +x."""
    return _turn(-degrees)


def shot(degrees, place=PLACE):
    """The picture, and the box's mask in it."""
    picture = cv2.cvtColor(clips.picture(None)[..., 0].clip(100), cv2.COLOR_GRAY2BGR)
    mask = np.zeros(picture.shape[:2], np.uint8)
    square = np.array(((-1, 1, 1), (1, 1, 1), (1, -1, 1), (-1, -1, 1))) / 2
    for side in range(4):
        corners = square @ _turn(90 * side).T * SIDES @ rotation(degrees).T + place
        if np.cross(corners[3] - corners[0], corners[1] - corners[0]).dot(corners[0]) < 0:
            pixels = np.column_stack(project(LENS, *(corners[:, :2] / -corners[:, 2:]).T)) - 0.5
            texels = (square[:, :2] * (1, -1) + 0.5) * _TEXELS - 0.5
            warp = cv2.getPerspectiveTransform(np.float32(texels), np.float32(pixels))
            face = cv2.fillConvexPoly(np.zeros_like(mask), np.int32(pixels * 16), 255, shift=4)
            printed = cv2.warpPerspective(_print(side), warp, clips.SIZE, borderMode=cv2.BORDER_REPLICATE)
            picture[face > 0], mask = printed[face > 0], mask | face
    return picture, mask


def box(degrees=0):
    return cv2.boundingRect(shot(degrees)[1])


SIZE = max(box()[2:]) * -PLACE[2] / LENS.fx
"""As `--size` takes it."""
