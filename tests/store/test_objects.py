import os
import subprocess
import sys
from dataclasses import replace

import pytest

from arbridge.errors import InputError
from arbridge.lens import Calibration, lens_from_fov
from arbridge.store import archive
from arbridge.store.calibrations import load_calibration, save_calibration
from arbridge.store.objects import ObjectStore, default_name
from tests.store.test_archive import assert_same, with_value

AWKWARD_NAMES = [
    "../../escape",
    "/etc/passwd",
    "CON",
    "a\0b",
    "Mug",
    "mug",
    "José 测试",
    ".",
    "x" * 100,
    "[bold]\x1b[2J",
]


def test_objects_outlive_the_store_and_keep_their_order(ell):
    for taught, name in ((3, "c"), (1, "a"), (2, "b")):
        ObjectStore().save(replace(ell, name=name, taught=taught))
    assert list(ObjectStore().all()) == ["a", "b", "c"]
    assert_same(ObjectStore().get("b"), replace(ell, name="b", taught=2))


def test_a_name_is_any_text_and_never_a_path(ell, home, tmp_path):
    store = ObjectStore()
    for name in AWKWARD_NAMES:
        store.save(replace(ell, name=name))
    assert set(ObjectStore().all()) == set(AWKWARD_NAMES)
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file() and path.name != "objects.lock"} == {
        home / "objects"
    }


@pytest.mark.skipif(os.name != "posix", reason="permission bits")
def test_only_the_owner_can_read_what_is_stored(ell, home):
    ObjectStore().save(ell)
    assert not any(path.stat().st_mode & 0o077 for path in (home, *home.rglob("*")))


def test_saving_renaming_and_removing(ell):
    store = ObjectStore()
    store.save(ell)
    store.save(replace(ell, size=0.2))
    store.save(replace(ell, name="other"))
    with pytest.raises(InputError, match="already"):
        store.rename("ell", "other")
    store.rename("ell", "new")
    store.remove("other")
    assert {name: stored.size for name, stored in ObjectStore().all().items()} == {"new": 0.2}
    assert len(list(store.folder.iterdir())) == 1
    with pytest.raises(InputError, match="no stored object is named 'ell'"):
        store.remove("ell")


def test_an_exported_file_copied_into_the_folder_loses_only_what_is_removed(ell):
    store = ObjectStore()
    store.save(ell)
    (store.folder / "props.arobjects").write_bytes(archive.encode([ell, replace(ell, name="other")]))
    store.remove("ell")
    assert list(ObjectStore().all()) == ["other"]


def test_damaged_and_newer_files_are_named_once_skipped_and_left_alone(ell, caplog):
    store = ObjectStore()
    store.save(replace(ell, name="good"))
    bad = {"cut.arobjects": archive.encode([ell])[:-9], "newer.arobjects": with_value(ell, ["version"], 3)}
    for name, content in bad.items():
        (store.folder / name).write_bytes(content)
    (store.folder / "._good.arobjects").write_bytes(b"what macOS leaves on other systems' disks")
    assert list(store.all()) == ["good"]
    store.save(ell)
    store.remove("ell")
    assert {name: (store.folder / name).read_bytes() for name in bad} == bad
    assert len(caplog.messages) == 2
    assert all(name in message for name, message in zip(bad, caplog.messages, strict=True))


def test_a_kill_during_a_save_loses_nothing(ell):
    ObjectStore().save(ell)
    script = """
import dataclasses, os
from arbridge.store.objects import ObjectStore
os.fsync = lambda _: os._exit(9)
ObjectStore().save(dataclasses.replace(ObjectStore().get("ell"), size=1.0))
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=100).returncode == 9
    assert_same(ObjectStore().get("ell"), ell)


def test_default_names_fill_the_first_gap():
    assert default_name([]) == "object 1"
    assert default_name(["object 1", "object 3"]) == "object 2"


def test_each_camera_keeps_its_own_calibration(home):
    calibrations = {name: Calibration(lens_from_fov(640, 480, 50 + n), 0.3) for n, name in enumerate(AWKWARD_NAMES)}
    for camera, calibration in calibrations.items():
        assert save_calibration(camera, calibration).parent == home / "calibrations"
    assert {camera: load_calibration(camera) for camera in calibrations} == calibrations
    assert load_calibration("another") is None


@pytest.mark.parametrize(
    "content",
    [b"", b"\xff{", b"[]", b"[" * 60_000, b'{"version": 2}', b'{"version": 1, "calibration": {"fx": 0}}'],
    ids=len,
)
def test_an_unusable_calibration_is_named_and_skipped(content, caplog):
    path = save_calibration("camera", Calibration(lens_from_fov(640, 480), 0.3))
    path.write_bytes(content)
    assert load_calibration("camera") is None
    assert str(path) in caplog.text
    assert path.read_bytes() == content
