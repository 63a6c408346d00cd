"""The shape of an object, for those who know it: a primitive, or a mesh from a file."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from arbridge.checks import as_size
from arbridge.errors import InputError
from arbridge.lengths import LARGEST_WITHOUT_UNIT, METRES, describe_lengths, parse_length, parse_lengths
from arbridge.limits import MAX_SHAPE_FACES
from arbridge.mesh_files import read_triangles
from arbridge.meshes import SEGMENTS, face_normals, lathe, simplified, wound_outwards

ShapeKind = Literal["ball", "box", "cylinder", "stick", "mesh"]

FORMS = "ball:D, box:WxHxD, cylinder:DxH, stick:LENGTH, or a .glb, .obj or .stl file"
_LENGTHS: dict[ShapeKind, int] = {"ball": 1, "box": 3, "cylinder": 2, "stick": 1}
_MESH = re.compile(r"(?P<path>.+\.(?:glb|obj|stl))(?:\s*:(?P<scale>[^:/\\]+))?", re.IGNORECASE)
_SMALLEST_WITHOUT_UNIT = 0.005
_LEAST_MILLIMETRES = {".stl": 40, ".obj": 200, ".glb": 200}
"""A mesh that is longer than this is in millimetres. They are the custom in STL; in the others, centimetres are too."""
_FLAT = 1e-4
_STICK_WIDTH = 0.04
"""In lengths. It only gives a stick's mesh a body: the tracker measures the real width."""


@dataclass(frozen=True, eq=False)
class Shape:
    """A surface of known size. The axis of a cylinder or stick is y, and a box's sides lie along x, y and z.

    Attributes
    ----------
    size
        The longest side of its bounding box, in metres.
    vertices
        N × 3 float64 metres, about the centre of that box.
    faces
        M × 3 indices, anticlockwise from outside; at most `MAX_SHAPE_FACES`.
    """

    kind: ShapeKind
    size: float
    vertices: np.ndarray
    faces: np.ndarray

    @property
    def description(self) -> str:
        """For people, such as "box, 6 × 4 × 2 cm"."""
        width, height, depth = np.ptp(self.vertices, axis=0).tolist()
        lengths = {"ball": [width], "cylinder": [width, height], "stick": [height]}
        return f"{self.kind}, {describe_lengths(*lengths.get(self.kind, (width, height, depth)))}"

    def resized(self, size: float) -> Shape:
        return replace(self, size=size, vertices=self.vertices * (size / self.size))

    def to_plain(self) -> dict[str, Any]:
        """For JSON or msgpack."""
        return {"kind": self.kind, "size": self.size, "vertices": self.vertices.tolist(), "faces": self.faces.tolist()}

    @classmethod
    def from_plain(cls, plain: Any) -> Shape:
        """The reverse of `to_plain`; it refuses what no shape has."""
        with suppress(TypeError, ValueError, LookupError, OverflowError), np.errstate(all="ignore"):
            vertices, faces = np.array(plain["vertices"], np.float64), np.array(plain["faces"], np.int64)
            shape = cls(plain["kind"], as_size(plain["size"]), vertices, faces)
            if (
                shape.kind in get_args(ShapeKind)
                and vertices.shape[1:] == faces.shape[1:] == (3,)
                and max(len(faces), len(vertices) / 3) <= MAX_SHAPE_FACES
                and 0 <= faces.min() <= faces.max() < len(vertices)
                and np.allclose((np.ptp(vertices, axis=0).max(), 2 * abs(vertices).max()), shape.size)
                and face_normals(vertices, faces).any()
            ):
                return shape
        raise InputError(f"a stored shape must have a kind, a size and 1 to {MAX_SHAPE_FACES} faces that agree with it")

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Shape)
            and self.kind == other.kind
            and np.array_equal(self.vertices, other.vertices)
            and np.array_equal(self.faces, other.faces)
        )

    def __hash__(self) -> int:
        return hash((self.kind, self.size))


Dimensions = float | Shape
"""What may be given of an object: its size in metres, or its whole shape."""


