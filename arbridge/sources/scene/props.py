"""The pictures on the demo's things."""

import cv2
import numpy as np

from arbridge.sources.scene.canvas import Canvas, blade, ellipse, rectangle
from arbridge.sources.scene.solids import Block
from arbridge.state import Vector

_PAPER = (250, 246, 236)
_INK = (24, 38, 84)
_HOUSES = [(226, 62, 88), (252, 206, 70), (250, 242, 226), (44, 170, 160), (238, 130, 160), (96, 110, 210)]


def postcard(seed: int = 0) -> np.ndarray:
    """A harbour town with an airmail border, 592 × 420 BGR: the shape of an A6 card. `seed` rebuilds the town."""
    random = np.random.default_rng(seed)
    card = Canvas(592, 420, _PAPER)
    card.fill(rectangle(0, 0, 592, 300), (28, 104, 214), (176, 226, 248))
    card.fill(ellipse(372, 150, 38), (255, 232, 120))
    for x, y in ((286, 142), (320, 156), (84, 138), (118, 128)):
        card.fill(ellipse(x, y, 40, 12), (255, 255, 255), alpha=0.9)
    across = np.linspace(0, 592, 15)
    for height, colour in ((168, (88, 92, 176)), (208, (30, 122, 104))):
        ridge = np.column_stack([across, height + random.uniform(-30, 26, len(across))])
        card.fill([(0, 310), *ridge, (592, 310)], colour)
    card.fill(rectangle(0, 300, 592, 120), (22, 150, 190), (14, 56, 132))
    for x, y, length in random.uniform((0, 310, 10), (592, 400, 34), (46, 3)):
        card.line([(x, y), (x + length, y)], (170, 226, 240), 2)
    _town(card, random)
    for x, y, size in ((150, 372, 56), (396, 362, 44)):
        card.fill([(x, y - size), (x + size * 0.6, y - 4), (x, y - 4)], (255, 255, 255))
        card.fill([(x - 5, y - size * 0.8), (x - 5, y - 4), (x - size * 0.5, y - 4)], (252, 206, 70))
        card.fill([(x - 32, y), (x + 38, y), (x + 24, y + 14), (x - 22, y + 14)], (226, 62, 88))
    card.text("AHOY!", (49, 103), 2.3, _INK, 6)
    card.text("AHOY!", (44, 98), 2.3, (255, 255, 255), 6)
    card.fill(rectangle(462, 42, 86, 100), _PAPER)
    card.fill(rectangle(470, 50, 70, 84), (206, 40, 92))
    angles, radii = np.arange(10) * np.pi / 5, np.tile([30, 12], 5)
    card.fill(np.column_stack([505 + radii * np.sin(angles), 94 - radii * np.cos(angles)]), _PAPER)
    card.line(ellipse(458, 122, 32), _INK, 2)

    scene = card.pixels[24:-24, 24:-24].copy()
    card.fill(rectangle(-2, -2, 596, 424), _PAPER)
    for stripe, x in enumerate(range(0, 1040, 52)):
        card.fill([(x, 0), (x + 30, 0), (x - 390, 420), (x - 420, 420)], (214, 44, 66) if stripe % 2 else (30, 70, 170))
    card.fill(rectangle(14, 14, 563, 391), _PAPER)
    card.pixels[24:-24, 24:-24] = scene
    card.mottle(random, [(3, 0.02)])
    return card.pixels


def carton(sides: Vector = (0.09, 0.14, 0.05), seed: int = 0) -> Block:
    """A printed box: each face shows a part of another town."""
    random, pictures = np.random.default_rng(seed), []
    for face, (width, height) in enumerate([(0, 1), (2, 1), (0, 1), (2, 1), (0, 2), (0, 2)]):
        scale = 360 / max(sides)
        w, h = max(round(sides[width] * scale), 16), max(round(sides[height] * scale), 16)
        x, y = int(random.integers(24, 568 - w)), min(max(250 - h // 2, 24), 396 - h)
        part = postcard(6 * seed + face)[y : y + h, x : x + w]
        pictures.append(np.ascontiguousarray(np.roll(part, face // 2, axis=2)[:, :: (-1) ** face]))
    return Block(pictures, sides)


def _town(card: Canvas, random: np.random.Generator) -> None:
    x, house = 22, int(random.integers(len(_HOUSES)))
    while x < 570:
        width, top = int(random.integers(42, 62)), int(random.integers(206, 256))
        house += int(random.integers(1, 3))
        card.fill(rectangle(x, top, width, 302 - top), _HOUSES[house % len(_HOUSES)])
        card.fill([(x - 3, top), (x + width / 2, top - 22), (x + width + 3, top)], (92, 34, 56))
        for y in range(top + 10, 284, 24):
            for share in (0.2, 0.6):
                card.fill(rectangle(x + width * share, y, 9, 13), _INK)
        x += width + 3
    card.line([(0, 303), (592, 303)], _INK, 5)


def leaf() -> np.ndarray:
    """A broad leaf, tip down, as a 320 × 480 BGRA cut-out."""
    picture, shape = Canvas(320, 480, (0, 0, 0)), Canvas(320, 480, (0, 0, 0))
    picture.fill(rectangle(-2, -2, 324, 484), (108, 176, 84), (36, 116, 70))
    picture.shadow(rectangle(160, -4, 170, 490), 0, 0.16)
    for y in range(60, 420, 44):
        reach = np.linspace(-1, 1, 21)
        picture.line(np.column_stack([160 + 160 * reach, y + 96 * np.abs(reach) ** 1.4]), (146, 200, 116), 2)
    picture.line([(160, 0), (160, 480)], (176, 214, 134), 5)
    picture.mottle(np.random.default_rng(0), [(4, 0.02), (40, 0.04)])
    shape.fill(blade((160, 44), (160, 478), 312), (255, 255, 255))
    shape.line([(160, 6), (160, 60)], (255, 255, 255), 8)
    return cv2.merge([*cv2.split(picture.pixels), shape.pixels[..., 0].copy()])
