"""Shapes and learnt models, from the command line through a run to the store, and back."""

import json
import threading
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh

from arbridge.ipc.commands import List
from arbridge.ipc.server import Request
from arbridge.pipeline.model_keeper import Learnt
from arbridge.pipeline.task_queue import TaskQueue
from arbridge.shapes import read_shape
from arbridge.state import Kind
from arbridge.store import archive
from arbridge.store.archive import StoredObject
from arbridge.store.models import StoredModel
from arbridge.store.objects import ObjectStore
from testkit import clips, turntable
from testkit.cli import assert_refused, call
from tests.pipeline.rig import rig, tracked
from tests.vision.pose.test_scan import spoilt, turned

SERVING = "--no-preview", "--port", 0, "--fov", turntable.FOV


def learnt(model, kind=Kind.RIGID):
    return Learnt(SimpleNamespace(model=lambda: model, geometry=SimpleNamespace(kind=kind)))


def store_box(degrees):
    view, model = turned(degrees)
    ObjectStore().save(StoredObject("box", turntable.SIZE, (view,), 1.0, model=learnt(model).better(None)))


def listed():
    return json.loads(call("objects", "--json").stdout)[0]


def tracked_lines(source, *options):
    result = call("track", source, "--out", "-", "--fov", turntable.FOV, *options)
    assert result.returncode == 0, result.stderr
    return [json.loads(line)["objects"]["box"] for line in result.stdout.splitlines()]


def test_a_stored_model_gives_way_only_to_a_better_one():
    half, whole = turned(150)[1], turned(360)[1]
    stored = learnt(half).better(None)
    for worse in (learnt(half), learnt(turned(0)[1]), learnt(spoilt(whole)), learnt({}, Kind.SOFT)):
        assert worse.better(stored) is stored
    assert learnt(whole).better(stored).sides == 0xFFF
    assert learnt(half).better(replace(stored, packed=b"damaged")) == stored


def test_what_a_run_learns_is_stored_at_exit_and_gives_the_same_frame_afterwards(tmp_path):
    store_box(0)
    pictures = (turntable.shot(max(angle, 0))[0] for angle in np.arange(-20, 110, 0.75))
    served = call("serve", "--source", clips.write_images(tmp_path / "turn", pictures), *SERVING)
    assert served.returncode == 0, served.stderr
    assert listed()["sides"] in (4, 5) and " of 12 " in call("objects").stdout
    later = clips.write_images(tmp_path / "later", (turntable.shot(50 + n / 4)[0] for n in range(40)))
    x, y, z, w = tracked_lines(later, "--use", "box")[-1]["rotation"]
    assert (np.degrees(2 * np.arctan(y / w)), x, z) == (pytest.approx(-60, abs=8), *[pytest.approx(0, abs=0.05)] * 2)


def test_a_damaged_model_is_named_and_the_object_is_tracked_all_the_same(caplog):
    store_box(0)
    ObjectStore().save(replace(ObjectStore().get("box"), model=StoredModel(Kind.RIGID, 1, b"damaged")))
    with rig(lambda _: turntable.shot(0)[0]) as running:
        running.until(tracked("box"))
    assert "'box' is learnt again" in caplog.text


