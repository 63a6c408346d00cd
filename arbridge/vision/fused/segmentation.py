"""The object's mask in one frame. The rest of the tracker uses nothing here but `segment` and `ShapePrior`."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from arbridge.vision.colour.blobs import biggest_blob
from arbridge.vision.fused.patch import NEIGHBOURS, OVAL, SIDE, ObjectPatch
from arbridge.vision.jit import kernel


class ShapePrior(NamedTuple):
    """What the mask is expected to be: two masks over a patch, and how far the second still holds, from 0 to 1."""

    recent: np.ndarray
    rigid: np.ndarray
    rigidity: float


def segment(patch: ObjectPatch, probability: np.ndarray, shape: ShapePrior, excluded: np.ndarray | None) -> np.ndarray:
    """A mask over `patch`: 0 to 1, above a half on the object, and 0 where `excluded` is true.

    Each pixel sums log-odds from its colour's `probability`, the shapes and the still background. They are smoothed
    up to the picture's edges, and the colour paper's hysteresis keeps the biggest blob.
    """
    p = patch.context.parameters.mask
    rigid_weight = p.taught_weight * (0.1 + 0.9 * shape.rigidity**p.rigid_power)
    bias = -p.balance * (p.recent_weight + rigid_weight + p.oval_weight)
    prior = cv2.addWeighted(cv2.blur(shape.recent, (5, 5)), p.recent_weight, shape.rigid, rigid_weight, bias)
    prior = cv2.add(prior, cv2.addWeighted(OVAL, p.oval_weight, patch.background, -p.background_weight, 0))
    gain = patch.context.gain / p.edge
    mask = cv2.blur(_smooth(probability, p.colour_weight, prior, patch.pixels, gain, p.smoothing), (3, 3))
    if excluded is not None:
        mask[excluded] = 0
    return cv2.copyTo(mask, cv2.dilate(biggest_blob(mask, seed=p.seed, grow=p.grow), NEIGHBOURS))


@kernel
def _smooth(
    chance: np.ndarray, by_colour: float, prior: np.ndarray, patch: np.ndarray, gain: np.ndarray, reach: float
) -> np.ndarray:
    """Sum the log-odds, let them flow down, up, right and left as far as the next edge, and squash them to 0 to 1.

    The flow is Gastal and Oliveira's recursive edge-aware filter.
    """
    f = np.float32
    p, before, pixels = chance.reshape(-1), prior.reshape(-1), patch.reshape(-1)
    odds, links = np.empty(SIDE * SIDE, np.float32), np.zeros(SIDE * SIDE, np.float32)
    for i in range(SIDE * SIDE):
        lean = f(2) * p[i] - f(1)
        odds[i] = f(by_colour) * lean * (f(1) + f(0.7) * lean * lean) + before[i]
    field, link, turned = odds.reshape(SIDE, SIDE), links.reshape(SIDE, SIDE), np.empty((SIDE, SIDE), np.float32)
    for stride in (SIDE, 1):
        later = pixels[3 * stride :]
        for i in range(SIDE * SIDE - stride):
            distance = f(1)
            for c in range(3):
                step = gain[c] * (f(later[3 * i + c]) - f(pixels[3 * i + c]))
                distance += step * step
            links[i] = f(reach) / distance
        if stride == 1:  # rows are swept as the columns of the transpose, which vectorises
            _transpose(field, turned)
            _transpose(link, field)
            field, link, turned = turned, field, link
        for y in range(1, SIDE):
            for x in range(SIDE):
                field[y, x] += link[y - 1, x] * (field[y - 1, x] - field[y, x])
        for y in range(SIDE - 2, -1, -1):
            for x in range(SIDE):
                field[y, x] += link[y, x] * (field[y + 1, x] - field[y, x])
    _transpose(field, turned)
    for y in range(SIDE):
        for x in range(SIDE):
            turned[y, x] = min(max(f(0.5) + f(0.25) * turned[y, x], f(0)), f(1))
    return turned


@kernel
def _transpose(square: np.ndarray, into: np.ndarray) -> None:
    for y in range(SIDE):
        for x in range(SIDE):
            into[y, x] = square[x, y]
