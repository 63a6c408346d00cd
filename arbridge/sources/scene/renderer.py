"""Put bodies in front of a background, light them, add a sensor's noise, and tell the truth about the result."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from arbridge.sources.scene.bodies import Body
from arbridge.sources.scene.space import BodyPose
from arbridge.state import Box, Lens, Mask, Quaternion, Rect, Vector

WHITE: Vector = (1.0, 1.0, 1.0)
_NOISE_SHIFTS = 1 << 20


@dataclass(frozen=True, slots=True)
class Thing:
    """A body in its place."""

    body: Body
    pose: BodyPose
    blur: Sequence[BodyPose] = ()
    """For motion blur: poses spread over the exposure, drawn averaged. The truth is still that of `pose`."""
    depth: float | None = None
    """It hides, and is hidden, as if its centre were this many metres away."""


@dataclass(frozen=True, slots=True)
class Truth:
    """What a perfect tracker would say about one thing."""

    box: Box
    """The exact bounds of the whole outline, hidden or outside the frame as it may be. Zeros if behind the camera."""
    mask: Mask
    """The pixels of which it covers at least half, and which nothing nearer hides."""
    visible: float
    """The share of its outline's area that is in the frame and not hidden."""
    position: Vector
    rotation: Quaternion
    size: float
    """The diameter or longer side, in metres."""
    frame_size: tuple[int, int]

    def full_mask(self) -> np.ndarray:
        """`mask` at the size of the frame."""
        full = np.zeros(self.frame_size[::-1], np.uint8)
        full[region(self.mask.rect)] = self.mask.pixels
        return full


class Renderer:
    """Draws things, nearest centre in front, with exact perspective and anti-aliased edges.

    Parameters
    ----------
    lens
        The camera, and so the size of the pictures.
    background
        Any BGR picture, scaled and cropped to fill the frame.
    noise
        The sensor's standard deviation, in grey levels.
    """

    def __init__(self, lens: Lens, background: np.ndarray, *, noise: float = 0.0) -> None:
        self.lens = lens
        self._frame: Rect = (0, 0, lens.width, lens.height)
        self._background = filled(background, (lens.width, lens.height))
        self._noise = _noise(self._background.size + _NOISE_SHIFTS, noise) if noise else None

    def render(self, things: Mapping[str, Thing], *, lamp: Vector = WHITE, seed: int = 0) -> np.ndarray:
        """A new BGR picture. `lamp` multiplies linear red, green and blue; `seed` chooses the noise."""
        pixels = self._background.copy()
        for _, thing in _far_to_near(things):
            self._draw(pixels, thing)
        if tuple(lamp) != WHITE:
            cv2.LUT(pixels, _lamp_table(lamp), dst=pixels)
        if self._noise is not None:
            shift = int(np.random.default_rng(seed).integers(_NOISE_SHIFTS))
            up, down = (part[shift : shift + pixels.size].reshape(pixels.shape) for part in self._noise)
            cv2.subtract(cv2.add(pixels, up, dst=pixels), down, dst=pixels)
        return pixels

    def truth(self, things: Mapping[str, Thing]) -> dict[str, Truth]:
        size = width, height = self.lens.width, self.lens.height
        reach = (-width, -height, 3 * width, 3 * height)
        hidden = np.zeros((height, width), bool)
        found = {}
        for name, thing in reversed(_far_to_near(things)):
            body, pose = thing.body, thing.pose
            box = body.box(pose, self.lens)
            rect = around([box], self._frame)
            mask, visible = np.zeros((rect[3], rect[2]), bool), 0.0
            if mask.size:
                whole = around([box], reach)
                outline = body.paint(pose, self.lens, whole)[1] >= 0.5
                mask = outline[region(rect, within=whole)] & ~hidden[region(rect)]
                hidden[region(rect)] |= mask
                visible = int(mask.sum()) / max(int(outline.sum()), 1)
            solid = Mask(rect, mask * np.uint8(255))
            found[name] = Truth(box or (0, 0, 0, 0), solid, visible, pose.position, pose.rotation, body.size, size)
        return {name: found[name] for name in things}

    def _draw(self, pixels: np.ndarray, thing: Thing) -> None:
        exposure = thing.blur or [thing.pose]
        boxes = [thing.body.box(pose, self.lens) for pose in exposure]
        rect = around(boxes, self._frame)
        if not rect[2] * rect[3]:
            return
        behind = pixels[region(rect)]
        layers = (thing.body.paint(pose, self.lens, rect) for pose, box in zip(exposure, boxes, strict=True) if box)
        moments = [cv2.blendLinear(colour, behind, coverage, 1 - coverage) for colour, coverage in layers]
        behind[:] = moments[0] if len(moments) == 1 else np.mean(moments, axis=0, dtype=np.float32) + 0.5


def filled(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The middle of `picture`, scaled to `size` without stretching."""
    height, width = picture.shape[:2]
    scale = min(width / size[0], height / size[1])
    w, h = max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
    middle = picture[region(((width - w) // 2, (height - h) // 2, w, h))]
    return cv2.resize(middle, size, interpolation=cv2.INTER_AREA if scale > 1 else cv2.INTER_CUBIC)


def _far_to_near(things: Mapping[str, Thing]) -> list[tuple[str, Thing]]:
    return sorted(things.items(), key=lambda item: -(item[1].depth or -item[1].pose.position[2]))


def around(boxes: Sequence[Box | None], bounds: Rect) -> Rect:
    """The pixels within `bounds` that the boxes or their soft edges touch."""
    corners = np.array([(x - 1, y - 1, x + w + 1, y + h + 1) for x, y, w, h in filter(None, boxes)] or [(0, 0, 0, 0)])
    corners = corners.reshape(-1, 2).clip(bounds[:2], np.add(bounds[:2], bounds[2:]))
    (left, top), (right, bottom) = map(math.floor, corners.min(axis=0)), map(math.ceil, corners.max(axis=0))
    return left, top, right - left, bottom - top


def region(rect: Rect, within: Rect = (0, 0, 0, 0)) -> tuple[slice, slice]:
    x, y = rect[0] - within[0], rect[1] - within[1]
    return slice(y, y + rect[3]), slice(x, x + rect[2])


def _lamp_table(lamp: Vector) -> np.ndarray:
    """Each sRGB level of each channel after its light is multiplied."""
    level = np.arange(256)[:, None] / 255
    light = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4) * lamp[::-1]
    lit = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint(lit.clip(0, 1) * 255).astype(np.uint8)[None]


@functools.lru_cache(maxsize=2)
def _noise(count: int, deviation: float) -> tuple[np.ndarray, np.ndarray]:
    """Gaussian noise as its positive and negative parts, since saturating uint8 sums are the cheapest there are."""
    noise = np.rint(np.random.default_rng(0).standard_normal(count, np.float32) * deviation)
    return noise.clip(0, 255).astype(np.uint8), (-noise).clip(0, 255).astype(np.uint8)
