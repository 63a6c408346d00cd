"""Frames as fast as the server takes them, while objects and clients come and go."""

from __future__ import annotations

import math
from dataclasses import dataclass

import psutil

from arbridge import Client
from testkit.ipc.peers import Peer, abandon_mid_message
from testkit.reliability.rig import BOX, demo_boxes, rig
from testkit.server import PATIENCE, RunningServer, wait_for_state

LOOP = 720
"""Frames in one pass of the scene. Each has the same visitors, so that any two can be compared."""


@dataclass(frozen=True)
class Reading:
    """Taken at the end of a pass, when the visitors have gone."""

    frame: int
    megabytes: float
    threads: int
    handles: int
    cpu_seconds: float
    latencies: list[float]


def soak(frames: int, loop: int = LOOP) -> list[Reading]:
    with rig(*demo_boxes(), paced=False) as server, server.client() as client:
        process, readings = psutil.Process(server.process.pid), []
        client.receive(PATIENCE)
        for number in range(1, math.ceil(frames / loop) + 1):
            latencies = _one_pass(server, client, f"guest {number}", end=number * loop, loop=loop)
            handles = process.num_handles() if psutil.WINDOWS else process.num_fds()
            usage = process.memory_info().rss / 1e6, process.num_threads(), handles, sum(process.cpu_times()[:2])
            readings.append(Reading(client.receive(PATIENCE).sequence, *usage, latencies))
        assert "Traceback" not in server.output, server.output
        return readings


def _one_pass(server: RunningServer, client: Client, guest: str, *, end: int, loop: int) -> list[float]:
    stalled = Peer(server.port)
    with stalled.socket, server.client(video=True) as visitor:
        stalled.hello(masks="zlib", outlines=True, video="jpeg")
        abandon_mid_message(server.port)
        visitor.teach(guest, box=BOX)
        visitor.activate([])
        visitor.activate([guest])
        visitor.recentre()
        wait_for_state(visitor, lambda state: state.sequence >= end - loop // 2 and state.frame is not None)
        visitor.forget(guest)
    latencies = []
    while True:
        state = client.receive(PATIENCE)
        latencies.append(state.age)
        if state.sequence >= end:
            return latencies
