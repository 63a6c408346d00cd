import errno
import json
import os
import socket

import cv2
import pytest

from arbridge.ipc import ring
from arbridge.ipc.credentials import pairing_code, token_path
from arbridge.ipc.server import Server
from arbridge.sources import health
from testkit.cameras import FakeCamera
from testkit.cli import assert_refused, call


@pytest.fixture
def doctor(monkeypatch, plug_in):
    monkeypatch.setattr(health, "SETTLING", 0.0)
    monkeypatch.setattr(health, "WATCHING", 0.3)

    def run(*cameras, port=None, platform="linux", options=()):
        plug_in(platform, *cameras)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = port or free.getsockname()[1]
        result = call("doctor", "--port", port, *options)
        result.verdicts = {
            line[6:20].strip(): line[:5].strip() for line in result.stdout.splitlines() if line[0] != " "
        }
        return result

    return run


def test_cameras_are_listed_by_name(plug_in):
    plug_in("linux", FakeCamera("Desk\x1b[2J", 2), FakeCamera("Caméra intégrée", 0))
    assert call("cameras").stdout.splitlines() == [" 0  Caméra intégrée", " 2  Desk\\x1b[2J"]
    assert json.loads(call("cameras", "--json").stdout)[1] == {"number": 2, "name": "Desk\x1b[2J"}


def test_without_a_camera_the_demo_is_suggested(plug_in):
    plug_in("linux")
    result = call("cameras")
    assert (result.returncode, result.stdout) == (0, "")
    assert "serve --demo" in result.stderr


def test_a_healthy_machine_passes_and_is_left_clean(doctor, home, monkeypatch):
    monkeypatch.setattr("arbridge.sources.camera.SLOW", 0)  # a busy machine must not fail this
    monkeypatch.setattr("arbridge.sources.backends.PLAYABLE_RATE", 1)
    camera = FakeCamera(index=2, pace=60)
    result = doctor(camera)
    assert result.verdicts == dict.fromkeys(["camera", "frame rate", "light", "port", "token", "shared memory"], "ok")
    assert (result.returncode, camera.captures) == (0, 0)
    assert not [path for path in home.rglob("*") if path.is_file()]


def test_a_dark_room_and_the_slow_rate_that_it_brings_get_advice(doctor):
    result = doctor(FakeCamera(pace=15, level=20))
    assert (result.verdicts["frame rate"], result.verdicts["light"], result.returncode) == ("warn", "warn", 0)
    assert "--exposure 15" in result.stdout and "Too dark" in result.stdout


def test_the_light_is_not_blamed_for_a_rate_that_directshow_only_echoed(doctor):
    result = doctor(FakeCamera(apis=[cv2.CAP_DSHOW], pace=15), platform="win32")
    assert "60 fps" not in result.stdout and "Either the light or" in result.stdout


def test_a_closed_shutter_is_named(doctor):
    camera = FakeCamera()
    camera.shuttered = True
    assert "privacy shutter" in doctor(camera).stdout


def test_the_report_holds_the_facts_and_no_secret_or_user_name(doctor, home, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("OPENCV_FFMPEG_CAPTURE_OPTIONS", "password;hunter2")
    (report := tmp_path / "José.md").write_bytes(b"# arbridge doctor\nan earlier one")
    with Server(lambda request: request.reply(), port=0) as server:
        secrets = ["hunter2", pairing_code(), token_path(server.port).read_text(), tmp_path.name, "earlier"]
        doctor(FakeCamera("Caméra\n# forged"), platform="win32", port=server.port, options=["--report", report])
    text = report.read_text("utf-8")
    facts = ["Media Foundation 0, DirectShow 0", "CAP_PROP_FPS = 60", f"OpenCV {cv2.__version__}", "fps measured"]
    assert [fact for fact in [*facts, "Caméra", f"~{os.sep}{home.name}"] if fact not in text] == []
    assert [secret for secret in [*secrets, "\n# forged"] if secret in text] == []


def test_a_report_is_written_when_a_check_fails_but_never_over_another_file(doctor, tmp_path):
    assert doctor(options=["--report", tmp_path / "report.md"]).returncode == 1
    assert "FAIL  camera" in (tmp_path / "report.md").read_text("utf-8")
    (notes := tmp_path / "notes.md").write_text("mine")
    assert_refused(call("doctor", "--report", notes), "notes.md", "not a report")
    assert notes.read_text() == "mine"


def test_glare_gets_advice(doctor):
    assert "away from windows" in doctor(FakeCamera(level=255)).stdout


def test_a_missing_camera_fails_but_the_rest_is_checked(doctor):
    result = doctor()
    assert (result.verdicts["camera"], result.verdicts["token"], result.returncode) == ("FAIL", "ok", 1)


def test_a_running_server_is_told_from_a_stranger_on_the_port(doctor):
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        assert doctor(port=stranger.getsockname()[1]).verdicts["port"] == "FAIL"
    with Server(lambda request: request.reply(), port=0) as server:
        assert f"arbridge is serving on {server.port}" in doctor(port=server.port).stdout


def test_an_unusable_home_and_full_shared_memory_are_named(doctor, home, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    home.write_text("a file where the folder should be")
    monkeypatch.setattr(ring, "RingWriter", full)
    result = doctor()
    assert (result.verdicts["token"], result.verdicts["shared memory"]) == ("FAIL", "warn")
    assert "ARBRIDGE_HOME" in result.stdout and "No space" in result.stdout
