"""What killing the server loses, and how soon the clients return."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from benchmarks.report import table
from testkit.reliability.kills import CLIENTS, kill_repeatedly


def figures(folder: Path, times: int = 100) -> str:
    outcome = kill_repeatedly(times, folder)

    def spread(seconds: list[float]) -> str:
        return f"median {np.median(seconds):.2f} s, worst {max(seconds):.2f} s"

    rows = [[name, spread(outcome.to_connect[name]), spread(outcome.to_state[name])] for name in CLIENTS]
    return (
        f"{outcome.kills} kills, {outcome.during_saves} of them with a file half saved. Objects lost or damaged: "
        f"{outcome.lost_objects}. Shared-memory files left after the next start: {outcome.rings_left}.\n\n"
    ) + table(["Client", "Server listens, to connected", "Its first frame, to a state in the client"], rows)
