"""What seven more clients, most of them faulty, cost a healthy one."""

from __future__ import annotations

import time
from contextlib import ExitStack

import numpy as np

from benchmarks import link
from benchmarks.report import table
from testkit.ipc.peers import abandon_mid_message
from testkit.server import RunningServer, serving

_ROUNDS = 3
"""The two cases take turns, so that a change in the machine's load falls on both."""


def latencies(server: RunningServer, *, crowded: bool, seconds: float) -> list[float]:
    """From capture to decoded state and picture, in seconds, at the healthy clients."""
    with ExitStack() as stack, server.client() as conductor:
        conductor.freeze(False)
        readers = [stack.enter_context(link.reader(server.port, "ring")) for _ in range(6 if crowded else 1)]
        for _, pipe in readers:
            pipe.recv()
        for process, _ in readers[3:]:
            process.suspend()
        started = time.perf_counter()
        while time.perf_counter() - started < seconds:
            for _ in range(2 if crowded else 0):
                abandon_mid_message(server.port)
            time.sleep(0.25)
        conductor.freeze(True)  # the readers' sign to report
        kept = round(seconds * 30) - link.WARM_UP  # what came before shared the cores with Python starting up
        return [delay for _, pipe in readers[:3] for delay in pipe.recv()[-kept:]]


def figures(seconds: float = 12) -> str:
    whole, bare = {False: [], True: []}, {False: [], True: []}
    with serving("--demo") as server:
        for crowded in (False, True) * _ROUNDS:
            whole[crowded] += [delay * 1000 for delay in latencies(server, crowded=crowded, seconds=seconds)]
    picture = np.zeros((720, 1280, 3), np.uint8)
    for crowded in (False, True) * _ROUNDS:
        bare[crowded] += list(link.run(picture, healthy=3 if crowded else 1, faulty=5 * crowded, states=300)[0])
    rows = []
    for name, delays in (("capture to client, 720p demo with video", whole), ("the link alone, no video", bare)):
        alone, among = (np.percentile(delays[crowded], 99) for crowded in (False, True))
        rows.append([name, f"{alone:.2f}", f"{among:.2f}", f"{among / alone:.2f}"])
    return table(["99th percentile of", "One client, ms", "Among eight, ms", "Ratio"], rows)
