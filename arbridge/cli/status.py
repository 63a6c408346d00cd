"""The line at the foot of the terminal while `serve` runs."""

from __future__ import annotations

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from arbridge.cli.output import console, printable

if TYPE_CHECKING:
    from arbridge.pipeline.serving import Report, Serving


def status_line(serving: Serving) -> AbstractContextManager[object]:
    """Keeps itself up to date. A log file or a parent process gets none."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.live import Live
    from rich.text import Text

    def line() -> Text:
        return Text(describe(serving.report, serving.server.client_count), no_wrap=True, overflow="ellipsis")

    return Live(console=console(), get_renderable=line, refresh_per_second=2, transient=True)


def describe(report: Report | None, clients: int) -> str:
    if report is None:
        return "Waiting for the first frame"
    objects = [f"{printable(name)} {state.state}" for name, state in report.snapshot.objects.items()]
    parts = [
        "no picture" if report.problem else f"{report.rate:.1f} fps, {report.latency * 1000:.1f} ms",
        f"{clients} client{'s' * (clients != 1)}",
        *["recording"] * report.recording,
        ", ".join(objects) or "nothing taught",
    ]
    return " | ".join(parts)
