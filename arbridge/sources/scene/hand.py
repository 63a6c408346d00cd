"""A hand that holds a thing."""

import numpy as np

from arbridge.sources.scene.canvas import Colour
from arbridge.sources.scene.renderer import Thing
from arbridge.sources.scene.solids import Capsule, Capsules
from arbridge.sources.scene.space import BodyPose
from arbridge.state import Vector

SKINS: tuple[Colour, ...] = ((226, 178, 150), (196, 146, 112), (150, 104, 76), (104, 72, 56))
_FINGER, _THUMB, _PALM, _WRIST = 0.008, 0.01, 0.03, 0.027
"""Radii, in metres."""
_OVERLAP = 0.008
"""How far a finger's last joint reaches over the outline."""


def holding(thing: Thing, grip: Vector, width: float, *, skin: Colour = SKINS[1], side: int = 1) -> dict[str, Thing]:
    """An `arm` behind `thing` and `fingers` before it, to be drawn with it.

    They close on the point `grip` of its y axis, where it looks `width` metres wide. `side` is 1 for a palm on the
    right of an upright thing, and −1 for one on its left. They follow it, but do not turn as it spins about y.
    """
    at, up = thing.pose.place(grip), thing.pose.axes()[:, 1]
    out = np.cross(at, up) * side
    out /= np.linalg.norm(out) + 1e-9

    def point(outwards: float, upwards: float = 0.0) -> Vector:
        x, y, z = (outwards * out + upwards * up).tolist()
        return x, y, z

    edge = width / 2
    palm = point(edge + 0.012, -0.015)
    elbow = (palm[0] + 0.12 * float(out[0]), palm[1] - 0.4, palm[2])
    arm = [Capsule(palm, elbow, _WRIST, skin), Capsule(palm, point(0), _PALM, skin)]
    fingers = [Capsule(point(edge + 0.015, -0.01), point(edge - 0.012, 0.012), _THUMB, skin)]
    for height in (0.012, -0.005, -0.021):
        fingers.append(Capsule(point(-edge - 0.004, height), point(_OVERLAP - edge, height), _FINGER, skin))
    depth = -thing.pose.position[2]
    return {
        "arm": Thing(Capsules(arm), BodyPose(at), depth=depth + 1e-6),
        "fingers": Thing(Capsules(fingers), BodyPose(at), depth=depth - 1e-6),
    }
