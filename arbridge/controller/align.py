"""Fits camera space to a headset's play space."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arbridge.errors import InputError
from arbridge.state import Quaternion, Vector

MAX_PAIRS = 10_000
_MAX_METRES = 1e6
_MIN_SPREAD = 0.01
"""Metres (root mean square) by which the points must stray from their best line."""
_MIN_SPREAD_SHARE = 0.05
"""The same, as a share of their spread along it."""


@dataclass(frozen=True)
class AlignmentFit:
    """``play = rotation · position + translation``, where `position` has had any mirroring undone (x negated).

    Attributes
    ----------
    residual
        The root mean square distance, in metres, between the fitted points and the given ones.
    scale
        How much farther apart the points are in play space. It is not applied: far from 1, it is the factor by which
        the object's size is wrong.
    """

    rotation: Quaternion
    translation: Vector
    residual: float
    scale: float


def fit_alignment(pairs: Sequence[Sequence[Sequence[float]]], *, mirrored: bool) -> AlignmentFit:
    """The rigid transform that best takes the first point of each pair to the second (Horn's quaternion method).

    Parameters
    ----------
    pairs
        An object's position as a state gave it, and the same place in a right-handed play space; metres.
    mirrored
        Whether those states were mirrored. No rotation can undo a mirror, so it is undone first.
    """
    points = _as_pairs(pairs)
    if mirrored:
        points[:, 0, 0] *= -1
    middle = points.mean(axis=0)
    camera, play = (points - middle).transpose(1, 0, 2)
    _refuse_line(camera, "camera")
    _refuse_line(play, "play")
    products = camera.T @ play
    skew = (products - products.T)[(1, 2, 0), (2, 0, 1)]
    trace = np.trace(products)
    form = np.block([[products + products.T - trace * np.eye(3), skew[:, None]], [skew, trace]])
    best = np.linalg.eigh(form)[1][:, -1]
    x, y, z, w = (best if best[3] >= 0 else -best).tolist()

    def turned(vectors: np.ndarray) -> np.ndarray:
        return vectors + 2 * np.cross((x, y, z), np.cross((x, y, z), vectors) + w * vectors)

    residual = np.linalg.norm(turned(camera) - play) / np.sqrt(len(points))
    scale = np.linalg.norm(play) / np.linalg.norm(camera)
    return AlignmentFit((x, y, z, w), tuple((middle[1] - turned(middle[0])).tolist()), float(residual), float(scale))


def _as_pairs(pairs: Sequence[Sequence[Sequence[float]]]) -> np.ndarray:
    try:
        if not 3 <= len(pairs) <= MAX_PAIRS:
            raise InputError(f"align needs 3 to {MAX_PAIRS} pairs of points, not {len(pairs)}")
        points = np.array(pairs, np.float64)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        points = np.empty(0)
    if points.shape[1:] != (2, 3) or not (abs(points) <= _MAX_METRES).all():
        raise InputError("each pair to align must be two points, and each point three finite numbers in metres")
    return points


def _refuse_line(centred: np.ndarray, space: str) -> None:
    along, across, _ = np.linalg.svd(centred, compute_uv=False) / np.sqrt(len(centred))
    if across < max(_MIN_SPREAD, _MIN_SPREAD_SHARE * along):
        raise InputError(f"the points lie on a line in {space} space, which leaves the turn about it open: spread them")
