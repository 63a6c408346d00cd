import json
import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arbridge.errors import InputError
from arbridge.ipc.commands import Teach
from arbridge.lens import lens_from_fov
from arbridge.pipeline.command_log import recall_entry, teach_entry
from arbridge.pipeline.replay import replay
from arbridge.pipeline.serve_loop import ServeLoop
from arbridge.pipeline.step import Pipeline
from arbridge.sources import Recorder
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
def live(monkeypatch):
    """Every step with a picture that a `ServeLoop` sends out."""
    steps, publish = [], ServeLoop._publish

    def spy(self, step, picture):
        steps.extend([step] * (picture is not None))
        publish(self, step, picture)

    monkeypatch.setattr(ServeLoop, "_publish", spy)
    return steps


def test_a_run_replays_to_the_same_poses_every_time_on_any_machine(ell, live, tmp_path):
    ObjectStore().save(ell)
    with rig(circling, record=tmp_path / "run.arrec", mirror=True, fov=50) as running:
        client = running.client
        running.until(tracked("ell"))
        client.teach("ball", point=(clips.WIDTH - 80, 90))
        client.configure("ball", size=0.08, stick_range=0.03)
        client.freeze()
        client.forget("ell")
        running.camera.plugged.clear()
        running.until(lambda state: state.source == "waiting")
        running.camera.plugged.set()
        back = running.until(tracked("ball")).sequence
        client.recentre()
        running.until(lambda state: state.sequence > back + 30)
    assert not ObjectStore().all().keys() - {"ball"}
    lines = replayed(tmp_path / "run.arrec")
    assert lines == replayed(tmp_path / "run.arrec")
    assert lines[40:] == replayed(tmp_path / "run.arrec", "--start", 40)
    for line, step in zip(lines, live, strict=True):
        assert list(line["objects"]) == list(step.snapshot.objects)
        for name, was in step.snapshot.objects.items():
            now = line["objects"][name]
            assert (now["state"], now["finds"], now["buttons"]) == (was.state, was.finds, was.buttons)
            assert now["box"] == pytest.approx(was.box, abs=1)
            assert now["position"] == pytest.approx(was.position, abs=0.01)
            assert now["stick"] == pytest.approx(was.stick, abs=0.1)


def test_a_recording_begun_in_the_middle_finds_its_objects_and_can_be_served_in_a_loop(tmp_path):
    with rig(circling, boxes={"ball": clips.ball_box()}) as running:
        running.client.freeze()
        running.serving.start_recording(tmp_path / "run.arrec")
        first = running.client.receive(10).sequence
        running.until(lambda state: state.sequence > first + 20)
        length = running.serving.stop_recording().written
    assert replayed(tmp_path / "run.arrec")[-1]["objects"]["ball"]["state"] == "tracked"
    with serving("--source", tmp_path / "run.arrec", "--loop") as server, server.client() as client:
        assert wait_for_state(client, lambda state: state.sequence > length + 1 and tracked("ball")(state)).frozen


def test_a_recorded_command_that_makes_no_sense_is_named_and_skipped(tmp_path):
    with Recorder(tmp_path / "run.arrec", {"method": "fused"}) as recorder:
        recorder.write(clips.frame(0), [{"command": "forget", "name": "ghost"}, 7, {"command": "list"}])
    result = call("track", tmp_path / "run.arrec", "--out", "-")
    assert (result.returncode, result.stderr.count("Skipped"), len(result.stdout.splitlines())) == (0, 3, 1)


@settings(max_examples=150)
@given(st.data())
def test_no_entry_breaks_the_pipeline(ell, data):
    pipeline, frame = Pipeline("fused", lens_from_fov(*clips.SIZE)), clips.frame(0)
    teach = teach_entry(frame, Teach("it", box=clips.ball_box())) | {"ago": 0.1}
    entry = data.draw(st.sampled_from([teach, recall_entry(ell.views, None) | {"name": "it"}]))
    value = JSON | st.binary(max_size=9) | st.sampled_from(["blind", "recall", "teach", "configure", "cancel"])
    with suppress(InputError):
        replay(pipeline, frame, entry | {data.draw(st.sampled_from(list(entry))): data.draw(value)})
    assert all(np.isfinite(each.position).all() for each in pipeline.step(frame).snapshot.objects.values())
