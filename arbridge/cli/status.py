"""The line at the foot of the terminal while a command runs. A log file or a parent process gets none."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING

from arbridge.cli.output import console, printable

if TYPE_CHECKING:
    from arbridge.pipeline.serve_loop import Report, ServeLoop


def status_line(serving: ServeLoop) -> AbstractContextManager[object]:
    """How `serve` is doing. It keeps itself up to date."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.live import Live
    from rich.text import Text

    def line() -> Text:
        return Text(describe(serving.report, serving.server.client_count), no_wrap=True, overflow="ellipsis")

    return Live(console=console(), get_renderable=line, refresh_per_second=2, transient=True)


@contextmanager
def progress_bar(frames: int | None) -> Iterator[Callable[[], None]]:
    """Yields what to call after each frame."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = "Tracking", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console(), transient=True, refresh_per_second=5, redirect_stdout=False) as progress:
        task = progress.add_task("", total=frames)
        yield lambda: progress.advance(task)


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
