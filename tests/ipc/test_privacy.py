"""Who gets in, and what they get."""

import os
import re
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import msgpack
import psutil
import pytest

from arbridge.errors import CommandError, LinkError
from arbridge.home import write_private
from arbridge.ipc.authenticator import Authenticator
from arbridge.ipc.credentials import pairing_code, token_path
from testkit.ipc.peers import PATIENCE, Wire

CODE = b"7K2M-9Q01"
HELLO = msgpack.packb({"type": "hello", "protocol": [1, 0], "video": "jpeg"})
FORGET = msgpack.packb({"type": "command", "id": 1, "command": "forget", "name": "ball"})
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps a user's folders private by their ACLs")


@pytest.fixture
def authenticator():
    return Authenticator("token", CODE.decode())


@pytest.mark.parametrize(("lan", "address"), [(False, "127.0.0.1"), (True, "0.0.0.0")])
def test_only_lan_listens_beyond_loopback(serve, lan, address):
    server = serve(lan=lan)
    if psutil.WINDOWS:  # Wine does not tell whose a socket is.
        sockets = [each for each in psutil.net_connections() if each.laddr.port == server.port]
    else:
        sockets = psutil.Process().net_connections()
    assert [each.laddr for each in sockets if each.status == "LISTEN"] == [(address, server.port)]


def test_a_web_page_s_post_gets_nothing_through(server):
    body = b"".join(bytes([len(frame) + 1, 0]) + frame for frame in (HELLO, FORGET))  # As ZMTP 1.0 would frame them.
    head = f"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n".encode().ljust(77, b"x")
    server.step()
    with Wire(server.port) as wire:
        wire.socket.sendall(head + b"\r\n\r\n" + body)
        assert b"ball" not in wire.rest()
    assert (server.commands, server.client_count) == ([], 0)


@pytest.mark.parametrize(("user", "password"), [(b"local", b""), (b"local", b"0" * 32), (b"paired", b""), (b"", None)])
def test_a_wrong_login_gets_nothing_and_disturbs_nobody(server, connect, user, password):
    client = connect(server)
    with Wire(server.port) as wire:
        assert not wire.log_in(user, password)
    server.step()
    assert client.receive(PATIENCE).sequence == server.client_count == 1


def test_a_client_with_no_login_gets_nothing(server):
    server.step()
    with Wire(server.port) as wire:
        greeting = b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(52, b"\0")
        frames = [(4, b"\x05READY\x0bSocket-Type\0\0\0\x06DEALER"), (0, HELLO), (0, FORGET)]
        wire.socket.sendall(greeting + b"".join(bytes([flags, len(body)]) + body for flags, body in frames))
        assert b"ball" not in wire.rest()
    assert (server.commands, server.client_count) == ([], 0)


def test_a_stored_code_opens_nothing_without_lan(server):
    with Wire(server.port) as wire:
        assert not wire.log_in(b"paired", pairing_code().encode())


