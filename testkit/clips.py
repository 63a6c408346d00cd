"""A plain little scene with known boxes, as frames or files: an orange ball, and a green L that has a handedness."""

from functools import cache

import cv2
import numpy as np

from arbridge.sources import Frame

SIZE = WIDTH, HEIGHT = 320, 240
RADIUS = 20
ELL_BOX = (221, 150, 45, 50)


@cache
def _room():
    noise = np.random.default_rng(1).integers(70, 170, (HEIGHT // 8, WIDTH // 8, 1), np.uint8)
    return cv2.cvtColor(cv2.resize(noise, SIZE, interpolation=cv2.INTER_CUBIC), cv2.COLOR_GRAY2BGR)


def ell_mask():
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    x, y, w, h = ELL_BOX
    mask[y : y + h, x : x + 21] = mask[y + h - 21 : y + h, x : x + w] = 255
    return mask


def picture(ball=(80, 90), light=1.0):
    """With the ball's centre at `ball`, or no ball if that is None."""
    pixels = _room().copy()
    pixels[ell_mask() > 0] = (60, 190, 30)
    if ball:
        centre = round((ball[0] - 0.5) * 16), round((ball[1] - 0.5) * 16)
        cv2.circle(pixels, centre, (RADIUS - 1) * 16, (20, 110, 245), cv2.FILLED, cv2.LINE_AA, 4)
    return cv2.convertScaleAbs(pixels, alpha=light)


def ball_at(index):
    """It drifts right and up."""
    return 80 + 2 * index, 90 - index / 2


def ball_box(index=0):
    x, y = ball_at(index)
    return x - RADIUS, y - RADIUS, 2 * RADIUS, 2 * RADIUS


def frame(index, pixels=None):
    return Frame(picture(ball_at(index)) if pixels is None else pixels, 0.0, index / 30, index)


def box_option(name, box):
    return "--box", f"{name}={','.join(map(str, box))}"


def write_images(folder, pictures):
    folder.mkdir(parents=True)
    for index, pixels in enumerate(pictures):
        (folder / f"{index}.png").write_bytes(cv2.imencode(".png", pixels)[1].tobytes())
    return folder


def write_clip(folder, frames=20):
    return write_images(folder, (picture(ball_at(index)) for index in range(frames)))
