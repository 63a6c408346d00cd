"""`arbridge calibrate --from`, on files as OpenCV, NumPy and ROS write them."""

import json
import os
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings

from arbridge.errors import InputError
from arbridge.lens import Calibration, is_invertible, project, ray
from arbridge.sources.devices import Device
from arbridge.store.calibrations import load_calibration
from arbridge.store.intrinsics import read_intrinsics
from testkit.cli import assert_refused, call
from testkit.videos import numbered, write_video
from tests.ipc.strategies import damaged

K = np.array([[610.0, 0, 322.5], [0, 605, 241], [0, 0, 1]])
D = np.array([[-0.25, 0.09, 1e-3, -5e-4, 0.01]])
EXPECTED = {"width": 640, "height": 480, "fx": 610, "fy": 605, "cx": 323, "cy": 241.5, "k4": 0}
EXPECTED |= dict(zip(("k1", "k2", "p1", "p2", "k3"), D[0], strict=True))
ROS_FILE = f"""image_width: 640
image_height: 480
camera_name: head_camera
camera_matrix:
  rows: 3
  cols: 3
  data: {K.ravel().tolist()}
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.25, 0.09, 1e-3, -5e-04, 0.01]
"""
ROS_TOPIC = f"header:\n  seq: 7\nheight: 480\nwidth: 640\nD: {D[0].tolist()}\nK: {K.ravel().tolist()}\n---\n"
ROS2_TOPIC = "height: 480\nwidth: 640\n" + "".join(
    f"{key}:\n" + "".join(f"- {number}\n" for number in values.flat) for key, values in {"d": D, "k": K}.items()
)


@pytest.fixture(autouse=True)
def plugged_in(monkeypatch):
    cameras = []
    monkeypatch.setattr("arbridge.sources.devices.list_cameras", lambda: cameras)
    return cameras


def opencv(path, **changes):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    fields = {"image_width": 640, "image_height": 480, "camera_matrix": K, "distortion_coefficients": D.T}
    for key, value in (fields | changes).items():
        storage.write(key, value)
    storage.release()
    return path


