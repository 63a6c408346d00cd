import json
import math
import struct
from contextlib import suppress
from dataclasses import replace

import cv2
import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arbridge.errors import CommandError, InputError
from arbridge.ipc.codec import StateEncoder
from arbridge.ipc.commands import Teach, command_message
from arbridge.ipc.server import Server
from arbridge.lens import lens_from_fov
from arbridge.pipeline.json_lines import json_line
from arbridge.pipeline.plain_data import from_plain, to_plain
from arbridge.pipeline.retrack import apply_entry
from arbridge.pipeline.step import Pipeline, Step
from arbridge.sources import Recorder
from arbridge.state import IDENTITY, ZERO, Geometry, Kind, Mask, ObjectState, Presence, Snapshot, SourceStatus, Teaching
from arbridge.store import archive
from arbridge.store.objects import ObjectStore
from testkit import clips
from testkit.cli import call
from testkit.server import serving, wait_for_state
from tests.pipeline.rig import rig, tracked
from tests.store.conftest import ell as ell
from tests.store.test_archive import JSON


def circling(index):
    return clips.picture((80 + 8 * math.sin(index / 9), 90 + 8 * math.cos(index / 7)))


def replayed(recording, *options):
    result = call("track", recording, *options, "--out", "-")
    assert result.returncode == 0, result.stderr
    assert "Skipped" not in result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def sent(monkeypatch):
    """Every snapshot that a server in this process publishes."""
    snapshots, publish = [], Server.publish

    def spy(self, snapshot, picture=None):
        snapshots.append(snapshot)
        return publish(self, snapshot, picture)

    monkeypatch.setattr(Server, "publish", spy)
    monkeypatch.setattr("arbridge.pipeline.process.tune_for_latency", lambda: None)
    return snapshots


def on_the_wire(snapshot):
    """The bytes that a client gets, but for the clock."""
    encoder = StateEncoder(replace(snapshot, time=0.0), "run", 1)
    return msgpack.packb(encoder.message(sent=0.0, outlines=True, geometry=True, masks="raw", video=None))


def served(sent, *options):
    """What `serve` sends, in place of what was `sent` before."""
    sent.clear()
    result = call("serve", "--no-preview", "--port", 0, "--source", *options)
    assert result.returncode == 0, result.stderr
    return list(sent)


def record_an_eventful_run(ell, path):
    ObjectStore().save(ell)
    with rig(lambda index: clips.picture() * 0, record=path, mirror=True, fov=50) as running:
        client = running.client
        client.configure("ell", size=0.09)
        running.camera.scene = circling
        running.until(tracked("ell"))
        client.teach("ball", point=(clips.WIDTH - 80, 90), size=0.08)
        client.configure("ball", stick_range=0.03, dwell_time=0.1, dwell_radius=0.1)
        running.until(lambda state: state.objects["ball"].buttons["dwell"])
        client.freeze()
        client.forget("ell")
        running.camera.plugged.clear()
        running.until(lambda state: state.source == "waiting")
        running.camera.plugged.set()
        back = running.until(tracked("ball")).sequence
        client.recentre()
        running.until(lambda state: state.sequence > back + 30)


def test_a_replay_sends_the_very_states_of_the_run(ell, sent, tmp_path):
    record_an_eventful_run(ell, tmp_path / "run.arrec")
    live = list(sent)
    assert {snapshot.source for snapshot in live} == set(SourceStatus)
    assert live[0].objects["ell"].state == "lost"
    assert list(map(on_the_wire, served(sent, tmp_path / "run.arrec"))) == list(map(on_the_wire, live))

    lines = replayed(tmp_path / "run.arrec", "--masks", tmp_path / "masks")
    assert [line["frame"] for line in lines] == list(range(len(lines)))
    for line, snapshot in zip(lines, [each for each in live if each.source == "ok"], strict=True):
        masks = {name: state.pop("mask") for name, state in line["objects"].items()}
        assert line["objects"] == json.loads(json_line(Step(clips.frame(0), snapshot), masks=False))["objects"]
    (x, y, w, h), pixels = snapshot.objects["ball"].mask.rect, snapshot.objects["ball"].mask.pixels
    np.testing.assert_array_equal(cv2.imread(str(tmp_path / "masks" / masks["ball"]), 0)[y : y + h, x : x + w], pixels)
    assert replayed(tmp_path / "run.arrec", "--start", 30) == replayed(tmp_path / "run.arrec")[30:]


def test_tracking_afresh_is_a_choice_and_gives_the_same_poses_every_time(ell, tmp_path):
    record_an_eventful_run(ell, tmp_path / "run.arrec")
    live, lines = replayed(tmp_path / "run.arrec"), replayed(tmp_path / "run.arrec", "--retrack")
    assert lines != live
    assert lines == replayed(tmp_path / "run.arrec", "--method", "fused")
    assert lines[30:] == replayed(tmp_path / "run.arrec", "--retrack", "--start", 30)
    assert any("ell" in line["objects"] for line in lines)
    for line, before in zip(lines, live, strict=True):
        assert line["objects"].keys() ^ before["objects"].keys() <= {"ell"}
        for name, now in line["objects"].items():
            was = before["objects"][name]
            assert now["state"] == was["state"]
            assert now["box"] == pytest.approx(was["box"], abs=1 if name == "ball" else 4)
            assert now["position"] == pytest.approx(was["position"], abs=0.01 if name == "ball" else 0.1)
    assert lines[-1]["objects"]["ball"]["stick"] == pytest.approx(live[-1]["objects"]["ball"]["stick"], abs=0.1)