def read_shape(text: str) -> Shape:
    """One of the `FORMS`, with lengths as `parse_lengths` takes them.

    A file's name may be followed by its unit, or by the length of its longest side: `mug.stl:mm`, `mug.obj:9cm`.
    """
    if mesh := _MESH.fullmatch(text.strip().strip('"')):
        return _of_file(Path(mesh["path"]), mesh["scale"])
    word, colon, rest = text.partition(":")
    for kind, count in _LENGTHS.items():
        if colon and word.strip().lower() == kind:
            return primitive(kind, *parse_lengths(f"the size of a {kind}", rest, count))
    raise InputError(f"a shape must be {FORMS}, not {text!r:.100}")


def is_similar(a: Shape | None, b: Shape | None) -> bool:
    """Whether two shapes differ at most in size."""
    if a is None or b is None:
        return a is b
    alike = a.kind == b.kind and np.array_equal(a.faces, b.faces) and a.vertices.shape == b.vertices.shape
    return alike and np.allclose(a.vertices / a.size, b.vertices / b.size)


def resized_to(given: Dimensions | None, size: float | None) -> Dimensions | None:
    """What is `given`, with another `size` if there is one."""
    return given.resized(size) if size and isinstance(given, Shape) else size or given


def size_and_shape(given: Dimensions | None) -> tuple[float | None, Shape | None]:
    """One or the other, as `Tracker` takes them."""
    return (None, given) if isinstance(given, Shape) else (given, None)


def primitive(kind: ShapeKind, *lengths: float) -> Shape:
    """A ball's diameter, a box's three sides, a cylinder's diameter and height, or a stick's length, in metres."""
    if kind == "ball":
        latitudes = np.linspace(-np.pi / 2, np.pi / 2, SEGMENTS // 2 + 1)[1:-1]
        vertices, faces = lathe(np.cos(latitudes) / 2, np.sin(latitudes) / 2, (-0.5, 0.5))
        extents = lengths * 3
    elif kind == "box":
        vertices, faces = _cube()
        extents = lengths
    else:
        vertices, faces = lathe(np.full(2, 0.5), np.array((-0.5, 0.5)), (-0.5, 0.5))
        width, height = lengths if kind == "cylinder" else (_STICK_WIDTH * lengths[0], lengths[0])
        extents = width, height, width
    return Shape(kind, max(extents), vertices * extents, faces)


def _of_file(path: Path, scale: str | None) -> Shape:
    vertices, faces = read_triangles(path)
    if not 0 < (longest := float(np.ptp(vertices, axis=0).max())) < np.inf:
        raise InputError(f"cannot use {path}: it has no size")
    size = _size_of_file(path, longest, scale)
    vertices, faces = simplified((vertices - vertices.min(axis=0)) / longest, faces, MAX_SHAPE_FACES)
    if not face_normals(vertices, faces).any() or np.linalg.eigvalsh(np.cov(vertices.T))[0] < _FLAT**2:
        raise InputError(f"cannot use {path}: it is flat; for a card, give a thin box, such as box:86x54x1mm")
    sides = np.ptp(vertices, axis=0)
    vertices = (vertices - vertices.min(axis=0) - sides / 2) * (size / sides.max())
    return Shape("mesh", size, vertices, wound_outwards(vertices, faces))


def _size_of_file(path: Path, longest: float, scale: str | None) -> float:
    """The metres that its `longest` side has."""
    what = f"the length of {path.name}"
    if scale and (unit := scale.strip().lower()) not in METRES:
        return parse_length(what, scale)
    if scale:
        return parse_length(what, f"{longest:.6e}{unit}")
    # Exactly 1 or 2 is what a modelling program starts with, or a tool has scaled it to.
    if _SMALLEST_WITHOUT_UNIT <= longest < LARGEST_WITHOUT_UNIT - 1e-6 and abs(longest - 1) > 1e-6:
        return float(f"{longest:.6e}")
    if _LEAST_MILLIMETRES[path.suffix.lower()] < longest <= 1000 * LARGEST_WITHOUT_UNIT:
        return parse_length(what, f"{longest:.6e}mm")
    raise InputError(
        f"{path} is {longest:.4g} long, in a unit that cannot be told: "
        f"add the unit, as in {path.name}:mm, or its real length, as in {path.name}:12cm"
    )


def _cube() -> tuple[np.ndarray, np.ndarray]:
    vertices = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
    sides = np.array(((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)))
    return vertices, sides[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3)
