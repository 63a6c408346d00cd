import json
import math
from functools import partial

import cv2
import numpy as np
import pytest

from arbridge.lens import Calibration, ray
from arbridge.sources import Frame, Source
from arbridge.sources.images import read_image
from arbridge.state import Lens
from arbridge.store.calibrations import load_calibration
from arbridge.vision.calibration.boards import draw_board
from testkit.boards import board_views
from testkit.cli import assert_refused, call
from testkit.videos import write_video

TRUE = Lens(640, 480, 560.0, 560.0, 330.0, 236.0)
views = partial(board_views, TRUE)


def saved(folder, pictures):
    folder.mkdir(exist_ok=True)
    for k, picture in enumerate(pictures):
        (folder / f"{k}.bmp").write_bytes(cv2.imencode(".bmp", picture)[1])
    return folder


def assert_true_lens(lens):
    assert (lens.fx, lens.fy, lens.cx, lens.cy) == pytest.approx((TRUE.fx, TRUE.fy, TRUE.cx, TRUE.cy), rel=0.01)


def filmed(page, rays, count, distance):
    """Views of a page, one unit wide, by a camera whose pixels look along `rays` (right, down, forward)."""
    page = cv2.GaussianBlur(page, (0, 0), 2)
    for k in range(count):
        x, y = math.cos(2.4 * k), math.sin(2.4 * k)
        turn = cv2.Rodrigues(np.array([0.4 * y, 0.4 * x, 0.1 * (k % 5)]))[0]
        on_page = rays @ np.linalg.inv(np.column_stack([*turn.T[:2], (0.36 * x, 0.2 * y, distance)])).T
        places = on_page[..., :2] / np.maximum(on_page[..., 2:], 1e-3) * page.shape[1] + np.divide(page.shape[::-1], 2)
        yield cv2.remap(page, places.astype(np.float32), None, cv2.INTER_LINEAR, borderValue=200)


def pinhole_rays():
    rows, columns = np.indices((480, 640)) + 0.5
    return np.dstack([(columns - TRUE.cx) / TRUE.fx, (rows - TRUE.cy) / TRUE.fy, np.ones_like(rows)])


def calibrated(*arguments):
    result = call("calibrate", *arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_a_fisheye_gets_the_right_direction_for_every_pixel(tmp_path):
    rays = pinhole_rays() * (2, 2, 0)  # Equidistant, and 131° across.
    angles = np.linalg.norm(rays, axis=2) + 1e-9
    rays = np.dstack([rays[..., :2] * (np.sin(angles) / angles)[..., None], np.cos(angles)])
    printed = calibrated(saved(tmp_path, filmed(draw_board((9, 6))[::2, ::2], rays, 14, 0.5)))
    rows, columns = np.indices((480, 640)) + 0.5
    right, up = ray(Calibration.from_dict(printed).lens, columns, rows)
    found = np.dstack([right, -up, np.ones_like(up)]) / np.sqrt(1 + right**2 + up**2)[..., None]
    errors = np.degrees(np.linalg.norm(found - rays, axis=2))
    assert printed["rms"] < 0.2 and printed["fov"] == pytest.approx(131, abs=0.5)
    assert np.percentile(errors, 95) < 0.3 and errors.max() < 2


@pytest.mark.parametrize(("board", "staggered"), [("7x5", False), ("4x11", True), ("11x4", True)])
def test_a_grid_of_circles_will_do(tmp_path, board, staggered):
    page = np.full((800, 800), 255, np.uint8)
    for column, row in np.ndindex((4, 11) if staggered else (7, 5)):
        centre = (
            (190 + 120 * column + 60 * (row % 2), 100 + 60 * row) if staggered else (130 + 90 * column, 220 + 90 * row)
        )
        cv2.circle(page, centre, 22, 0, -1)
    folder = saved(tmp_path, filmed(page, pinhole_rays(), 9, 1.45))
    assert_true_lens(Calibration.from_dict(calibrated(folder, "--board", board)).lens)
    assert "circle grid's circles" in call("calibrate", folder / "0.bmp").stderr


def test_a_video_of_the_board_will_do(tmp_path):
    pictures = [np.zeros((480, 640, 3), np.uint8), *views(8)]
    printed = calibrated(write_video(tmp_path / "board.mp4", (picture for picture in pictures for _ in range(3))))
    assert_true_lens(Calibration.from_dict(printed).lens)
    assert (printed["views"], printed["skipped"]) == (8, [])


def test_a_fit_that_is_too_poor_to_use_is_refused_and_not_stored(tmp_path):
    rows, columns = np.indices((480, 640), np.float32)
    bent = (cv2.remap(view, columns + 2.5 * np.sin(rows / 15), rows, cv2.INTER_LINEAR) for view in views(6))
    assert_refused(call("calibrate", saved(tmp_path, bent), "--camera", "Cam"), "no lens fits")
    assert load_calibration("Cam") is None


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
def test_an_action_cameras_bent_board_is_found_in_a_video_too(data, tmp_path):
    stills = sorted((data / "stills" / "chessboard-gopro").glob("*.JPG"))[::2]
    printed = calibrated(write_video(tmp_path / "board.mp4", map(read_image, stills)), "--board", "15x9")
    assert printed["views"] >= 8 and printed["fov"] == pytest.approx(123, abs=1)


@pytest.mark.footage
def test_an_action_camera_fits_to_half_a_pixel(data):
    printed = calibrated(data / "stills" / "chessboard-gopro", "--board", "15x9")
    assert printed["rms"] < 0.5 and printed["fov"] == pytest.approx(123, abs=1)


@pytest.mark.footage
def test_opencvs_chessboard_gives_the_published_focal_length(data):
    folder = data / "stills" / "chessboard-opencv-left"
    published = json.loads((folder / "source.json").read_text("utf-8"))["published_intrinsics"]["K"][0][0]
    printed = json.loads(call("calibrate", *folder.glob("*.jpg"), "--board", "9x6", "--json").stdout)
    assert (printed["fx"], printed["fy"], printed["views"]) == pytest.approx((published, published, 13), rel=0.015)
