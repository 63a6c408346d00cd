"""A built bundle, started as a game would start it."""

from __future__ import annotations

import tempfile
import time
from pathlib import Path

from arbridge import Client
from arbridge.bundle.build import PROGRAM
from testkit.reliability.games import game_and_server, reported
from testkit.server import wait_for_state


def start_and_lose_the_game(bundle: Path, scratch: Path) -> tuple[float, float]:
    """Seconds from the start to a tracked ball with its picture, and from the game's death to the server's."""
    (status := scratch / "status").touch()
    started = time.perf_counter()
    with game_and_server(status, [bundle / PROGRAM], cwd=tempfile.mkdtemp(dir=scratch)) as (game, server):
        with Client(int(reported(status, "port")), video=True) as client:
            wait_for_state(client, lambda state: state.frame is not None and state.objects["ball"].state == "tracked")
        ready = time.perf_counter()
        assert "Compiling" not in status.read_text("utf-8"), "the shipped kernels were not used"
        game.kill()
        assert server.wait(30) == 0
        return ready - started, time.perf_counter() - ready
