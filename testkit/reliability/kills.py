"""Kill the server again and again, in the middle of saves, under one client of each language."""

from __future__ import annotations

import os
import random
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from arbridge import Client
from arbridge.home import home
from arbridge.store import archive
from testkit.godot.engine import Godot, free_port, make_project, open_in_editor
from testkit.ipc.peers import Peer
from testkit.reliability.rig import BOX, rig
from testkit.server import PATIENCE, RunningServer
from testkit.unity.player import Player, build

Probe = Callable[[], tuple[bool, bool]]
"""Lets a client run for a moment, and tells whether it is connected and whether it has a state."""
_NAMES = "first", "second", "third"


@dataclass
class Outcome:
    kills: int = 0
    during_saves: int = 0
    lost_objects: int = 0
    rings_left: int = 0
    to_connect: dict[str, list[float]] = field(default_factory=dict)
    """Seconds from when the server listens."""
    to_state: dict[str, list[float]] = field(default_factory=dict)
    """Seconds from when it captures its first frame."""


@contextmanager
def python_client(port: int, _: Path) -> Iterator[Probe]:
    has_state = False

    def probe() -> tuple[bool, bool]:
        nonlocal has_state
        with suppress(TimeoutError):
            has_state = client.receive(0.002).frame is not None or has_state
        has_state &= client.connected
        return client.connected, has_state

    with Client(port, video=True) as client:
        yield probe


@contextmanager
def godot_client(port: int, folder: Path) -> Iterator[Probe]:
    open_in_editor(project := make_project(folder / "godot"))
    with Godot(project, port, fps=60) as godot:
        godot.run("ARBridge.request(tree.root, ARBridge.Extra.VIDEO)")
        yield lambda: tuple(godot.get("[ARBridge.connected, ARBridge.sequence > 0]"))


@contextmanager
def csharp_client(port: int, folder: Path) -> Iterator[Probe]:
    def probe() -> tuple[bool, bool]:
        unity.frames()
        connected = bridge.IsConnected
        return connected, connected and bridge.Sequence > 0 and bridge.Find(_NAMES[0]) is not None

    (folder / "unity").mkdir()
    with Player(build(folder / "unity"), os.environ | {"ARBRIDGE_ENDPOINT": f"tcp://127.0.0.1:{port}"}) as unity:
        bridge = unity.add("ARBridge", extras="Video")
        yield probe
        assert unity.Engine.Errors == []


CLIENTS = {"Python": python_client, "Godot": godot_client, "C#": csharp_client}


def kill_repeatedly(times: int, folder: Path, languages: tuple[str, ...] = tuple(CLIENTS)) -> Outcome:
    port, outcome, chance = free_port(), Outcome(), random.Random(0)
    with ExitStack() as stack:
        probes = {name: stack.enter_context(CLIENTS[name](port, folder)) for name in languages}
        ring = None
        while True:
            with rig(port=port) as server:
                witness = Peer(port)
                with witness.socket:
                    outcome.rings_left += bool(ring and ring.exists())
                    if ring is None:
                        _teach_all(server)
                    first, ring = _await_return(witness, probes, outcome if ring else Outcome())
                    outcome.lost_objects += len(set(_NAMES) - set(first["names"]))
                    if outcome.kills == times:
                        return outcome
                    _kill(server, witness, chance, outcome)
            while any(any(probe()) for probe in probes.values()):
                pass


def _teach_all(server: RunningServer) -> None:
    server.wait_until_serving()
    with server.client() as client:
        for name in _NAMES:
            client.teach(name, box=BOX)


def _await_return(witness: Peer, probes: dict[str, Probe], outcome: Outcome) -> tuple[dict, Path]:
    """The server's first state, and its ring."""
    listening, connected, current = time.perf_counter(), {}, {}
    witness.send("hello", protocol=[1, 0], video="ring")
    while len(current) < len(probes):
        assert time.perf_counter() < listening + PATIENCE, f"only {list(current)} came back"
        for name, probe in probes.items():
            for reached, moments in zip(probe(), (connected, current), strict=True):
                if reached:
                    moments.setdefault(name, time.perf_counter())
        time.sleep(0.005)
    first = witness.next("state")
    for name in probes:
        outcome.to_connect.setdefault(name, []).append(connected[name] - listening)
        outcome.to_state.setdefault(name, []).append(current[name] - first["time"])
    return first, Path(first["video"]["ring"])


def _kill(server: RunningServer, witness: Peer, chance: random.Random, outcome: Outcome) -> None:
    """Three times in four while a file is half saved; otherwise at a random moment of teaching and saving."""
    folder, process = home() / "objects", psutil.Process(server.process.pid)
    before = {path.name for path in folder.iterdir()}

    def teach() -> None:
        witness.send("command", id=1, command="teach", name=chance.choice(_NAMES), box=BOX)

    def is_saving() -> bool:
        return not before.issuperset(os.listdir(folder))  # noqa: PTH208 (speed matters here)

    def caught_saving() -> bool:
        teach()
        deadline = time.perf_counter() + 0.2
        while not is_saving() and time.perf_counter() < deadline:
            pass
        process.suspend()
        time.sleep(0.02)
        if not (caught := is_saving()):
            process.resume()
        return caught

    if outcome.kills % 4 < 3:
        any(caught_saving() for _ in range(50))
    else:
        for _ in range(20):
            teach()
        time.sleep(chance.uniform(0, 0.2))
    server.kill()
    outcome.kills += 1
    outcome.during_saves += is_saving()
    stored = [each.name for path in folder.glob(f"*{archive.SUFFIX}") for each in archive.read(path)]
    outcome.lost_objects += len(set(_NAMES) - set(stored))
