"""Reads GLB, OBJ and STL files, and writes GLB. trimesh is given a file's bytes alone, so it can open nothing else."""

from __future__ import annotations

import io
import json
import logging
import re
import struct
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np

from arbridge.errors import InputError
from arbridge.files import OutputKind
from arbridge.limits import MAX_MESH_BYTES, MAX_MESH_FACES, MAX_MESH_PARTS

_GENERATOR = "arbridge"
_MAX_JSON_BYTES = 16 << 20
_COMPRESSIONS = "KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"
_NOT_GEOMETRY = "images", "textures", "materials", "animations", "skins", "cameras", "extensionsRequired"
_OBJ_GEOMETRY = re.compile(rb"^[ \t]*([vf])[ \t]+([^#\r\n]*)", re.MULTILINE)
_OBJ_ATTRIBUTES = re.compile(rb"/\S*")


def read_triangles(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The vertices, in the file's own unit, and the faces of all its parts, each where the file's scene puts it."""
    import trimesh

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    kind = path.suffix.lower().lstrip(".")
    try:
        with warnings.catch_warnings(action="ignore"):
            data = _GEOMETRY_OF[kind](_contents(path))
            scene = trimesh.load(io.BytesIO(data), kind, force="scene", process=False, skip_materials=True)
            return _joined(scene)
    except InputError as error:
        raise InputError(f"cannot use {path}: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except Exception as error:  # trimesh raises whatever its parsing runs into
        raise InputError(f"{path} is damaged, or no {kind.upper()} file ({error!s:.100})") from None


def textured_glb(
    name: str, vertices: np.ndarray, normals: np.ndarray, uvs: np.ndarray, faces: np.ndarray, texture: np.ndarray
) -> bytes:
    """The bytes of a file. `uvs` run right and down in the BGR `texture`."""
    import trimesh
    from PIL import Image

    picture = Image.fromarray(texture[..., ::-1].copy())
    material = trimesh.visual.material.PBRMaterial(name, baseColorTexture=picture, metallicFactor=0, roughnessFactor=1)
    visual = trimesh.visual.TextureVisuals(uvs * (1, -1) + (0, 1), material)
    mesh = trimesh.Trimesh(vertices, faces, vertex_normals=normals, visual=visual, process=False)

    def sign(header: dict[str, Any]) -> None:
        header["asset"]["generator"] = _GENERATOR

    scene = trimesh.Scene()
    scene.add_geometry(mesh, "object", name)
    return trimesh.exchange.gltf.export_glb(scene, include_normals=True, tree_postprocessor=sign)


def _is_ours(file: IO[bytes]) -> bool:
    return f'"generator":"{_GENERATOR}"'.encode() in file.read(1 << 16)


MESH_FILE = OutputKind("a mesh that `objects mesh` wrote", _is_ours)


def _contents(path: Path) -> bytes:
    if path.stat().st_size > MAX_MESH_BYTES:
        raise InputError(f"it is larger than {MAX_MESH_BYTES >> 20} MB; export it with fewer faces and no textures")
    if not path.is_file():
        raise InputError("it is not an ordinary file")
    if not (data := path.read_bytes()):
        raise InputError("it is empty")
    return data


def _check_faces(count: int) -> None:
    if count > MAX_MESH_FACES:
        raise InputError(f"it has more than {MAX_MESH_FACES:,} faces; simplify it, since a few thousand are plenty")


def _of_glb(data: bytes) -> bytes:
    magic, version, _, length = struct.unpack_from("<4sIII", data)
    if (magic, version) != (b"glTF", 2) or length > _MAX_JSON_BYTES:
        raise ValueError("it has no glTF 2.0 header")
    header, rest = json.loads(data[20 : 20 + length]), data[20 + length :]
    if any("uri" in buffer for buffer in header.get("buffers", ())):
        raise InputError("its geometry lies outside the file's binary part; export it as one self-contained GLB")
    if any(name in header.get("extensionsRequired", ()) for name in _COMPRESSIONS):
        raise InputError("its geometry is compressed; export it without Draco or meshopt")
    parts = [part for mesh in header.get("meshes", ()) for part in mesh["primitives"]]
    accessors, views = header.get("accessors", []), header.get("bufferViews", [])
    if max(len(parts), len(header.get("nodes", ())), len(accessors) // 10, len(views) // 10) > MAX_MESH_PARTS:
        raise InputError(f"it has more than {MAX_MESH_PARTS} parts; join them")
    _check_faces(sum(accessors[part.get("indices", part["attributes"]["POSITION"])]["count"] for part in parts) // 3)
    # Views may overlap and accessors may share one, so a small file could ask for any amount of memory.
    if sum(view["byteLength"] for view in views) + sum(each["count"] for each in accessors) > 2 * len(data):
        raise ValueError("it is cut short")
    for part in parts:
        part.pop("material", None)
        part["attributes"] = {"POSITION": part["attributes"]["POSITION"]}
    text = json.dumps({key: value for key, value in header.items() if key not in _NOT_GEOMETRY}).encode()
    text += b" " * (-len(text) % 4)
    return struct.pack("<4sIII4s", magic, version, 20 + len(text) + len(rest), len(text), b"JSON") + text + rest


def _of_obj(data: bytes) -> bytes:
    """Only vertices and faces, so that no material is looked for and the encoding of names does not matter."""
    _check_faces(max(data.count(b"\nf"), data.count(b"\nv ") // 3))
    lines = _OBJ_GEOMETRY.findall(data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\\\n", b" "))
    kept, count = [], 0
    for word, rest in lines:
        if word == b"v":
            count += 1
            rest = b" ".join(rest.split()[:3])
        elif b"-" in rest:  # counted back from the last vertex so far
            indices = map(int, _OBJ_ATTRIBUTES.sub(b"", rest).split())
            rest = b" ".join(b"%d" % (index + count + 1 if index < 0 else index) for index in indices)
        kept.append(word + b" " + rest)
    return _OBJ_ATTRIBUTES.sub(b"", b"\n".join(kept)).replace(b"\t", b" ") + b"\n"


def _of_stl(data: bytes) -> bytes:
    count = int.from_bytes(data[80:84], "little")
    if len(data) >= 84 + 50 * count > 84:
        _check_faces(count)
        return data[: 84 + 50 * count]
    if b"endsolid" not in data[-1000:].lower():
        raise ValueError("it is cut short")
    return data.decode("ascii", "ignore").encode()


_GEOMETRY_OF: dict[str, Callable[[bytes], bytes]] = {"glb": _of_glb, "obj": _of_obj, "stl": _of_stl}
"""For each suffix: refuse quickly what is past the limits, and leave out what is not geometry."""


def _joined(scene: Any) -> tuple[np.ndarray, np.ndarray]:
    placed = [(scene.geometry[name], matrix) for matrix, name in map(scene.graph.get, scene.graph.nodes_geometry)]
    placed = [(mesh, matrix) for mesh, matrix in placed if len(getattr(mesh, "faces", ()))]
    if not placed:
        raise InputError("it has no faces")
    _check_faces(sum(max(len(mesh.faces), len(mesh.vertices) // 3) for mesh, _ in placed))
    vertices, faces, count = [], [], 0
    for mesh, matrix in placed:
        if not 0 <= mesh.faces.min() <= mesh.faces.max() < len(mesh.vertices):
            raise ValueError("a face names a vertex that it does not have")
        vertices.append(np.asarray(mesh.vertices) @ matrix[:3, :3].T + matrix[:3, 3])
        faces.append(np.asarray(mesh.faces)[:, :: -1 if np.linalg.det(matrix) < 0 else 1] + count)
        count += len(mesh.vertices)
    used, indices = np.unique(np.vstack(faces).ravel(), return_inverse=True)
    if not np.isfinite(points := np.vstack(vertices)[used]).all():
        raise ValueError("a vertex is not a finite number")
    return points, indices.reshape(-1, 3)
