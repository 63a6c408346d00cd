import json
import math
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest

from arbridge.errors import InputError
from arbridge.lens import Calibration, horizontal_fov, lens_from_fov, ray, resized
from arbridge.sources import Frame, Source
from arbridge.state import Lens
from arbridge.store.calibrations import load_calibration
from testkit.boards import board_views
from testkit.cli import assert_refused, call

TRUE = Lens(640, 480, 560.0, 560.0, 330.0, 236.0)
views = partial(board_views, TRUE)


def saved(folder, pictures):
    folder.mkdir(exist_ok=True)
    for k, picture in enumerate(pictures):
        (folder / f"{k}.bmp").write_bytes(cv2.imencode(".bmp", picture)[1])
    return folder


def assert_true_lens(lens):
    assert (lens.fx, lens.fy, lens.cx, lens.cy) == pytest.approx((TRUE.fx, TRUE.fy, TRUE.cx, TRUE.cy), rel=0.01)


def test_the_field_of_view_is_horizontal_and_the_default_suits_upright_video():
    assert horizontal_fov(lens_from_fov(720, 1280, 40)) == pytest.approx(40)
    assert lens_from_fov(720, 1280).fx == lens_from_fov(1280, 720).fx


@pytest.mark.parametrize("fov", [0, 180, math.nan])
def test_a_bad_field_of_view_is_refused(fov):
    with pytest.raises(InputError, match="field of view"):
        lens_from_fov(640, 480, fov)


def test_a_lens_scales_with_the_resolution_and_another_shape_is_a_crop():
    lens = Lens(1280, 720, 900, 900, 652, 360, -0.1, 0.02)
    assert resized(lens, 640, 360) == Lens(640, 360, 450, 450, 326, 180, -0.1, 0.02)
    assert resized(lens, 640, 480) == Lens(640, 480, 600, 600, 328, 240, -0.1, 0.02)


def test_rays_undo_opencvs_distortion():
    matrix = np.array([[TRUE.fx, 0, TRUE.cx], [0, TRUE.fy, TRUE.cy], [0, 0, 1]])
    pixel = cv2.projectPoints(
        np.array([[0.65, 0.45, 1]]), np.zeros(3), np.zeros(3), matrix, np.array([-0.3, 0.1, 0, 0])
    )
    assert ray(replace(TRUE, k1=-0.3, k2=0.1), *pixel[0].ravel()) == pytest.approx((0.65, -0.45), abs=1e-5)


@pytest.mark.parametrize("damage", [{"fx": 0}, {"cy": math.nan}, {"width": None}, {"k1": -2}])
def test_a_stored_calibration_is_checked(damage):
    calibration = Calibration(TRUE, 0.2)
    assert Calibration.from_dict(calibration.to_dict()) == calibration
    with pytest.raises(InputError, match=next(iter(damage))):
        Calibration.from_dict(calibration.to_dict() | damage)


def test_unusable_pictures_are_named_and_the_rest_calibrate(tmp_path):
    good = list(views(9))
    rows, columns = np.indices((480, 640), np.float32)
    bent = cv2.remap(good.pop(), columns + 4 * np.sin(rows / 25), rows, cv2.INTER_LINEAR)
    folder = saved(tmp_path / "José 测试", [*good, good[0] * 0, good[0], cv2.resize(good[1], (800, 600)), bent])
    (folder / "12.png").write_bytes(b"no picture")
    result = call("calibrate", folder, "--board", "9x6", "--json", "--camera", "7")
    printed = json.loads(result.stdout)
    assert_true_lens(Calibration.from_dict(printed).lens)
    assert (printed["views"], len(printed["skipped"])) == (8, 5)
    for name, reason in {
        "8": "not to be seen",
        "9": "same view",
        "10": "800×600",
        "11": "px off",
        "12": "damaged",
    }.items():
        assert any(str(folder / name) in line and reason in line for line in result.stderr.splitlines())
    assert load_calibration("camera 7") == Calibration.from_dict(printed)


def test_pictures_from_an_unnamed_camera_replace_no_calibration(tmp_path, home):
    assert "Not stored" in call("calibrate", saved(tmp_path, views(5))).stderr
    assert not list(home.rglob("*.json"))


@pytest.mark.parametrize(("count", "tilt", "words"), [(2, 0.45, "at least 3"), (6, 0.0, "tilt"), (0, 0, "found 0")])
def test_views_that_cannot_fix_the_lens_are_refused(tmp_path, count, tilt, words):
    assert_refused(call("calibrate", saved(tmp_path, views(count, tilt))), words)


def test_counting_squares_for_corners_gets_a_hint(tmp_path):
    result = call("calibrate", saved(tmp_path, views(1)), "--board", "10x7")
    assert result.returncode and "inner corners, not squares" in result.stderr


@pytest.mark.parametrize("board", ["9", "2x6", "9x600", "axb"])
def test_a_bad_board_is_refused(board):
    assert_refused(call("calibrate", "--board", board), "--board", board)


def test_the_printed_board_has_the_corners_asked_for_and_overwrites_nothing(tmp_path):
    for name in ("board.png", "board.pdf"):
        assert call("calibrate", "--print", tmp_path / name, "--board", "7x4").returncode == 0
        assert_refused(call("calibrate", "--print", tmp_path / name), "exists")
    assert cv2.findChessboardCorners(cv2.imread(str(tmp_path / "board.png"))[::4, ::4].copy(), (7, 4))[0]
    assert (tmp_path / "board.pdf").read_bytes().startswith(b"%PDF")


class BoardCamera(Source):
    """Somebody holds the board still in one place after another."""

    name, size, rate, lossless = "Fake Cam", (640, 480), 1000.0, True

    def _frames(self, start):
        for index, picture in enumerate(picture for picture in views(30) for _ in range(2)):
            yield Frame(picture, 0.0, index / self.rate, index)


def test_the_live_camera_is_calibrated_and_remembered(monkeypatch):
    monkeypatch.setattr("arbridge.sources.open_source", lambda **_: BoardCamera())
    monkeypatch.setattr("arbridge.preview.display.why_no_window", lambda: "there is no display")
    assert "15 views" in call("calibrate").stdout
    assert_true_lens(load_calibration("Fake Cam").lens)


@pytest.mark.footage
def test_opencvs_chessboard_gives_the_published_focal_length(data):
    folder = data / "stills" / "chessboard-opencv-left"
    published = json.loads((folder / "source.json").read_text("utf-8"))["published_intrinsics"]["K"][0][0]
    printed = json.loads(call("calibrate", *folder.glob("*.jpg"), "--board", "9x6", "--json").stdout)
    assert (printed["fx"], printed["fy"], printed["views"]) == pytest.approx((published, published, 13), rel=0.015)
