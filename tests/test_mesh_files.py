import json
import struct

import numpy as np
import pytest
import trimesh

from arbridge.errors import InputError
from arbridge.shapes import read_shape
from testkit.mesh_checks import is_watertight, volume

SIDES = np.array((0.06, 0.24, 0.02))
BOX = trimesh.creation.box(SIDES).apply_translation((5, -3, 1))


def saved(tmp_path, name, data):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return str(tmp_path / name)


def edited_glb(change):
    data = BOX.export(file_type="glb")
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    change(header := json.loads(data[20:end]))
    text = json.dumps(header).encode()
    return data[:12] + struct.pack("<I4s", len(text), b"JSON") + text + data[end:]


def assert_is_the_box(shape):
    assert shape.kind == "mesh" and shape.size == pytest.approx(0.24, rel=1e-4)
    assert shape.vertices.max(axis=0) == pytest.approx(SIDES / 2, rel=1e-3)
    assert is_watertight(shape.faces)
    assert volume(shape.vertices, shape.faces) == pytest.approx(SIDES.prod(), rel=1e-2)


@pytest.mark.parametrize("kind", ["glb", "obj", "stl", "stl_ascii"])
@pytest.mark.parametrize(("factor", "suffix"), [(1, ""), (1000, ""), (100, ":cm"), (7, " : 24 cm")])
def test_each_format_gives_the_same_shape_in_any_unit(tmp_path, kind, factor, suffix):
    data = BOX.copy().apply_scale(factor).export(file_type=kind)
    assert_is_the_box(read_shape(saved(tmp_path, f"My böx.{kind[:3].upper()}", data) + suffix))


@pytest.mark.parametrize("longest", [1, 2, 24, 5000, 0.001])
def test_a_unit_that_cannot_be_told_is_asked_for(tmp_path, longest):
    with pytest.raises(InputError, match=r"box\.stl:mm"):
        read_shape(saved(tmp_path, "box.stl", trimesh.creation.box(SIDES / 0.24 * longest).export(file_type="stl")))


def test_a_scenes_parts_are_put_in_their_places(tmp_path):
    scene, cube = trimesh.Scene(), trimesh.creation.box((1, 1, 1))
    scene.add_geometry(cube, "parent", "cube", transform=np.diag((0.1, 0.1, 0.1, 1)))
    mirrored = np.diag((-1.0, 1, 1, 1)) @ trimesh.transformations.translation_matrix((2, 0, 0))
    scene.graph.update("child", "parent", matrix=mirrored, geometry="cube")
    shape = read_shape(saved(tmp_path, "two.glb", scene.export(file_type="glb")))
    assert np.ptp(shape.vertices, axis=0) == pytest.approx((0.3, 0.1, 0.1))
    assert volume(shape.vertices, shape.faces) == pytest.approx(0.002)


def test_an_obj_as_programs_write_it_is_read_and_its_winding_mended(tmp_path):
    lines = ["mtllib missing.mtl", "o Würfel"] + [f"v\t{x} {y}  {z} 1 0 0" for x, y, z in BOX.vertices] + ["vt 0 0"]
    for n, face in enumerate(BOX.faces):
        corners = face[:: 1 if n % 3 else -1] + (1 if n % 2 else -8)
        lines += [f"usemtl m{n}", "f " + " ".join(f"{corner}/1" for corner in corners) + " # a face"]
    for encoding in ("utf-8-sig", "cp1252"):
        assert_is_the_box(read_shape(saved(tmp_path, "box.obj", "\r\n".join(lines).encode(encoding))))


def test_a_fine_mesh_is_simplified_and_keeps_its_form(tmp_path):
    fine = BOX.subdivide().subdivide().subdivide().subdivide().subdivide()
    assert_is_the_box(box := read_shape(saved(tmp_path, "box.stl", fine.export(file_type="stl"))))
    ball = read_shape(saved(tmp_path, "ball.glb", trimesh.creation.icosphere(5, 0.05).export(file_type="glb")))
    assert len(box.faces) <= 1500 and 1000 < len(ball.faces) <= 1500
    assert np.linalg.norm(ball.vertices, axis=1) == pytest.approx(0.05, rel=0.01)
    assert volume(ball.vertices, ball.faces) == pytest.approx(4 / 3 * np.pi * 0.05**3, rel=0.02)


BAD = {
    "empty.stl": (b"", "empty"),
    "words.glb": (b"not a mesh at all, but long enough", "damaged"),
    "cut.glb": (BOX.export(file_type="glb")[:-60], "damaged"),
    "cut.stl": (BOX.export(file_type="stl")[:-60], "cut short"),
    "points.obj": ("v 0 0 0\nv 1 0 0\n", "no faces"),
    "flat.obj": ("v 0 0 0\nv .1 0 .1\nv 0 .1 .1\nf 1 2 3\n", "flat"),
    "dot.obj": ("v 0 0 0\nv 0 0 0\nv 0 0 0\nf 1 2 3\n", "no size"),
    "nan.obj": ("v 0 0 nan\nv .1 0 .1\nv 0 .1 .1\nf 1 2 3\n", "finite"),
    "index.obj": ("v 0 0 0\nv .1 0 .1\nv 0 .1 .1\nf 1 2 9\n", "damaged"),
    "huge.glb": (edited_glb(lambda header: header["accessors"][0].update(count=30_000_000)), "1,000,000 faces"),
    "linked.glb": (edited_glb(lambda header: header["buffers"][0].update(uri="box.bin")), "self-contained"),
    "draco.glb": (edited_glb(lambda header: header.update(extensionsRequired=["KHR_draco_mesh_compression"])), "Draco"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_by_its_cause(tmp_path, name):
    with pytest.raises(InputError, match=f"{name}.*{BAD[name][1]}"):
        read_shape(saved(tmp_path, name, BAD[name][0]))


def test_a_missing_file_a_folder_and_ten_million_faces_are_refused(tmp_path):
    (tmp_path / "folder.obj").mkdir()
    with (tmp_path / "scan.stl").open("wb") as file:
        file.truncate(84 + 50 * 10_000_000)
    for name, cause in {"missing.glb": "cannot read", "folder.obj": "ordinary", "scan.stl": "fewer faces"}.items():
        with pytest.raises(InputError, match=cause):
            read_shape(str(tmp_path / name))


def test_no_file_that_a_mesh_names_is_looked_for(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(trimesh.resolvers.FilePathResolver, "get", lambda _, name: asked.append(name))
    textured = edited_glb(lambda header: header.update(images=[{"uri": "skin.png"}], textures=[{"source": 0}]))
    assert_is_the_box(read_shape(saved(tmp_path, "box.glb", textured)))
    assert_is_the_box(read_shape(saved(tmp_path, "box.obj", "mtllib skin.mtl\n" + BOX.export(file_type="obj"))))
    assert asked == []
