import re
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from arbridge.errors import CommandError, InputError, LinkError
from arbridge.ipc import commands, connection, video_reader
from arbridge.ipc import server as server_module
from arbridge.ipc.address import Address
from arbridge.ipc.credentials import token_path
from arbridge.state import SourceStatus, Teaching
from testkit.ipc.peers import PATIENCE, ROOT, process, receive_until, wait_until
from testkit.scripted import circle, make_object

RGBA = (200, 100, 10, 255)


def test_the_first_state_has_everything(server, connect):
    server.objects["José 测试"] = make_object(position=(0.25, 0.5, -1.0))
    server.snapshot.source, server.snapshot.teaching = SourceStatus.WAITING, Teaching((1, 2, 3), 2.5, 0.25, "Closer.")
    before = time.perf_counter()
    server.step()
    state = connect(server, video=True).receive(PATIENCE)
    assert 0 < state.age < time.perf_counter() - before
    assert (state.run, state.sequence, state.lens) == (server.run, 1, server.snapshot.lens)
    assert (state.source, state.teaching) == ("waiting", server.snapshot.teaching)
    assert list(state.objects) == ["ball", "José 测试"]
    seen = state.objects["José 测试"]
    assert (seen.state, seen.box, seen.position) == ("tracked", (100, 80, 61, 40), (0.25, 0.5, -1))
    assert np.array_equal(seen.mask.pixels, server.objects["ball"].mask.pixels)
    assert np.array_equal(seen.outline, server.objects["ball"].outline)
    assert np.array_equal(state.frame, np.full((48, 65, 4), RGBA))


def test_no_state_is_returned_twice(server, connect):
    client = connect(server)
    server.step()
    client.receive(PATIENCE)
    for timeout in (0, 0.05):
        with pytest.raises(TimeoutError, match="connected, but"):
            client.receive(timeout)


def test_a_slow_client_gets_the_newest_state_its_picture_and_every_press(server, connect):
    client = connect(server, video=True)
    server.step()
    client.receive(PATIENCE)
    for _ in range(50):
        server.press("ball", "flick_left")
        server.step()
    time.sleep(0.15)
    state = client.receive(PATIENCE)
    assert (state.sequence, state.presses) == (51, {"ball": {"flick_left": 50}})
    assert state.frame is not None


def test_a_client_that_never_waits_keeps_up(server, connect):
    client, seen = connect(server.stream(100)), []

    def game_frame():
        try:
            seen.append(client.receive(timeout=0).sequence)
        except TimeoutError:
            return False
        return len(seen) > 20

    wait_until(game_frame)
    assert seen == sorted(set(seen))


def test_a_client_may_start_first_and_follows_a_restart_without_a_false_press(serve, connect):
    first = serve()
    first.close()
    client = connect(first, video=True)
    with pytest.raises(TimeoutError, match="is `arbridge serve` running"):
        client.receive(0.05)
    for edges in (10, 31, 4):
        server = serve(port=first.port)
        server.objects["ball"].buttons["push"] = server.picture[:] = edges
        server.step()
        state = client.receive(PATIENCE)
        assert (state.run, state.presses, state.frame[0, 0, 0]) == (server.run, {"ball": {}}, edges)
        server.close()


def test_a_new_picture_size_is_mapped_anew(server, connect):
    client = connect(server, video=True)
    for size in ((48, 65), (31, 17)):
        server.picture = np.zeros((*size, 3), np.uint8)
        server.step()
        assert client.receive(PATIENCE).frame.shape == (*size, 4)


def test_a_client_that_cannot_map_gets_jpeg_until_there_is_another_ring(server, connect, monkeypatch):
    def refuse(path):
        raise PermissionError(path)

    client = connect(server.stream(100), video=True)
    with monkeypatch.context() as patch:
        patch.setattr(video_reader, "RingReader", refuse)
        state = receive_until(client, lambda state: isinstance(state.video, bytes))
    assert np.abs(state.frame - np.array(RGBA)).max() <= 3
    server.picture = np.zeros((20, 20, 3), np.uint8)
    assert receive_until(client, lambda state: isinstance(state.video, np.ndarray)).frame.shape == (20, 20, 4)


def test_each_method_sends_its_command(server, connect):
    client = connect(server)
    assert client.teach("mug", box=np.array([1, 2, 30, 40]), size=np.float32(0.125))["name"] == "object 1"
    client.cancel()
    client.forget("mug")
    client.recentre()
    client.freeze()
    assert client.stored_objects()[0]["name"] == "ball"
    client.activate(["ball"])
    client.configure("ball", dwell_time=1)
    assert server.commands == [
        commands.Teach("mug", 0.125, (1, 2, 30, 40)),
        commands.Cancel(),
        commands.Forget("mug"),
        commands.Recentre(),
        commands.Freeze(),
        commands.List(),
        commands.Activate(("ball",)),
        commands.Configure("ball", settings={"dwell_time": 1}),
    ]


