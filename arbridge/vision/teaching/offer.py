"""Whether what is in the ring is being held up, or just happens to be there.

The test is common fate. A held thing moves, and nothing goes with it but one arm. A room stands still, or moves all
together; a print goes with its shirt; and a head cannot go far without its shoulders. Shoulders can be
dark on dark or out of the picture, so what passes must also not look like a face.

Lengths are in sizes of the thing, unless they say otherwise. The constants were chosen by eye, on drawn players and on
the cases of testkit/offers.py that are not held back.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from arbridge.vision.teaching.candidate import Ring, RingCandidate, find_candidate
from arbridge.vision.teaching.faces import is_face
from arbridge.vision.teaching.trajectories import FlowHistory, FlowSample, Trajectories, unchanged, values_at

_TRAVEL = 0.15
_TRAVEL_OF_PERSON = 0.6
"""For what may be part of a person: further than a nod or a turn takes a face."""
_LEAST_SHIFT = 2.0
"""Pixels of a sample. Less is noise."""
_LEAST_TRACED = 0.25
_ONE_THING = 0.6
"""The share of a thing's edges that must agree on where it was."""
_OTHER_SHADE = 35
"""Grey levels of a sample."""
_ALONG = 0.35
"""An edge goes with the thing if it covers this share of the way, as shoulders do when a head leans."""
_MOST_COMPANY, _MOST_SHOULDER = 1.0, 0.35
_NEIGHBOURHOOD = 4.0
"""In radii of the ring, or of the thing if that is larger."""
_ARM_DIRECTIONS = np.exp(2j * np.pi * np.arange(16) / 16)
_ARM_HALF_WIDTH, _ARM_SPREAD = 0.6, 0.35
_HALF_WIDTH = 0.55
"""Of a head, or of a stick with room to spare."""


class _Move(NamedTuple):
    """A thing's furthest move.

    Attributes
    ----------
    company
        The length of the edges that went with it, but for those that one arm could account for.
    shoulder
        The length of the edges below it that did not stay behind, on the side that has fewer.
    """

    travel: float = 0.0
    company: float = 0.0
    shoulder: float = 0.0


class OfferDetector:
    """Watches one ring. What has been offered may then be held still, for as long as it stays the same thing."""

    def __init__(self, ring: Ring) -> None:
        self._ring = ring
        self._flows = FlowHistory()
        self._offered: tuple[FlowSample, np.ndarray] | None = None
        self._attached_in: FlowSample | None = None
        self._doubted = False
        self._face_at = -np.inf
        """When the thing was last a face. No move from before then counts."""

    def is_offered(self, frame: np.ndarray, samples: Sequence[FlowSample]) -> bool:
        """Whether what the ring would teach in `frame` is held up. The last of `samples` is of that frame."""
        height, width = samples[-1].grey.shape
        if (thing := find_candidate(frame, self._ring, (width, height))) is None:
            return False
        samples = [sample for sample in samples if sample.time >= self._face_at]
        paths = self._flows.trace(samples)
        move = _furthest_move(thing, paths, samples, self._ring[2] * width / frame.shape[1])
        attached = move.company > _MOST_COMPANY or (thing.may_be_person and move.shoulder > _MOST_SHOULDER)
        if attached:
            self._attached_in = samples[-1]
        moved = move.travel >= (_TRAVEL_OF_PERSON if thing.may_be_person else _TRAVEL)
        if not ((moved and not attached) or self._is_as_offered(thing, paths, samples)):
            return thing.unmistakable and self._attached_in not in samples
        if not thing.unmistakable and is_face(thing, samples[-1].grey):
            # The cascade has a false alarm now and then, so what was offered is given up only at the second.
            if not self._offered or self._doubted:
                self._offered, self._face_at = None, samples[-1].time
            self._doubted = self._offered is not None
            return False
        self._offered = samples[-1], thing.mask
        return True

    def _is_as_offered(self, thing: RingCandidate, paths: Trajectories, samples: Sequence[FlowSample]) -> bool:
        """Whether its edges lead back to what was offered, and not to a face that was behind or beside that."""
        own = _on(thing.mask, paths.points)
        if not (self._offered and self._offered[0] in samples[:-1] and own.any()):
            return False
        sample, mask = self._offered
        # A mask may have taken in the outline of a head behind the thing, and that outline stays when the thing goes.
        if abs(np.median(samples[-1].grey[thing.mask > 0]) - np.median(sample.grey[mask > 0])) > _OTHER_SHADE:
            return False
        then = paths.points[own] + paths.shifts[len(samples) - 2 - samples.index(sample), own]
        return bool(_on(mask, then).mean() >= _ONE_THING and np.sum(mask) >= _ONE_THING * np.sum(thing.mask))


