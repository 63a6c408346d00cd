"""Starting the server with the game. A shell script stands where `arbridge bundle` puts the frozen program."""

import shlex
import sys
import time

import psutil
import pytest

from testkit.unity.player import PATIENCE, Player

pytestmark = [pytest.mark.engine, pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")]

SERVER = f'exec {shlex.quote(sys.executable)} -m arbridge "$@" >/dev/null'


@pytest.fixture
def game(tmp_path):
    return tmp_path / "My Game José 测试"


@pytest.fixture
def unity(built, home, game):
    with Player(built[1]) as player:
        player.Application.dataPath = str(game / "Game_Data")
        player.Application.temporaryCachePath = str(game / "cache")
        yield player


def bundle(folder, script, mode=0o755):
    (folder / "arbridge-server").mkdir(parents=True)
    program = folder / "arbridge-server" / "arbridge"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(mode)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_it_starts_on_a_free_port_and_ends_with_the_component_or_the_game(unity, game):
    bundle(game, SERVER)
    bridge = unity.add("ARBridge", serverFolder="arbridge-server", serverArguments=["--demo"])
    unity.until(lambda: bridge.Find("ball"), patience=120)
    (first,) = psutil.Process(unity.process.pid).children()
    bridge.enabled = False
    assert list((game / "cache").iterdir()) == []

    bridge.enabled = True
    unity.until(lambda: bridge.IsConnected and is_gone(first))
    (second,) = [each for each in psutil.Process(unity.process.pid).children() if each != first]
    assert (unity.Engine.Warnings, unity.Engine.Errors) == ([], [])
    unity.process.kill()
    deadline = time.monotonic() + PATIENCE
    while not is_gone(second):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert list((game / "cache").iterdir()) == []


@pytest.mark.parametrize(
    ("script", "mode", "status"),
    [
        (None, 0, "arbridge-server/arbridge: there is no such file"),
        ("exit", 0o644, "not marked as executable"),
        ("exit 1", 0o755, "The server stopped."),
        ('printf "new word\\nerror no camera $9\\nport 1" >> "$4"', 0o755, 'The server stopped: no camera a "b" $c'),
    ],
)
def test_it_says_why_it_cannot_start(unity, game, script, mode, status):
    if script:
        bundle(game, script, mode)
    bridge = unity.add("ARBridge", serverFolder="arbridge-server", serverArguments=['a "b" $c'])
    unity.until(lambda: unity.Engine.Warnings)
    assert status in bridge.Status
    assert unity.Engine.Warnings == [f"arbridge: {bridge.Status}"]
    assert list(game.glob("cache/*")) == []


def test_on_macos_it_is_among_the_apps_resources_and_its_notes_are_shown(unity, game):
    bundle(game / "Game_Data" / "Resources", 'echo "note Compiling." >> "$4"; while [ -e "$4" ]; do sleep 0.1; done')
    unity.Application.platform = "OSXPlayer"
    bridge = unity.add("ARBridge", serverFolder="arbridge-server")
    unity.until(lambda: bridge.Status == "Compiling.")
    bridge.enabled = False


@pytest.mark.parametrize(
    ("platform", "endpoint"), [("LinuxEditor", ""), ("Android", ""), ("LinuxPlayer", "127.0.0.1:1")]
)
def test_it_looks_for_a_running_server_where_it_should_start_none(unity, platform, endpoint):
    unity.Application.platform = platform
    bridge = unity.add("ARBridge", serverFolder="arbridge-server", endpoint=endpoint, enabled=False)
    assert bridge.BundleFolder() is None