def imported(path, *options):
    result = call("calibrate", "--from", path, "--json", *options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def assert_expected(found):
    assert {key: found[key] for key in EXPECTED} == pytest.approx(EXPECTED)


@pytest.mark.parametrize("suffix", ["xml", "yml", "json"])
def test_what_opencv_writes(tmp_path, suffix):
    assert_expected(imported(opencv(tmp_path / f"camera.{suffix}")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [ROS_FILE, ROS_TOPIC * 2, ROS2_TOPIC], ids=["file", "topic", "topic 2"])
def test_what_ros_writes(tmp_path, text, encoding):
    (tmp_path / "info").write_text(text, encoding, newline="\r\n")
    assert_expected(imported(tmp_path / "info"))


def test_the_yaml_of_opencv_before_version_5(tmp_path):
    (tmp_path / "old.yml").write_text("%YAML:1.0\n---\n" + ROS_FILE.replace("matrix:", "matrix: !!opencv-matrix"))
    assert_expected(imported(tmp_path / "old.yml"))


def test_an_npz_needs_its_size_and_may_hold_pickles_that_are_never_loaded(tmp_path):
    np.savez(path := tmp_path / "B.npz", mtx=K, dist=D, rvecs=np.array([None, {}], object))
    assert_refused(call("calibrate", "--from", path), "B.npz", "--resolution")
    for wrong in ("1280x720", "480x640"):
        assert_refused(call("calibrate", "--from", path, "--resolution", wrong), "645×482")
    assert_expected(imported(path, "--resolution", "640x480"))


@pytest.mark.parametrize("focal", [290.0, 400.0, 900.0])
def test_a_fisheye_model_puts_every_direction_where_opencv_does(tmp_path, focal):
    matrix, terms = np.array([[focal, 0, 320], [0, focal, 240], [0, 0, 1]]), np.array([0.04, 0.038, -0.03, 0.0075])
    path = opencv(tmp_path / "wide.xml", camera_matrix=matrix, distortion_coefficients=terms[:, None])
    assert_refused(call("calibrate", "--from", path), "--fisheye")
    lens = Calibration.from_dict(imported(path, "--fisheye")).lens
    pixels = np.reshape(np.meshgrid(np.linspace(0, 640, 17), np.linspace(0, 480, 17)), (2, -1))
    right, up = ray(lens, *pixels)
    theirs = cv2.fisheye.distortPoints(np.column_stack([right, -up])[None], matrix, terms)[0].T + 0.5
    assert theirs == pytest.approx(pixels, abs=0.1)


def test_a_formula_that_folds_in_the_very_corners_is_mended_there_alone(tmp_path):
    terms = np.array([[0.05, 0.3, 0, 0, -1.6]])
    lens = Calibration.from_dict(imported(opencv(tmp_path / "a.xml", distortion_coefficients=terms))).lens
    right = np.linspace(0, 0.45, 20)
    scale = 1 + 0.05 * right**2 + 0.3 * right**4 - 1.6 * right**6
    assert is_invertible(lens)
    assert project(lens, right, 0.0)[0] == pytest.approx(323 + 610 * right * scale, abs=0.5)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"avg_reprojection_error": 190.0}, "190.0 px off"),
        ({"camera_matrix": K.T.copy()}, "row by row"),
        ({"camera_matrix": K * np.nan}, "9 finite numbers"),
        ({"distortion_coefficients": np.ones((1, 12))}, "thin-prism"),
        ({"distortion_coefficients": np.array([[-3.0, 0, 0, 0, 0]])}, "folds"),
        ({"distortion_model": "double_sphere"}, "double_sphere"),
        ({"fisheye_model": 1}, "4 distortion coefficients"),
        ({"camera_matrix": K * [[0.3], [1], [1]], "fisheye_model": 1, "distortion_coefficients": D * 0}, "170°"),
    ],
)
def test_what_cannot_be_used_is_refused_by_name_and_not_stored(tmp_path, changes, words):
    assert_refused(call("calibrate", "--from", opencv(tmp_path / "a.yml", **changes), "--camera", "Cam"), words)
    assert load_calibration("Cam") is None


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.yml", "M1: 3", "'M1'"),
        ("a.yml", "a: 1\nb: [", "line 2"),
        ("a.yml", "[" * 2000, "not YAML"),
        ("a.yml", "", "no keys"),
        ("a.xml", "<a>", "not XML"),
        ("a.npz", "text", "not an .npz"),
    ],
    ids=range(6),
)
def test_another_kind_of_file_is_named(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    assert_refused(call("calibrate", "--from", tmp_path / name), name, words)


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(damaged(ROS_FILE.encode()))
def test_a_damaged_file_is_read_or_refused(tmp_path, data):
    (tmp_path / "a.yaml").write_bytes(data)
    with suppress(InputError):
        assert np.isfinite(read_intrinsics(tmp_path / "a.yaml").matrix).all()


def test_an_unplugged_camera_is_known_later_by_part_of_its_name_and_the_newest_counts(tmp_path, home, plugged_in):
    imported(opencv(tmp_path / "a.xml"), "--camera", " c920 ")
    assert load_calibration("HD Pro Webcam C920").lens.fx == 610
    (video := tmp_path / "c920.mp4").touch()
    assert [load_calibration(other) for other in ("BRIO", str(video), "rtsp://c920/…")] == [None] * 3
    os.utime(next(home.rglob("*.json")), (0, 0))
    plugged_in.append(Device(0, "HD Pro Webcam C920", ()))
    imported(opencv(tmp_path / "a.xml", camera_matrix=K + np.diag([10, 0, 0])), "--camera", "c920")
    assert load_calibration("HD Pro Webcam C920").lens.fx == 620


def test_a_video_takes_the_calibration_that_was_stored_for_it_however_its_path_is_spelt(tmp_path, monkeypatch):
    video = write_video(tmp_path / "clip.mp4", [numbered(0)])
    imported(opencv(tmp_path / "a.xml"), "--camera", video)
    monkeypatch.chdir(tmp_path)
    assert load_calibration("clip.mp4").lens.fx == 610