def test_a_shape_is_stored_outlasts_teaching_is_followed_and_is_recorded(tmp_path):
    shape = read_shape("box:10x14x6cm")

    def extents(*sides):
        return lambda state: (found := state.objects["box"].geometry) and np.allclose(found.extents, sides, atol=0.004)

    with rig(lambda _: turntable.shot(0)[0], fov=turntable.FOV, sizes={"box": shape}) as running:
        running.client.teach("box", box=turntable.box())
    assert ObjectStore().get("box").shape == shape and ObjectStore().get("box").model.sides == 1
    with rig(lambda _: turntable.shot(0)[0], fov=turntable.FOV, record=tmp_path / "run.arrec") as running:
        running.until(tracked("box"))
        assert running.client.teach(box=turntable.box())["name"] == "box"
        assert ObjectStore().get("box").shape == shape
        running.until(extents(0.1, 0.14, 0.06))
        assert call("objects", "shape", "box", "box:5", "x", "7", "x", "2cm").returncode == 0
        running.until(extents(0.05, 0.07, 0.02))
        running.until(tracked("box"))
    assert tracked_lines(tmp_path / "run.arrec", "--retrack")[-1]["geometry"]["extents"] == pytest.approx(
        (0.05, 0.07, 0.02), abs=0.004
    )
    assert listed()["shape"] == "box, 5 × 7 × 2 cm"
    call("objects", "shape", "box", "none")
    assert (listed()["shape"], listed()["size_guessed"]) == (None, True)


def test_track_takes_a_shape_and_refuses_one_that_it_cannot_use(tmp_path):
    clip = clips.write_images(tmp_path / "clip", (turntable.shot(angle)[0] for angle in range(0, 60, 2)))
    options = clips.box_option("box", turntable.box())
    trimesh.creation.box((140, 60, 100)).export(tmp_path / "box.stl")
    last = tracked_lines(clip, *options, "--shape", f"box={tmp_path / 'box.stl'}")[-1]
    assert last["size"] == 0.14 and last["position"] == pytest.approx(turntable.PLACE, abs=0.015)
    for more, cause in [
        (["--shape", "box=cone:5cm"], "the shape of 'box'"),
        (["--shape", "other=ball:5cm"], "--shape names 'other'"),
        (["--shape", "box=ball:5cm", "--size", "box=5cm"], "not both"),
    ]:
        assert_refused(call("track", clip, "--out", "-", *options, *more), cause)


def test_a_mesh_is_a_textured_glb_that_replaces_only_its_like(tmp_path):
    store_box(0)
    assert_refused(call("objects", "mesh", "box", tmp_path / "box.glb"), "turn it once")
    store_box(150)
    assert [call("objects", "mesh", "box", tmp_path / "box.glb").returncode for _ in range(2)] == [0, 0]
    mesh = trimesh.load(tmp_path / "box.glb", force="mesh")
    front = mesh.visual.uv[(mesh.vertices[:, 2] > 0) & (abs(mesh.vertices[:, :2]).max(axis=1) < 0.01)]
    red, green, _, _ = trimesh.visual.uv_to_color(front, mesh.visual.material.baseColorTexture).mean(axis=0)
    assert green / red == pytest.approx(turntable.HUES["front"][1], abs=0.1)
    mesh.merge_vertices(merge_tex=True, merge_norm=True)
    assert mesh.is_volume and mesh.extents[1] == pytest.approx(0.14, rel=0.1)
    mesh.export(tmp_path / "mine.glb")
    assert_refused(call("objects", "mesh", "box", tmp_path / "mine.glb"), "cannot replace")
    assert_refused(call("objects", "mesh", "box", tmp_path / "box.obj"), ".glb")


def test_an_export_keeps_the_model_and_paints_over_its_keyframes(tmp_path):
    store_box(150)
    assert call("objects", "export", tmp_path / "props.arobjects").returncode == 0
    model = archive.read(tmp_path / "props.arobjects")[0].model
    assert model.sides == ObjectStore().get("box").model.sides
    pictures = [array for name, array in model.arrays().items() if "picture" in name]
    assert max(picture[..., 0].max() for picture in pictures) <= turntable.MOST_BLUE


def test_closing_drops_queued_teaching_and_finishes_writes():
    tasks, request, done = TaskQueue(), Request(List(), True), []
    tasks.on_worker(request, lambda: threading.Event().wait(0.3))
    tasks.on_worker(request, lambda: done.append("teaching"), droppable=True)
    tasks.on_worker(request, lambda: done.append("write"))
    tasks.close()
    assert done == ["write"] and tasks.idle
