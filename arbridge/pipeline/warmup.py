"""Have every kernel compiled before a frame waits for it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import cv2
import numpy as np
from numba.core import event

from arbridge.ipc.commands import Teach
from arbridge.lens import lens_from_fov
from arbridge.pipeline.step import Pipeline
from arbridge.sources import Frame
from arbridge.state import Presence
from arbridge.vision.teaching.advice import advise

_SIZE = 120, 160
_RADIUS = 14
_MOST_FRAMES_TO_LOSE = 60


def warm_up(method: str) -> None:
    """Rehearse on a small drawn scene: teach in each way, follow, lose, search and find again."""
    room = cv2.blur(np.random.default_rng(0).integers(60, 160, (*_SIZE, 3), np.uint8), (3, 3))
    pipeline = Pipeline(method, lens_from_fov(*_SIZE[::-1]))
    clock = iter(range(1_000))

    def frame(x: int | None) -> Frame:
        index = next(clock)
        pixels = room if x is None else cv2.circle(room.copy(), (x, 60), _RADIUS, (20, 90, 240), cv2.FILLED)
        return Frame(pixels, 0.0, index / 30, index)

    first = frame(60)
    pipeline.study(first, Teach(point=(60, 60)))
    pipeline.study(first, Teach(ring=(60, 60, 1.5 * _RADIUS)))
    tracked = pipeline.study(first, Teach(box=(60 - _RADIUS, 60 - _RADIUS, 2 * _RADIUS, 2 * _RADIUS)))
    advise(tracked.lesson.views[0], {"itself": tracked.lesson.views})
    pipeline.adopt("taught", tracked)
    for x in (61, 63, 65):
        pipeline.step(frame(x))
    pipeline.adopt("stored", pipeline.recall(tracked.lesson.views, None))
    for _ in range(_MOST_FRAMES_TO_LOSE):
        if pipeline.step(frame(None)).snapshot.objects["taught"].state == Presence.LOST:
            break
    for x in (110, 110, 111, 112):
        pipeline.step(frame(x))


@contextmanager
def on_compilation(react: Callable[[], object]) -> Iterator[None]:
    """Within the block, call `react` whenever a kernel is not in the cache, before it is compiled."""

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            react()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