def _furthest_move(thing: RingCandidate, paths: Trajectories, samples: Sequence[FlowSample], radius: float) -> _Move:
    shifts = paths.shifts[..., 0] + 1j * paths.shifts[..., 1]
    ways = _ways(shifts[:, _on(thing.mask, paths.points)])
    distances = np.abs(ways)
    if distances.max(initial=0) < _LEAST_SHIFT:
        return _Move()
    furthest = distances.argmax()
    places = (paths.points @ (1, 1j) - thing.centre) / thing.size
    away = values_at(cv2.distanceTransform(1 - thing.mask, cv2.DIST_L2, 3), paths.points)
    near = (away > 2 + 0.15 * thing.size) & (np.abs(places) < _NEIGHBOURHOOD * max(radius / thing.size, 0.5))
    if thing.axis:  # a stick goes on beyond the ring
        near &= np.abs((places / thing.axis).imag) > _HALF_WIDTH
    # Flow drags some background along. That is known by having been the same while the thing was elsewhere.
    elsewhere = np.flatnonzero(distances > 0.7 * distances[furthest])
    for step in {furthest, *elsewhere[[0, len(elsewhere) // 2, -1]]}:
        near &= ~values_at(unchanged(samples[-1], samples[-2 - step]), paths.points)
    share = shifts[furthest] / ways[furthest]
    along = (share.real > _ALONG) & (np.abs(share - 1) < 1)
    # The outline of a plain shirt is soon lost against the room, so for shoulders a lost edge counts too.
    company, shoulder = _beside_arm(places[near & along]), _on_both_sides(places[near & (along | np.isnan(share))])
    travel = np.abs(ways[furthest] - np.append(ways, 0)).max()  # a wave ends in its middle
    return _Move(travel / thing.size, company / thing.size, shoulder / thing.size)


def _ways(shifts: np.ndarray) -> np.ndarray:
    """A thing's shift to each earlier sample in which enough of its edges are found; 0 unless they went as one."""
    ways = []
    for shift in shifts:
        traced = shift[np.isfinite(shift)]
        if len(traced) <= max(_LEAST_TRACED * len(shift), 4):
            break
        way = complex(np.median(traced.real), np.median(traced.imag))
        ways.append(way if np.mean(np.abs(traced - way) < abs(way) / 2) >= _ONE_THING else 0j)
    return np.array(ways)


def _beside_arm(places: np.ndarray) -> int:
    """How many of the `places` lie outside the arm that covers the most."""
    turned = places / _ARM_DIRECTIONS[:, None]
    outside = (turned.real < 0) | (np.abs(turned.imag) > _ARM_HALF_WIDTH + _ARM_SPREAD * turned.real)
    return int(outside.sum(axis=1).min())


def _on_both_sides(places: np.ndarray) -> int:
    below = places.real[places.imag > 0]
    return int(min(np.sum(below < -_HALF_WIDTH), np.sum(below > _HALF_WIDTH)))


def _on(mask: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Which of the `points` are on the mask or its outline."""
    return (values_at(cv2.dilate(mask, np.ones((5, 5), np.uint8)), points) > 0) & np.isfinite(points[:, 0])
