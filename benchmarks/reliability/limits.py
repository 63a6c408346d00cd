"""Each limit, and what happens past it."""

from __future__ import annotations

from benchmarks.report import table
from testkit.reliability.limits import exceed_all


def figures() -> str:
    rows = [[limit.what, limit.value, refusal, f"{seconds * 1000:.0f}"] for limit, refusal, seconds in exceed_all()]
    return table(["Limit on", "Value", "What happens past it", "In, ms"], rows)
