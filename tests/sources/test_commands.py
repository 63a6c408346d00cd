import errno
import json
import os
import socket

import pytest

from arbridge.ipc import ring
from arbridge.ipc.server import Server
from arbridge.sources import health
from testkit.cameras import FakeCamera
from testkit.cli import call


@pytest.fixture
def doctor(monkeypatch, plug_in):
    monkeypatch.setattr(health, "SETTLING", 0.0)
    monkeypatch.setattr(health, "WATCHING", 0.3)

    def run(*cameras, port=None):
        plug_in("linux", *cameras)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = port or free.getsockname()[1]
        result = call("doctor", "--port", port)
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
