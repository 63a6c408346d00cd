"""Finds the pose with no help from the last frame: keyframes' thumbnails propose, and the map's landmarks decide."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from arbridge.lens import ray
from arbridge.state import Box, Lens
from arbridge.vision.pose.rigid.camera import Transform, about_z, looking_at, roll_between, rotation_of
from arbridge.vision.pose.rigid.colours import Colours
from arbridge.vision.pose.rigid.map import Map
from arbridge.vision.pose.rigid.matching import Match, match
from arbridge.vision.pose.rigid.parameters import RigidParameters
from arbridge.vision.pose.rigid.search import Template, search, shifted
from arbridge.vision.pose.rigid.viewport import Viewport

_ROLLS = np.arange(20) * math.tau / 20
_NEAR = np.array([(roll, scale) for roll in (-0.11, 0, 0.11) for scale in (0.86, 0.93, 1.0, 1.08, 1.16)])
_APART = math.cos(math.radians(14))
"""Keyframes that see the object from closer together than this propose the same."""
_KEYFRAMES_A_FRAME = 4
_SHRINK = 0.75
"""Of the viewport in which keyframes are ranked."""


class Hint(NamedTuple):
    """Where the 2-D tracker sees the object: its box, and the area of its mask in pixels."""

    box: Box
    area: float


class Sighting(NamedTuple):
    """A match, the viewport that it was made in, and P(object | colour) there."""

    viewport: Viewport
    match: Match
    probability: np.ndarray


class Relocaliser:
    def __init__(self, known: Map, colours: Colours, parameters: RigidParameters) -> None:
        self._known, self._colours, self._p = known, colours, parameters
        self._turn = 0

    def propose(self, frame: np.ndarray, lens: Lens, hint: Hint, last: Transform) -> tuple[int, Transform]:
        """Of a few keyframes, taken in turn, the one that is most like what `hint` marks; and the pose that it implies.

        Of rolls that look alike, as a chessboard's do, the nearest to `last` wins.
        """
        known, (x, y, w, h) = self._known, hint.box
        right, up = ray(lens, x + w / 2, y + h / 2)
        direction = np.array((right, -up, 1.0)) / math.hypot(right, up, 1)
        square = np.array(((-w, -h, 0), (w, h, 0))).dot(looking_at(direction)) / (2 * lens.fx)
        scale = _SHRINK * self._p.side * lens.fx / math.sqrt(hint.area)
        wide = Viewport(frame, lens, Transform(np.eye(3), direction), square, scale=scale, margin=12)
        before, best = wide.camera_for(last), (math.inf, 0, last)
        for k in self._next_keyframes(before):
            camera, pixels = known.cameras[k], known.silhouettes[k, :, :2].astype(np.float32)
            zoom, template = camera[12] / camera[11], known.keyframes[k].template
            size = math.sqrt(hint.area / max(cv2.contourArea(pixels), 1)) * zoom / lens.fx
            middle = ((pixels.min(axis=0) + pixels.max(axis=0)) / 2 - camera[13:]) / zoom - camera[9:11]
            rolls = _ROLLS + roll_between(rotation_of(camera), rotation_of(before))
            warps = np.column_stack((rolls, np.full(len(rolls), 1.04 * size)))
            centred = Template(template.offsets - middle, template.colours)
            found = search(wide.thumbnail, wide.camera, centred, warps, 3, 1 / self._colours.gain)
            costs = found[:, 0] * (1 + 0.06 * (1 - np.cos(_ROLLS)))
            n = int(costs.argmin())
            if costs[n] < best[0]:
                turn, size = about_z(rolls[n]), warps[n, 1]
                place = np.append(found[n, 1:] / wide.camera[12] / size - turn[:2, :2].dot(middle), 1 / size)
                best = costs[n], k, Transform(wide.turn.T.dot(turn).dot(rotation_of(camera)), place.dot(wide.turn))
        return best[1:]

    def verify(self, frame: np.ndarray, lens: Lens, k: int, pose: Transform, newest: int | None = None) -> Sighting:
        """The best match near `pose`, in which the object looks about as in keyframe `k`."""
        known, p, upright = self._known, self._p, rotation_of(self._known.cameras[k])
        viewport = Viewport(frame, lens, pose, known.outlines[k], scale=known.scale, margin=p.margin, upright=upright)
        found = search(
            viewport.thumbnail, viewport.camera, known.keyframes[k].template, _NEAR, 4, 1 / self._colours.gain
        )
        n = int(found[:, 0].argmin())
        camera, probability = shifted(viewport.camera, _NEAR[n], found[n, 1:]), self._colours.probability(viewport.half)
        prior = np.array((0.25, 0.25, 0.3, 0.1, 0.1, 0.1 * camera[11])) ** -2
        rough = match(known, viewport, probability, camera, prior, (1, 1), p, newest=newest)
        if rough.texture.found < 6 and rough.contour.found < 0.5 * rough.contour.sought:
            return Sighting(viewport, rough, probability)
        return Sighting(
            viewport, match(known, viewport, probability, rough.camera, prior, (1, 0), p, newest=newest), probability
        )

    def _next_keyframes(self, camera: np.ndarray) -> list[int]:
        views, distinct = self._known.views, []
        order = self._known.angles(camera).argsort()
        taken = np.zeros(len(views), bool)
        for k in (order[0], 0, *order):
            if not taken[k]:
                distinct.append(int(k))
                taken |= views.dot(views[k]) > _APART
        self._turn += 1
        rounds = -(-len(distinct) // _KEYFRAMES_A_FRAME)
        return distinct[self._turn % rounds :: rounds]
