import shlex
import sys

import psutil
import pytest

from testkit.cli import COMMAND
from testkit.godot.engine import Godot

pytestmark = [pytest.mark.engine, pytest.mark.skipif(sys.platform == "win32", reason="its bundle is a shell script")]


@pytest.fixture
def bundle(tmp_path):
    folder = tmp_path / "my game's $HOME 测试"
    folder.mkdir()
    (folder / "arbridge").write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n', "utf-8")
    (folder / "arbridge").chmod(0o755)
    return folder


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until_ended(process):
    for _ in range(600):
        if has_ended(process):
            return
        psutil.wait_procs([process], 0.05)
    process.kill()
    pytest.fail("the server outlived the game")


@pytest.mark.parametrize("killed", [False, True])
def test_the_server_starts_and_ends_with_the_game(project, bundle, home, killed):
    override = project / "override.cfg"
    override.write_text(f'[arbridge]\nserver/folder="{bundle}"\nserver/arguments=PackedStringArray("--demo")', "utf-8")
    try:
        with Godot(project, 0, ARBRIDGE_ENDPOINT="") as godot:
            godot.wait('ARBridge.find("ball")', 150)
            (server,) = psutil.Process(godot.process.pid).children()
            if killed:
                godot.process.kill()
    finally:
        override.unlink()
    wait_until_ended(server)
    assert list((home / "tokens").iterdir()) == []


def test_a_server_that_cannot_run_says_why(alone, bundle):
    def status(folder, *arguments):
        alone.run("ARBridge.start_server(given[0], given[1])", [str(folder), arguments])
        alone.wait("not ARBridge._launcher.running")
        return alone.get("ARBridge.status")

    assert "José 测试/nowhere/arbridge" in status("nowhere")
    assert "--no-such-option" in status(bundle, "--no-such-option")
    (bundle / "arbridge").write_text("#!/bin/sh\n")
    assert status(bundle) == "The server has stopped."
    (bundle / "arbridge").chmod(0o644)
    assert "chmod" in status(bundle)
