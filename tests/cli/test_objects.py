import json
import re
import shlex
import zipfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from arbridge.store import archive
from arbridge.store.archive import StoredObject
from arbridge.store.objects import ObjectStore
from arbridge.vision.boxes import overlap
from arbridge.vision.view import View
from testkit import clips
from testkit.cli import assert_refused, call
from tests.store.conftest import ell as ell


@pytest.fixture
def store(ell):
    store = ObjectStore()
    store.save(replace(ell, name="mug", taught=1))
    store.save(replace(ell, name="[red]José\x1b[2J", size=None, taught=2))
    return store


def listed():
    return {entry["name"]: entry["size"] for entry in json.loads(call("objects", "--json").stdout)}


def test_an_empty_store_says_how_to_teach(home):
    result = call("objects")
    assert (result.returncode, result.stdout) == (0, "")
    assert "arbridge serve" in result.stderr
    assert not home.exists()


def test_the_list_shows_names_as_text(store):
    _, mug, other = call("objects", "list").stdout.splitlines()
    assert mug.endswith("7.0 cm  mug")
    assert other.endswith("unknown  [red]José\\x1b[2J")


def test_a_guess_says_that_it_is_one_until_the_size_is_given(ell):
    ObjectStore().save(replace(ell, size=0.15234, size_guessed=True))
    assert call("objects").stdout.endswith("15 cm (a guess)  ell\n")
    assert json.loads(call("objects", "--json").stdout)[0]["size_guessed"]
    call("objects", "size", "ell", "6in")
    assert call("objects").stdout.endswith(" 15.2 cm  ell\n")


def test_rename_size_and_remove(store):
    assert call("objects", "rename", "mug", "cup").returncode == 0
    assert call("objects", "size", "cup", "11", "cm").returncode == 0
    assert call("objects", "remove", "[red]José\x1b[2J").returncode == 0
    assert listed() == {"cup": 0.11}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["remove", "mug", "ghost"], "'ghost'"),
        (["rename", "ghost", "a"], "'ghost'"),
        (["rename", "mug", ""], "1 to 100 characters"),
        (["size", "mug", "0"], "metres"),
        (["size", "mug", "9.5"], "'mug' would be 9.5 metres"),
        (["size", "mug", "nan"], "metres"),
        (["import", "missing.arobjects"], "missing.arobjects"),
        (["import", __file__], "not a file of arbridge objects"),
    ],
)
def test_a_refusal_changes_nothing(store, arguments, cause):
    before = listed()
    assert_refused(call("objects", *arguments), cause)
    assert listed() == before


def test_props_travel_to_another_machine(store, tmp_path, monkeypatch):
    props, before = tmp_path / "José 测试" / "props.arobjects", listed()
    assert call("objects", "export", props).returncode == 0
    monkeypatch.setenv("ARBRIDGE_HOME", str(tmp_path / "elsewhere"))
    assert call("objects", "import", props).returncode == 0
    assert listed() == before


def test_export_and_import_write_over_nothing_unasked(store, tmp_path):
    props = tmp_path / "props.arobjects"
    call("objects", "export", props, "mug")
    call("objects", "size", "mug", "0.5")
    assert_refused(call("objects", "export", props), "--replace")
    assert_refused(call("objects", "import", props), "'mug'", "--replace")
    assert listed()["mug"] == 0.5
    assert call("objects", "import", props, "--replace").returncode == 0
    assert listed()["mug"] == 0.07


def test_an_export_replaces_nothing_but_an_export(store, tmp_path):
    with zipfile.ZipFile(tmp_path / "game.zip", "w") as file:
        file.writestr("manifest.json", "{}")
    for path, cause in ((tmp_path / "game.zip", "not a file of objects"), (next(store.folder.iterdir()), "store")):
        before = path.read_bytes()
        assert_refused(call("objects", "export", path, "--replace"), cause)
        assert path.read_bytes() == before
    assert [call("objects", "export", tmp_path / "props", "--replace").returncode for _ in range(2)] == [0, 0]


def test_an_export_says_what_it_holds_and_holds_only_the_objects_own_pixels(tmp_path):
    wall, skin, print_, paint = (200, 180, 40), (120, 150, 220), (0, 0, 90), (30, 200, 30)
    frame, mask = np.full((240, 320, 3), wall, np.uint8), np.zeros((240, 320), np.uint8)
    cv2.circle(frame, (160, 120), 60, paint, cv2.FILLED, cv2.LINE_AA)
    frame[110:130, 150:170] = print_
    frame[168:, 145:175] = skin  # a finger, which reaches over the edge
    cv2.circle(mask, (160, 120), 61, 255, cv2.FILLED)
    ObjectStore().save(StoredObject("ball", 0.067, (View.cut(frame, (100, 60, 120, 120), mask),)))
    said = call("objects", "export", tmp_path / "props").stderr
    assert "'ball', size 6.7 cm: 1 camera picture" in said
    with zipfile.ZipFile(tmp_path / "props") as file:
        assert sorted(file.namelist()) == ["0/0.bgra", "0/0.room", "0/thumbnail.png", "manifest.json"]
        assert file.read("0/0.room") == b""
        thumbnail = cv2.imdecode(np.frombuffer(file.read("0/thumbnail.png"), np.uint8), cv2.IMREAD_UNCHANGED)
        assert thumbnail.tobytes() == file.read("0/0.bgra")
    assert set(map(tuple, thumbnail.reshape(-1, 4).tolist())) == {(0, 0, 0, 0), (*paint, 255), (*print_, 255)}
    assert np.count_nonzero(thumbnail[..., 3]) == np.count_nonzero(mask)


def test_exported_objects_are_found(store, tmp_path, monkeypatch):
    call("objects", "export", tmp_path / "props", "mug")
    monkeypatch.setenv("ARBRIDGE_HOME", str(tmp_path / "elsewhere"))
    call("objects", "import", tmp_path / "props")
    lines = call("track", clips.write_clip(tmp_path / "clip", 8), "--use", "mug", "--out", "-").stdout.splitlines()
    assert overlap(json.loads(lines[-1])["objects"]["mug"]["box"], clips.ELL_BOX) > 0.6


def test_what_can_be_stored_can_be_exported_and_imported(ell, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_OBJECT_BYTES", 30_000)
    for name in "abcde":
        ObjectStore().save(replace(ell, name=name))
    assert call("objects", "export", tmp_path / "props").returncode == 0
    with zipfile.ZipFile(tmp_path / "props") as file:
        assert sum(member.file_size for member in file.infolist()) > archive.MAX_OBJECT_BYTES
    monkeypatch.setenv("ARBRIDGE_HOME", str(tmp_path / "elsewhere"))
    assert call("objects", "import", tmp_path / "props").returncode == 0
    assert len(listed()) == 5


def test_the_commands_in_the_manual_work(ell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ObjectStore().save(replace(ell, name="object 1"))
    page = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text("utf-8")
    for command in re.findall(r"^    arbridge (objects.*)", page, re.M):
        assert call(*shlex.split(command)).returncode == 0, command
    assert listed() == {"mug": 0.095}
