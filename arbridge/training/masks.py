"""Masks as paint programs save them, and proposed masks, which carry a seal that any edit breaks."""

import hashlib
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from arbridge.files import replacing
from arbridge.sources.images import open_image

_SEAL = "arbridge proposal"
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_CANVAS_BORDER = 0.75
"""If this much of a mask's border is bright, it was painted dark on a white canvas."""


def read_mask(path: Path) -> np.ndarray:
    """The mask in a file as uint8, 255 on the object. A file of one flat colour marks nothing."""
    levels = _levels(open_image(path))
    middle = (levels.min() + levels.max()) / 2
    bright = levels > middle
    if bright.any():  # JPEG overshoots at edges, so the extremes are not the two paints
        bright = levels > (np.median(levels[bright]) + np.median(levels[~bright])) / 2
    border = np.concatenate([bright[0], bright[-1], bright[:, 0], bright[:, -1]])
    return (~bright if border.mean() > _CANVAS_BORDER else bright).view(np.uint8) * np.uint8(255)


def write_proposal(path: Path, mask: np.ndarray) -> bool:
    """Write a sealed PNG, unless a person's work is there, and say whether it was written."""
    if path.exists() and not is_proposal(path):
        return False
    image, notes = Image.fromarray(mask), PngInfo()
    notes.add_text(_SEAL, _digest(image))
    with replacing(path) as draft:
        image.save(draft, "PNG", pnginfo=notes)
    return True


def is_proposal(path: Path) -> bool:
    """Whether the file is just as `write_proposal` left it. If not, it is a person's work."""
    image = open_image(path)
    return image.info.get(_SEAL) == _digest(image)


def _digest(image: Image.Image) -> str:
    return hashlib.sha256(image.tobytes()).hexdigest()


def _levels(image: Image.Image) -> np.ndarray:
    """Opacity if part of the picture is clear, or else brightness."""
    if image.mode in ("L", "F") or image.mode.startswith("I"):  # converting would clip what has over 8 bits
        return np.nan_to_num(np.asarray(image, np.float32))
    colours = np.asarray(image.convert("RGBA"))
    alpha = colours[..., 3]
    return alpha.astype(np.float32) if alpha.min() < alpha.max() / 2 else colours[..., :3] @ _LUMA
