"""What users stored with 0.1.0 opens whole."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from arbridge.sources import open_source
from arbridge.store import archive
from arbridge.store.calibrations import load_calibration
from arbridge.store.objects import ObjectStore
from arbridge.vision.boxes import overlap
from testkit.cli import call

RELEASED = Path(__file__).with_name("0.1.0")
CARD = "Postkarte ü"
SIZES = {CARD: 0.148, "ball": 0.067}
LAST_BALL, LAST_CARD = (518, 217, 50, 50), (50, 128, 117, 97)
"""The boxes that 0.1.0 gave in the last frame."""


@pytest.fixture
def old_home(home):
    shutil.copytree(RELEASED / "home", home)


def track(*arguments):
    result = call("track", *arguments, "--out", "-")
    assert result.returncode == 0, result.stderr
    assert "Skipped" not in result.stderr
    return [json.loads(line)["objects"] for line in result.stdout.splitlines()]


def assert_whole(objects):
    """Compare with the exported file, read as its description says."""
    assert {stored.name: stored.given_size for stored in objects} == SIZES
    with zipfile.ZipFile(RELEASED / "props.arobjects") as file:
        entries = json.loads(file.read("manifest.json"))["objects"]
        for number, (stored, entry) in enumerate(zip(objects, entries, strict=True)):
            assert (stored.name, stored.taught) == (entry["name"], entry["taught"])
            for index, (view, about) in enumerate(zip(stored.views, entry["views"], strict=True)):
                assert (list(view.box), view.share) == (about["box"], about["share"])
                assert np.dstack((view.picture, view.mask)).tobytes() == file.read(f"{number}/{index}.bgra")
                assert view.room.tobytes() == file.read(f"{number}/{index}.room")


def test_stored_objects(old_home):
    assert_whole(list(ObjectStore().all().values()))


def test_an_exported_file():
    assert_whole(archive.read(RELEASED / "props.arobjects"))
    assert call("objects", "import", RELEASED / "props.arobjects").returncode == 0
    assert_whole(list(ObjectStore().all().values()))


def test_stored_objects_stay_whole_when_they_are_written_again(old_home):
    for name, new_name in (("ball", "sphere"), ("sphere", "ball")):
        assert call("objects", "rename", name, new_name).returncode == 0
    assert_whole(list(ObjectStore().all().values()))


def test_stored_objects_are_found(old_home):
    last = track(RELEASED / "clip.avi", "--use", "ball", "--use", CARD)[-1]
    for name, box in (("ball", LAST_BALL), (CARD, LAST_CARD)):
        assert (last[name]["state"], last[name]["size"]) == ("tracked", SIZES[name])
        assert overlap(last[name]["box"], box) > 0.7


def test_a_calibration(old_home):
    calibration = load_calibration("Example Camera")
    (file,) = (RELEASED / "home" / "calibrations").iterdir()
    written = json.loads(file.read_bytes())["calibration"]
    assert calibration.rms == written.pop("rms")
    assert {key: getattr(calibration.lens, key) for key in written} == written


def test_a_recording_has_its_frames_and_commands():
    with open_source(RELEASED / "run.arrec") as source:
        frames = list(source.frames())
    assert (source.size, source.header["method"], source.header["mirrored"]) == ((640, 360), "fused", False)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(45) / 30)
    commands = [entry["command"] for frame in frames for entry in frame.commands]
    assert commands == ["freeze", "configure", "recall", "teach", "recentre", "configure"]


def test_a_recording_is_tracked():
    lines = track(RELEASED / "run.arrec")
    assert len(lines) == 45
    assert lines[1]["boxed"]["stick"] == [0, 0], "it was recentred"
    assert lines[-1]["ball"]["size"] == 0.067
    for name, box in (("ball", LAST_BALL), ("boxed", LAST_CARD)):
        assert sum(line[name]["state"] == "tracked" for line in lines) > 40
        assert overlap(lines[-1][name]["box"], box) > 0.7