@pytest.fixture
def secrets(serve, dial, monkeypatch, stack):
    """The files of a running server whose home is in a folder that anyone may enter, and a public file there."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    folder.chmod(0o755)
    stack.callback(os.umask, os.umask(0))
    (folder / "public").write_text("hello")
    monkeypatch.setenv("ARBRIDGE_HOME", str(folder / "home"))
    server = serve(lan=True)
    server.step()
    peer = dial(server)
    peer.hello(video="ring")
    ring = Path(peer.next()["video"]["ring"])
    return [token_path(server.port), folder / "home" / "pairing-code", ring], folder / "public"


@posix
def test_token_code_and_ring_are_for_their_owner_alone(secrets):
    (token, code, ring), _ = secrets
    assert {stat.S_IMODE(path.stat().st_mode) for path in (token, code, ring)} == {0o600}
    assert {stat.S_IMODE(path.parent.stat().st_mode) for path in (token, code)} == {0o700}
    assert code.parent not in ring.parents


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="only root can act as another user")
def test_another_user_can_read_none_of_them(secrets):
    def readable(path):
        return subprocess.run(["cat", path], user=65534, group=65534, capture_output=True, cwd="/").returncode == 0

    private, public = secrets
    assert readable(public)
    assert not any(map(readable, private))


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    write_private(tmp_path / "kept" / "file", b"old")
    with pytest.raises(TypeError):
        write_private(tmp_path / "kept" / "file", "not bytes")
    assert [path.read_bytes() for path in (tmp_path / "kept").iterdir()] == [b"old"]


def test_each_run_has_a_new_token_and_the_same_code_until_it_is_renewed(serve):
    def run():
        with serve(lan=True) as server:
            return token_path(server.port).read_text(), server.pairing_code

    (token, code), (next_token, next_code) = run(), run()
    assert re.fullmatch(r"[0-9A-Z]{4}-[0-9A-Z]{4}", code)
    assert (token != next_token, code) == (True, next_code)
    assert pairing_code(renew=True) == run()[1] != code


def test_a_code_file_may_be_edited_but_not_emptied(home):
    write_private(home / "pairing-code", b"\xef\xbb\xbf7k2m-9qol\r\n")
    assert pairing_code() == CODE.decode()
    write_private(home / "pairing-code", b"")
    with pytest.raises(LinkError, match="does not hold a pairing code"):
        pairing_code()


def test_a_paired_client_gets_poses_and_masks_but_no_picture_and_no_store(serve, connect):
    server = serve(lan=True)
    server.step()
    local, paired = connect(server, video=True), connect(server, code=server.pairing_code.lower(), video=True)
    assert local.receive(PATIENCE).frame is not None
    state = paired.receive(PATIENCE)
    assert (state.frame, state.objects["ball"].mask.rect) == (None, (100, 80, 61, 40))
    for forbidden in (lambda: paired.forget("ball"), paired.stored_objects):
        with pytest.raises(CommandError, match="paired client may not"):
            forbidden()
    paired.teach(point=(5, 5))
    paired.recentre()
    assert [request.local for request in server.requests] == [False, False]


@pytest.mark.parametrize("video", ["ring", "jpeg"])
def test_a_paired_client_gains_nothing_from_a_local_one_s_routing_id(serve, dial, video):
    server = serve(lambda request: None, lan=True)
    local = dial(server, identity=b"short")
    assert local.hello(video="jpeg")["video"] == "jpeg"
    local.send("command", id=1, command="list")
    local.backlog()
    paired = dial(server, user="paired", password=server.pairing_code, identity=b"short")
    paired.socket.send(FORGET)
    assert paired.next()["code"] == "stranger"
    assert paired.hello(video=video)["local"] is False
    server.requests[0].reply(objects=["private"])
    server.step()
    assert [(message["type"], "video" in message) for message in paired.backlog()] == [("state", False)]
    assert len(server.requests) == 1


def test_the_token_is_good_on_this_machine_only(authenticator):
    assert authenticator.admits("127.0.0.1", b"local", b"token", 0)
    assert not authenticator.admits("10.0.0.2", b"local", b"token", 0)
    assert not authenticator.admits("10.0.0.2", b"paired", b"token", 0)
    assert not authenticator.admits("127.0.0.1", b"local", CODE, 0)


def test_a_code_may_be_typed_loosely(authenticator):
    assert authenticator.admits("10.0.0.2", b"paired", b" 7k2m 9qOl\n", 0)


def test_past_five_wrong_codes_even_the_right_one_waits_a_second(authenticator):
    for guess in range(1000):
        assert not authenticator.admits("10.0.0.2", b"paired", b"%08d" % guess, 0)
    assert not authenticator.admits("10.0.0.2", b"paired", CODE, 0.9)
    assert authenticator.admits("10.0.0.3", b"paired", CODE, 0.9)
    assert authenticator.admits("10.0.0.2", b"paired", CODE, 1.0)


def test_retrying_one_old_code_is_not_guessing(authenticator):
    for _ in range(100):
        assert not authenticator.admits("10.0.0.2", b"paired", b"OLD", 0)
    assert authenticator.admits("10.0.0.2", b"paired", CODE, 0)


def test_many_addresses_guess_no_faster_and_lock_no_paired_client_out(authenticator):
    assert authenticator.admits("10.0.0.2", b"paired", CODE, 0)
    for n in range(1500):
        authenticator.admits(f"10.1.{n // 256}.{n % 256}", b"paired", b"%08d" % n, 0)
    assert not authenticator.admits("10.2.0.1", b"paired", CODE, 0.09)
    assert authenticator.admits("10.0.0.2", b"paired", CODE, 0.09)
    assert authenticator.admits("127.0.0.1", b"local", b"token", 0.09)
    assert authenticator.admits("10.2.0.1", b"paired", CODE, 0.1)