def test_an_alignment_and_a_lead_belong_to_the_client_that_asked(server, connect):
    aligned, other = connect(server), connect(server)
    aligned.align(np.random.default_rng(4).random((4, 2, 3)))
    server.objects["ball"].velocity = (1.0, 0.0, 0.0)
    server.step()
    state = aligned.receive(PATIENCE)
    assert state.predict("ball", lead=1).position == pytest.approx((0.9, 2, 3.5))
    assert state.objects["ball"].position == other.receive(PATIENCE).predict("ball", lead=-99).position == (0, 0, -0.5)


def test_a_command_that_fails_says_why(serve, connect):
    server = serve(lambda request: request.command == commands.Cancel() or request.fail("there is no mug"))
    client = connect(server)
    with pytest.raises(InputError, match="box must be"):
        client.teach(box=(1, 2, 3))
    with pytest.raises(CommandError, match="there is no mug"):
        client.forget("mug")
    with pytest.raises(TimeoutError, match="no reply"):
        client.command("cancel", timeout=0.05)
    client.close()
    with pytest.raises(LinkError, match="closed"):
        client.receive(0)


def test_a_command_fails_at_once_if_the_server_goes(serve, connect):
    server = serve(lambda request: threading.Thread(target=server.close).start())
    with pytest.raises(CommandError, match="closed before teach"):
        connect(server).teach(countdown=60)


def test_a_wrong_token_is_named_and_read_again(server, connect):
    path = token_path(server.port)
    token = path.read_bytes()
    path.write_bytes(b"stale")
    client = connect(server.stream(100))

    def refused():
        with pytest.raises(TimeoutError) as error:
            client.receive(0.05)
        return "refused the token" in str(error.value)

    wait_until(refused)
    path.write_bytes(token)
    assert client.receive(PATIENCE).run == server.run


@pytest.mark.parametrize("module", [connection, server_module])
def test_another_major_version_is_an_error_that_names_both(server, connect, monkeypatch, module):
    monkeypatch.setattr(module, "VERSION", (2, 5))
    with pytest.raises(LinkError, match=r"2\.5.*1\.1|1\.1.*2\.5"):
        connect(server).receive(PATIENCE)


def test_the_address_comes_from_arguments_then_the_environment(monkeypatch):
    assert str(Address.choose(None, None, None)) == "tcp://127.0.0.1:24816"
    monkeypatch.setenv("ARBRIDGE_ENDPOINT", "tcp://localhost:5000")
    assert str(Address.choose(None, None, None)) == "tcp://localhost:5000"
    assert str(Address.choose(6000, None, None)) == "tcp://127.0.0.1:6000"
    assert Address.choose(None, "studio-pc", "7k2m").login() == (b"paired", b"7k2m")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((0, None, None), "1 to 65535"),
        ((None, "ipc:///tmp/x", None), "tcp://HOST:PORT"),
        ((None, "tcp://localhost:99999", None), "1 to 65535"),
        ((None, "tcp://127.0.0.1.example:5000", None), "pairing code"),
        ((5000, None, "x" * 300), "too long"),
    ],
)
def test_a_bad_address_is_named_and_the_token_never_leaves_the_machine(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Address.choose(*arguments)


def test_everything_works_under_a_home_with_any_name(serve, connect, monkeypatch, tmp_path):
    monkeypatch.setenv("ARBRIDGE_HOME", str(tmp_path / "José 测试" / "home"))
    server = serve()
    server.step()
    assert connect(server).receive(PATIENCE).sequence == 1


def python(server, *arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=server.environment, cwd=ROOT, capture_output=True, text=True, timeout=60)


def test_a_reader_loads_no_vision_and_may_exit_without_closing(server, connect):
    server.step()
    program = (
        "import sys, arbridge, arbridge.ipc.server; client = arbridge.Client(video=True)\n"
        "print(client.receive(20).frame.shape, {'cv2', 'numba'} & set(sys.modules))"
    )
    result = python(server, "-c", program)
    assert (result.stdout.strip(), result.stderr) == ("(48, 65, 4) set()", "")
    assert isinstance(connect(server, video=True).receive(PATIENCE).video, np.ndarray)


def test_the_bare_example_runs(server):
    result = python(server.stream(100), "examples/python/bare_client.py", "20")
    assert re.fullmatch(r"(\d+ ball tracked at 0.000 0.000 -0.500 m, 1820 px\n){20}", result.stdout), result.stderr


def test_the_controller_example_runs(server):
    with process("examples/python/controller.py", env=server.stream(100, circle).environment) as example:
        assert any(line.startswith("ball: tracked at") for line in example.stdout)
        assert any(line == "ball: push!\n" for line in example.stdout)
