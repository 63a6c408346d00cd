"""`arbridge train` as a user runs it."""

import numpy as np
import pytest
from PIL import Image

from arbridge import Tracker
from arbridge.limits import MAX_VIEWS
from arbridge.store.objects import ObjectStore
from arbridge.training.masks import read_mask
from testkit.cli import assert_refused, call
from testkit.overlap import iou
from tests.vision.drawing import lit, room, with_ball


def shot(n):
    frame, mask = with_ball(room((160, 120), seed=n), (40 + 17 * (n % 6), 60), 20)
    return lit(frame, 1, seed=n), mask


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels[..., ::-1] if pixels.ndim == 3 else pixels).save(path)


@pytest.fixture
def folder(tmp_path):
    """Five images, of which the first two have masks."""
    folder = tmp_path / "José 测试"
    for n in range(5):
        save(folder / f"shot{n}.png", shot(n)[0])
    for n in range(2):
        save(folder / "masks" / f"shot{n}.png", shot(n)[1])
    return folder


def views():
    return ObjectStore().get("ball").views


@pytest.mark.parametrize("method", ["colour", "mcd", "fused"])
def test_a_trained_object_is_found_in_a_new_frame(folder, method):
    assert call("train", "ball", folder).returncode == 0
    tracker = Tracker(method)
    tracker.adopt("ball", tracker.recall(views()))
    frame, mask = shot(5)
    seen = [tracker.update(frame)["ball"] for _ in range(4)][-1]
    assert iou(seen.full_mask(), mask) > 0.7


def test_the_loop_proposes_takes_corrections_back_and_never_overwrites_them(folder):
    assert "Proposed 3" in call("train", "ball", folder, "--size", 0.07).stderr
    proposals = folder / "proposals"
    for n in (2, 3, 4):
        assert iou(read_mask(proposals / f"shot{n}.png"), shot(n)[1]) > 0.95
    save(proposals / "shot2.png", shot(2)[1][:, ::-1])
    save(proposals / "SHOT3.bmp", shot(3)[1])
    corrected = (proposals / "shot2.png").read_bytes()

    assert "4 of 5" in call("train", "ball", folder).stderr
    assert (len(views()), ObjectStore().get("ball").size) == (4, 0.07)
    assert "5 of 5" in call("train", "ball", folder, "--accept").stderr
    assert (proposals / "shot2.png").read_bytes() == corrected


@pytest.mark.parametrize("name", ["SHOT1.PNG", "shot1.jpg", "shot1_mask.gif", "shot1.png.tiff"])
def test_another_name_or_format_gives_the_same_model(folder, name):
    call("train", "ball", folder)
    before = views()
    (folder / "masks/shot1.png").unlink()
    save(folder / "masks" / name, shot(1)[1])
    call("train", "ball", folder)
    for old, new in zip(before, views(), strict=True):
        assert np.array_equal(old.picture, new.picture)
        assert np.array_equal(old.room, new.room)


@pytest.mark.parametrize(
    ("name", "pixels", "words"),
    [
        ("masks/shot2.png", np.eye(60, 80, dtype=np.uint8), ["shot2.png", "80×60", "160×120"]),
        ("masks/shot1.bmp", shot(1)[1], ["shot1.bmp", "shot1.png"]),
        ("masks/shot2.png", np.eye(120, 160, 158, np.uint8), ["shot2.png", "too little"]),
        ("Shot1.jpg", shot(1)[0], ["Shot1.jpg", "share"]),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(folder, name, pixels, words):
    save(folder / name, pixels)
    assert_refused(call("train", "ball", folder), *words)
    assert not ObjectStore().all()
    assert not (folder / "proposals").exists()


def test_a_damaged_mask_is_refused_but_a_damaged_unmasked_image_is_only_skipped(folder):
    (folder / "shot4.png").write_bytes(b"\x89PNG")
    result = call("train", "ball", folder)
    assert (result.returncode, "shot4.png" in result.stderr, "Proposed 2" in result.stderr) == (0, True, True)
    (folder / "masks/shot0.png").write_bytes(b"")
    assert_refused(call("train", "ball", folder), "shot0.png", "damaged")


def test_missing_or_shared_folders_are_named(folder):
    assert_refused(call("train", "ball", folder / "nowhere"), "nowhere")
    assert_refused(call("train", "ball", folder, "--masks", folder / "none"), "none", "shot0.png")
    assert_refused(call("train", "ball", folder, "--proposals", folder / "masks"), "of their own")


def test_another_object_of_that_name_is_kept_unless_told(folder, tmp_path):
    call("train", "ball", folder)
    save(tmp_path / "other/a.png", shot(9)[0])
    save(tmp_path / "other/masks/a.png", shot(9)[1])
    assert_refused(call("train", "ball", tmp_path / "other"), "--replace")
    assert len(views()) == 2
    assert call("train", "ball", tmp_path / "other", "--replace").returncode == 0
    assert len(views()) == 1


def test_an_empty_mask_is_background_and_a_stray_one_is_named(folder):
    save(folder / "masks/shot2.png", np.zeros((120, 160), np.uint8))
    save(folder / "masks/stray.png", shot(0)[1])
    words = call("train", "ball", folder).stderr
    assert ("shot2.png marks nothing" in words, "stray.png" in words, len(views())) == (True, True, 2)


def test_of_many_masks_a_spread_is_stored(folder):
    for n in range(MAX_VIEWS + 3):
        save(folder / f"shot{n}.png", shot(n)[0])
        save(folder / "masks" / f"shot{n}.png", shot(n)[1])
    assert call("train", "ball", folder).returncode == 0
    assert len(views()) == MAX_VIEWS
