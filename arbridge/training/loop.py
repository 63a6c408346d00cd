"""The colour paper's off-line loop: train on a few masks, label the other images, and have a person correct them."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from arbridge.errors import InputError
from arbridge.limits import MAX_VIEWS, MIN_OBJECT_SIDE
from arbridge.sources.images import read_image
from arbridge.training.folders import Example
from arbridge.training.masks import read_mask, write_proposal
from arbridge.vision.colour.bayes import bayes_table
from arbridge.vision.colour.blobs import biggest_blob
from arbridge.vision.colour.method import MIN_AREA, WORKING_SIDE
from arbridge.vision.colour.uv import count_sides, uv_cells
from arbridge.vision.shrinking import resampled, shrunk
from arbridge.vision.teaching.selection import select
from arbridge.vision.view import View

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Training:
    """What the masked images teach: `views` to store, and the UV `counts` of object and background in them all."""

    views: tuple[View, ...]
    counts: np.ndarray


def learn(examples: Sequence[Example]) -> Training:
    """Read every example that has a mask, one at a time. Of many, the views are spread evenly from the first on."""
    counts: np.ndarray | int = 0
    showing = []
    for example in examples:
        if example.mask is None:
            continue
        image, mask = _read_pair(example.image, example.mask)
        counts = counts + count_sides(uv_cells(shrunk(image, WORKING_SIDE)), shrunk(mask, WORKING_SIDE) > 127)
        if mask.any():
            showing.append((example.image, example.mask))
        else:
            _log.warning("%s marks nothing, so its image counts as background.", example.mask)
    if not showing:
        raise InputError("no mask marks the object: paint it white on black in at least one")
    picks = np.linspace(0, len(showing) - 1, min(len(showing), MAX_VIEWS)).round().astype(int)
    return Training(tuple(_view(*_read_pair(*showing[pick])) for pick in picks), np.asarray(counts))


def propose(training: Training, examples: Sequence[Example]) -> int:
    """Write a proposal for each example that has no mask, and return how many.

    As in the paper, the images are labelled twice: what the first pass finds joins the training for the second.
    """
    counts, table = training.counts, bayes_table(*training.counts)
    readable = []
    for example in examples:
        if example.mask is not None:
            continue
        try:
            cells = uv_cells(shrunk(read_image(example.image), WORKING_SIDE))
        except InputError as error:
            _log.warning("Skipped: %s", error)
            continue
        readable.append(example)
        if (found := biggest_blob(table.take(cells), min_area=MIN_AREA)).any():
            counts = counts + count_sides(cells, found > 0)
    table = bayes_table(*counts)
    written = 0
    for example in readable:
        image = read_image(example.image)
        found = biggest_blob(table.take(uv_cells(shrunk(image, WORKING_SIDE))), min_area=MIN_AREA)
        enlarged = resampled(found, (image.shape[1], image.shape[0]))
        written += write_proposal(example.proposal, cv2.threshold(enlarged, 127, 255, cv2.THRESH_BINARY)[1])
    return written


def _read_pair(image_path: Path, mask_path: Path) -> tuple[np.ndarray, np.ndarray]:
    image, mask = read_image(image_path), read_mask(mask_path)
    if mask.shape != image.shape[:2]:
        sizes = [f"{picture.shape[1]}×{picture.shape[0]}" for picture in (mask, image)]
        raise InputError(f"{mask_path} is {sizes[0]}, but its image {image_path.name} is {sizes[1]}")
    if mask.any() and min(cv2.boundingRect(mask)[2:]) < MIN_OBJECT_SIDE:
        raise InputError(f"{mask_path} marks too little: an object is at least {MIN_OBJECT_SIDE} px wide and high")
    return image, mask


def _view(image: np.ndarray, mask: np.ndarray) -> View:
    return View.cut(image, *select(image, mask=mask))
