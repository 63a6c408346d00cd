"""Memory, threads and latency over a long run."""

from __future__ import annotations

import numpy as np

from benchmarks.report import table
from testkit.reliability.soak import soak


def figures(frames: int = 100_000) -> str:
    readings = soak(frames)
    tenth = len(readings) // 10
    spans = [readings[tenth : 2 * tenth + 1], readings[5 * tenth : 6 * tenth + 1], readings[-tenth - 1 :]]
    rows = []
    for first, *rest in spans:
        last, latencies = rest[-1], np.concatenate([each.latencies for each in rest]) * 1000
        rows.append(
            [
                f"{first.frame:,} to {last.frame:,}",
                f"{np.median([each.megabytes for each in rest]):.1f}",
                max(each.threads for each in rest),
                max(each.handles for each in rest),
                *(f"{ms:.2f}" for ms in np.percentile(latencies, (50, 99))),
                f"{(last.cpu_seconds - first.cpu_seconds) / (last.frame - first.frame) * 1000:.2f}",
            ]
        )
    header = ["Frames", "Memory, MB", "Threads", "Handles", "Median latency, ms", "99th percentile", "CPU a frame, ms"]
    return table(header, rows)
