"""The real `arbridge serve`, with a small demo scene in place of a camera: unlike `--demo`, it uses the store."""

from __future__ import annotations

import itertools
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import arbridge.cli
from testkit.server import RunningServer

SIZE = 320, 180
BOX = 20.0, 20.0, 40.0, 40.0
"""Some part of the room, for when it does not matter what is taught."""


@contextmanager
def rig(*arguments: object, paced: bool = True, port: int = 0) -> Iterator[RunningServer]:
    """It is listening when the block begins. Unless `paced`, each frame comes as soon as the last is done."""
    command = [sys.executable, "-m", "testkit.reliability.rig"]
    source = "paced" if paced else "unpaced"
    server = RunningServer("--source", source, *arguments, port=port, cwd=Path(__file__).parents[2], command=command)
    try:
        yield server
    finally:
        server.stop()


def demo_boxes() -> list[str]:
    """The arguments that teach the ball and the card."""
    from arbridge.sources.demo import Demo

    return [f"--box={name}={','.join(map(str, each.box))}" for name, each in Demo(SIZE).truth(0).items()]


def _open(source: str):
    from arbridge.sources import Feed
    from arbridge.sources.demo import Demo

    demo = Demo(SIZE)

    class Unpaced(Feed):
        def _run(self) -> None:
            for frame in demo._rendered(itertools.count()):
                self._wait_until(lambda: self._wanted and self._newest is None)
                if self._closing.is_set():
                    return
                self._publish(replace(frame, captured=time.perf_counter()))

    if source == "unpaced":
        demo.feed = lambda loop: Unpaced()
    return demo


if __name__ == "__main__":
    sys.modules["arbridge.cli.serve"]._open = lambda camera, source, *_: _open(source)
    raise SystemExit(arbridge.cli.main())
