"""A camera's faults as a game sees them, through the real `serve`."""

import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from arbridge import Client
from arbridge.state import SourceStatus
from testkit.cameras import FakeCamera
from testkit.cli import call
from testkit.server import wait_for_state
from testkit.videos import wait_for


@pytest.mark.parametrize("fault", ["fails", "blocks", "repeats"])
def test_a_client_sees_loss_and_recovery_and_ctrl_c_restores_the_camera(plug_in, impatient, monkeypatch, fault):
    monkeypatch.setattr(
        "arbridge.pipeline.process.tune_for_latency", lambda: None
    )  # it would tune the whole test process
    camera, returned = FakeCamera(pace=30), FakeCamera(index=3, pace=30)
    rig, served = plug_in("linux", camera), threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def game():
        try:
            with Client(port) as client:
                wait_for_state(client, lambda state: state.source == SourceStatus.OK)
                rig.unplug(camera, fault)
                wait_for_state(client, lambda state: state.source == SourceStatus.WAITING)
                wait_for(lambda: camera.captures == (fault == "blocks"))
                rig.cameras.append(returned)
                wait_for(lambda: not returned.automatic)
                wait_for_state(client, lambda state: state.source == SourceStatus.OK)
        finally:
            rig.unblock.set()
            if not served.is_set():
                signal.raise_signal(signal.SIGINT)

    with ThreadPoolExecutor() as pool:
        playing = pool.submit(game)
        result = call("serve", "--camera", "c920", "--exposure", 8, "--no-preview", "--port", port)
        served.set()
    assert result.returncode == 0, result.stderr
    playing.result()
    assert "Webcam C920: 1280×720 at 60 fps, MJPG, exposure 8 ms" in result.stderr
    wait_for(lambda: returned.captures == 0)
    assert returned.automatic
