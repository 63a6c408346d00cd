"""Objects with geometry for the scripted server, as a lens would see them."""

import struct
from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from arbridge.lens import project
from arbridge.limits import MAX_HULL_CORNERS, MAX_HULL_FACES
from arbridge.quaternions import rotated
from arbridge.state import IDENTITY, ZERO, Axes, Geometry, Kind, Lens, Mask
from testkit.scripted import LENS, make_object

WIDE = Lens(480, 270, 210, 209, 244, 133, k1=0.45, k2=0.02, p1=0.002, p2=-0.001, k4=0.72, k5=0.08)
"""About 120° across, with strong barrel distortion."""
_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
_FACES = np.array([triangle for a, b, c, d in _QUADS for triangle in ((a, b, c), (a, c, d))], np.uint8)


def make_box(extents=(0.08, 0.12, 0.05), **changes):
    """A rigid box that points away from the camera, and has been seen from the front."""
    half = extents[2] / 2
    hull = (_CORNERS * extents).astype(np.float32)
    box = Geometry(Kind.RIGID, ZERO, extents, IDENTITY, (0, 0, -half), (0, 0, half), (0, 0, -1), 1, hull, _FACES)
    return replace(box, **changes)


def make_stick(length=0.4, thickness=0.01):
    """It points up."""
    ends = {"tip": (0, length / 2, 0), "grip": (0, -length / 2, 0), "pointing": (0, 1, 0)}
    return make_box((thickness, length, thickness), kind=Kind.STICK, **ends)


def make_largest():
    """As many corners and faces as the protocol allows, for timing: the box's own, repeated."""
    box = make_box()
    hull, faces = np.resize(box.hull, (MAX_HULL_CORNERS, 3)), np.resize(box.faces, (MAX_HULL_FACES, 3))
    return replace(box, hull=hull, faces=faces)


def malformed_geometries(block):
    """The block of a hull with four corners: cut short, and with a wrong index, count or number."""
    wrong = [block[:end] for end in range(len(block))] + [block[:-1] + b"\x04"]
    wrong += [block[:at] + struct.pack("<I", count) + block[at + 4 :] for at in (12, 16) for count in (3, 2**32 - 1)]
    return wrong + [block[:at] + struct.pack("<f", np.nan) + block[at + 4 :] for at in (20, 44, 84, 96)]


def about(axis, angle):
    """The quaternion of a turn about x, y or z."""
    return (*(float(np.sin(angle / 2)) * (axis == each) for each in "xyz"), float(np.cos(angle / 2)))


def pixel_of(lens, point):
    return np.array(project(lens, point[0] / -point[2], point[1] / -point[2]))


def seen(geometry, position, rotation=IDENTITY, lens=LENS, **changes):
    """A tracked object whose box, outline and mask are those of its hull."""
    corners = [pixel_of(lens, np.add(position, rotated(tuple(corner), rotation))) for corner in geometry.hull]
    outline = cv2.convexHull(np.array(corners, np.float32))[:, 0]
    x, y, w, h = cv2.boundingRect(outline)
    pixels = np.zeros((h, w), np.uint8)
    cv2.fillConvexPoly(pixels, np.round((outline - (x + 0.5, y + 0.5)) * 16).astype(np.int32), 255, shift=4)
    low, high = outline.min(axis=0), outline.max(axis=0)
    fields = {"position": position, "rotation": rotation, "geometry": geometry, "outline": outline}
    fields |= {"mask": Mask((x, y, w, h), pixels), "size": max(geometry.extents)}
    fields["axes"] = Axes.DIRECTION if geometry.kind == Kind.STICK else Axes.ALL
    return make_object((*map(float, low), *map(float, high - low)), **fields | changes)


def picture_of(each, lens=LENS):
    """The object in red, on grey."""
    picture = np.full((lens.height, lens.width, 3), 90, np.uint8)
    rows, columns = np.nonzero(each.mask.pixels)
    picture[rows + each.mask.rect[1], columns + each.mask.rect[0]] = (0, 0, 255)
    return picture
