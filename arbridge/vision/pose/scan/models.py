"""What can be made of a whole model, as `Lesson.model` gives it, whatever kind of object it is of."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np

from arbridge.errors import InputError
from arbridge.meshes import lathe
from arbridge.shapes import Shape, primitive
from arbridge.state import SECTORS, Kind
from arbridge.vision.pose import geometry
from arbridge.vision.pose.fitter import Model, as_section, section
from arbridge.vision.pose.rigid.camera import about_z
from arbridge.vision.pose.rigid.fit import FLIP
from arbridge.vision.pose.rigid.registration import Registration
from arbridge.vision.pose.scan.fusion import Photo
from arbridge.vision.pose.scan.keyframes import Keyframes
from arbridge.vision.pose.scan.texture import TexturedMesh, blended, textured
from arbridge.vision.pose.stick.model import STATIONS, StickModel
from arbridge.vision.view import View

_LEAST_SIDES = 3
_FAR = 100.0
"""Sizes from which a ball is taken to have been seen."""


def isolated(model: Mapping[str, np.ndarray], view: View) -> Model:
    """`model`, fit to give to others: its keyframes show the object that was taught in `view`, and nothing else."""
    if not (rigid := section(model, "rigid")):
        return dict(model)
    keyframes = Keyframes(rigid, view)
    pictures = {f"picture{k}": np.dstack(keyframes.isolated(k)[1:]) for k in range(keyframes.map.count)}
    return {**model, **as_section("rigid", pictures)}


def mesh(kind: Kind, model: Mapping[str, np.ndarray], view: View, size: float, shape: Shape | None) -> TexturedMesh:
    """In metres, in the object's frame. Raises `InputError`, whose message says why, if too little is known."""
    rigid, stick = section(model, "rigid"), section(model, "stick")
    if shape.kind == "ball" if shape else kind == Kind.BALL:
        found = _ball(view.isolated())
    elif stick and (shape is None or shape.kind == "stick"):
        found = _stick(StickModel.from_arrays(stick), by_length=shape is not None)
    elif rigid and (shape or kind == Kind.RIGID):
        keyframes = Keyframes(rigid, view)
        found = _registered(keyframes, shape) if shape else _rigid(keyframes)
    else:
        raise InputError("it is followed only in the picture, as a hand or a soft toy is, so it has no 3-D model")
    return found.moved(size)


def _ball(view: View) -> TexturedMesh:
    """The side that was taught, and its mirror image behind."""
    (x, y, w, h), ball = view.box, primitive("ball", 1.0)
    camera = np.array((*np.eye(3).ravel(), 0, 0, _FAR, _FAR * max(w, h), x + (w - 1) / 2, y + (h - 1) / 2))

    def painter(points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        points[:, 2], normals[:, 2] = abs(points[:, 2]), abs(normals[:, 2])
        return blended([Photo(camera, view.picture, view.mask)], points, normals)

    return textured(ball.vertices, ball.faces, painter)


def _stick(stick: StickModel, *, by_length: bool) -> TexturedMesh:
    """Where the hand covered it, it goes on as on either side."""
    places, heights = STATIONS[stick.visible], np.hstack((-0.5, STATIONS, 0.5))
    vertices, faces = lathe(np.interp(heights, places, stick.radii[stick.visible]), heights, (-0.5, 0.5))
    turn = about_z(stick.heading - np.pi / 2)

    def painter(points: np.ndarray, _: np.ndarray) -> np.ndarray:
        along = points @ turn[:, 1]
        return np.column_stack([np.interp(along, places, channel) for channel in stick.colours[stick.visible].T])

    return textured(vertices @ turn.T, faces, painter).moved(1.0 if by_length else stick.length)


def _rigid(keyframes: Keyframes) -> TexturedMesh:
    views = keyframes.map.views * FLIP
    sides = geometry.sides_seen(views).bit_count()
    if sides < _LEAST_SIDES and (views @ views.T).min() > np.cos((_LEAST_SIDES - 1) * np.radians(360 / SECTORS)):
        known = f"only {sides} of its {SECTORS} sides {'is' if sides == 1 else 'are'} known"
        raise InputError(f"{known}: turn it once, slowly, in `arbridge serve`, or give it a shape")
    return textured(*keyframes.surface, partial(blended, keyframes.sound_photos()))


def _registered(keyframes: Keyframes, shape: Shape) -> TexturedMesh:
    """The given shape, where the tracker puts it."""
    registration = Registration(shape.vertices / shape.size, shape.faces)
    registration.update(keyframes.map)
    vertices = (
        shape.vertices @ registration.rotation.T * (registration.scale / shape.size) + registration.centre
    ) * FLIP
    found = textured(vertices, shape.faces, partial(blended, keyframes.sound_photos()))
    return found.moved(1 / registration.scale, -registration.centre * FLIP)
