"""Privacy of the whole product: one real server on a network camera, seen from every side."""

import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import msgpack
import pytest

from arbridge.ipc.credentials import pairing_code
from testkit.cli import COMMAND
from testkit.ipc.peers import Peer, Wire
from testkit.reliability.games import process, reported
from tests.sources.test_stream import PASSWORD, server  # noqa: F401

BOX = 10, 10, 20, 20


def until(peer, condition):
    """All that comes up to the first message that meets `condition`."""
    messages = [peer.next()]
    while not condition(messages[-1]):
        if messages[-1]["type"] == "state":
            peer.send("ack", sequence=messages[-1]["sequence"])
        messages.append(peer.next())
    return messages


def ask(peer, command, **arguments):
    peer.send("command", id=1, command=command, **arguments)
    return until(peer, lambda message: message["type"] == "reply")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps a user's folders private by their ACLs")
def test_strangers_get_nothing_the_paired_no_picture_and_nobody_the_password(server, monkeypatch):  # noqa: F811
    camera = server
    with tempfile.TemporaryDirectory() as temporary:
        (folder := Path(temporary)).chmod(0o755)
        (status := folder / "status").touch()
        monkeypatch.setenv("ARBRIDGE_HOME", str(home := folder / "home"))
        source = "--source", f"{camera.url}/video?pwd={PASSWORD}", "--record", folder / "run.arrec"
        words = *COMMAND, "--status", status, "serve", *source, "--port", 0, "--no-preview", "--lan"
        with process(*words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, umask=0) as serve:
            port = int(reported(status, "port"))
            local, paired = Peer(port), Peer(port, user="paired", password=pairing_code())
            with local.socket, paired.socket:
                local.socket.rcvtimeo = 120_000  # it may be compiling
                local.hello(video="ring")
                to_local = until(local, lambda message: "video" in message)
                ring = Path(to_local[-1]["video"]["ring"])
                local.send("ack", sequence=to_local[-1]["sequence"])
                to_local += ask(local, "teach", name="mug", box=BOX)
                stored = {path: path.read_bytes() for path in (home / "objects").iterdir()}
                assert len(stored) == 1

                forget = msgpack.packb({"type": "command", "id": 1, "command": "forget", "name": "mug"})
                with Wire(port) as page:
                    page.socket.sendall(b"POST / HTTP/1.1\r\n\r\n".ljust(81) + bytes([len(forget) + 1, 0]) + forget)
                    assert b"mug" not in page.rest()
                with Wire(port) as tokenless:
                    assert not tokenless.log_in(password=b"")
                private = [ring, folder / "run.arrec", *(path for path in home.rglob("*") if path.is_file())]
                assert {stat.S_IMODE(path.stat().st_mode) for path in private} == {0o600}
                if os.geteuid() == 0:
                    other = subprocess.run(["cat", status, *private], user=65534, group=65534, capture_output=True)
                    assert other.stderr.count(b"\n") >= len(private)

                paired.hello(video="jpeg", masks="raw")
                to_paired = ask(paired, "teach", name="mug", box=(5, 5, 30, 30))
                to_paired += ask(paired, "configure", name="mug", size=0.5) + ask(paired, "forget", name="mug")
                assert [each["ok"] for each in to_paired if each["type"] == "reply"] == [True, True, False]
                assert not any("video" in message for message in to_paired)
                assert {path: path.read_bytes() for path in (home / "objects").iterdir()} == stored

                camera.up = False
                reported(status, "note Waiting for the source:")
                to_local += ask(local, "teach", name="cup", box=BOX)
            told = status.read_bytes()
            serve.terminate()
            written = [serve.communicate()[0], told, (folder / "run.arrec").read_bytes(), *stored.values()]
    assert not any(PASSWORD.encode() in data for data in [*written, msgpack.packb(to_local + to_paired)])