def test_a_recording_holds_nothing_from_the_store_that_the_run_did_not_see(ell, tmp_path):
    violet = replace(ell.views[0], picture=(ell.views[0].mask[..., None] // 255) * np.uint8((200, 30, 150)))
    ObjectStore().save(replace(ell, name="a secret", size=0.123456, views=(violet,)))
    ObjectStore().save(ell)
    with rig(record=tmp_path / "run.arrec") as running:
        assert running.until(tracked("ell")).objects["a secret"].state == "lost"
        running.client.configure("a secret", smoothing=2)
        running.client.forget("a secret")
    data = (tmp_path / "run.arrec").read_bytes()
    assert [part for part in (b"secret", struct.pack(">d", 0.123456), b"0/0.bgra") if part in data] == []
    assert {tuple(line["objects"]) for line in replayed(tmp_path / "run.arrec")} == {("ell",)}


def test_a_slow_disk_costs_pictures_but_no_state(sent, tmp_path, monkeypatch):
    with rig(circling, record=tmp_path / "run.arrec", boxes={"ball": clips.ball_box()}) as running:
        running.client.freeze()
        monkeypatch.setattr("arbridge.sources.recorder.BACKLOG_BYTES", 0)
        running.until(lambda state: running.serving._recording.recorder.dropped > 5)
    live = list(map(on_the_wire, sent))
    assert list(map(on_the_wire, served(sent, tmp_path / "run.arrec"))) == live


def test_every_field_of_a_state_comes_back_and_the_same_geometry_is_one_instance():
    hull, faces = np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]), np.uint8([[0, 2, 1]] * 4)
    geometry = Geometry(Kind.RIGID, ZERO, (1, 2, 3), IDENTITY, ZERO, ZERO, (0, 1, 0), 5, hull, faces)
    state = ObjectState(Presence.TRACKED, (1, 2, 3, 4), np.float32(0.1), ZERO, tilt=(0.1, 0.2), geometry=geometry)
    snapshot = Snapshot(1.0, lens_from_fov(*clips.SIZE), {"it": state}, teaching=Teaching((1, 2, 3), 1.5, 0.5))
    plain = msgpack.unpackb(msgpack.packb(to_plain(snapshot)))
    one, other = (from_plain(Snapshot, plain | {"added later": 1}) for _ in range(2))
    assert on_the_wire(one) == on_the_wire(snapshot)
    assert one.objects["it"].geometry is other.objects["it"].geometry
    del plain["objects"]["it"]["tilt"]
    assert from_plain(Snapshot, plain).objects["it"].tilt == (0, 0)


@settings(max_examples=100)
@given(st.data())
def test_no_recorded_state_gives_anything_but_a_state_or_a_clear_error(data):
    mask, outline = Mask((1, 2, 3, 4), np.zeros((4, 3), np.uint8)), np.zeros((3, 2), np.float32)
    plain = to_plain(ObjectState(Presence.TRACKED, (1, 2, 3, 4), 1, ZERO, mask=mask, outline=outline))
    place = data.draw(st.sampled_from([plain, plain["outline"], plain["mask"], plain["mask"]["pixels"]]))
    place[data.draw(st.sampled_from(list(place)))] = data.draw(JSON)
    with suppress(InputError):
        assert isinstance(from_plain(ObjectState, plain), ObjectState)


def test_a_recording_begun_in_the_middle_can_be_tracked_afresh_and_served_in_a_loop(tmp_path):
    with rig(circling, boxes={"ball": clips.ball_box()}) as running:
        running.client.freeze()
        running.serving.start_recording(tmp_path / "run.arrec")
        first = running.client.receive(10).sequence
        running.until(lambda state: state.sequence > first + 20)
        length = running.serving.stop_recording().written
    assert replayed(tmp_path / "run.arrec", "--retrack")[-1]["objects"]["ball"]["state"] == "tracked"
    for options in (["--retrack"], []):
        with serving("--source", tmp_path / "run.arrec", "--loop", *options) as server, server.client() as client:
            state = wait_for_state(client, lambda state: state.sequence > length + 1 and tracked("ball")(state))
            assert state.frozen
            assert state.objects["ball"].finds > 0
            if not options:
                client.freeze(False)
                assert client.receive(10).frozen
                with pytest.raises(CommandError, match="--retrack"):
                    client.teach(box=clips.ball_box())


def test_a_recorded_command_that_makes_no_sense_is_named_and_skipped(tmp_path):
    with Recorder(tmp_path / "run.arrec", {"method": "fused"}) as recorder:
        recorder.write(clips.frame(0), [{"command": "forget", "name": "ghost"}, 7, {"command": "list"}])
    result = call("track", tmp_path / "run.arrec", "--out", "-")
    assert (result.returncode, result.stderr.count("Skipped"), len(result.stdout.splitlines())) == (0, 3, 1)


@settings(max_examples=150)
@given(st.data())
def test_no_entry_breaks_the_pipeline(ell, data):
    pipeline, frame = Pipeline("fused", lens_from_fov(*clips.SIZE)), clips.frame(0)
    picture = cv2.imencode(".png", frame.pixels)[1].tobytes()
    teach = command_message(Teach("it", box=clips.ball_box())) | {"picture": picture, "ago": 0.1}
    entry = data.draw(st.sampled_from([teach, {"command": "recall", "name": "it", "object": archive.encode([ell])}]))
    value = JSON | st.binary(max_size=9) | st.sampled_from(["blind", "recall", "teach", "configure", "cancel"])
    with suppress(InputError):
        apply_entry(pipeline, frame, entry | {data.draw(st.sampled_from(list(entry))): data.draw(value)})
    assert all(np.isfinite(each.position).all() for each in pipeline.step(frame).snapshot.objects.values())
