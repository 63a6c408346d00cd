"""Carries out the commands of games and of the preview, without holding up a frame."""

from __future__ import annotations

import time
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from arbridge.controller.align import fit_alignment
from arbridge.errors import ArbridgeError
from arbridge.ipc.commands import Activate, Align, Cancel, Configure, Forget, Freeze, List, Recentre, Teach
from arbridge.ipc.server import Request
from arbridge.pipeline.object_manager import ObjectManager
from arbridge.pipeline.step import Pipeline
from arbridge.pipeline.store_watcher import StoreWatcher
from arbridge.pipeline.task_queue import TaskQueue
from arbridge.sources import Frame
from arbridge.state import Teaching

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from arbridge.shapes import Dimensions
    from arbridge.store.archive import StoredObject
    from arbridge.store.objects import ObjectStore

_RING_SHARE = 0.2
"""The ring's radius, as a share of the picture's shorter side."""


def default_ring(width: int, height: int) -> tuple[float, float, float]:
    """In the middle, and low enough that the object need not be held before the player's face."""
    return width / 2, height * 0.58, min(width, height) * _RING_SHARE


@dataclass(frozen=True)
class _Countdown:
    request: Request
    teach: Teach
    ring: tuple[float, float, float]
    ends: float


class CommandHandler:
    """A command is answered only once a state that shows its effect has gone out, and the store is up to date.

    `store` and `shipped` are as for `StoreWatcher`, and `sizes` as for `ObjectManager`.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        store: ObjectStore | None,
        shipped: Sequence[StoredObject] = (),
        sizes: Mapping[str, Dimensions] | None = None,
    ) -> None:
        self.tasks = TaskQueue()
        self.objects = ObjectManager(pipeline, StoreWatcher(store, shipped), self.tasks, sizes or {})
        self._pipeline = pipeline
        self._countdown: _Countdown | None = None
        self._shown: Frame | None = None

    def submit(self, request: Request) -> None:
        """From any thread."""
        self.tasks.before_step(request, lambda: self._carry_out(request))

    def before_step(self, shown: Frame | None) -> None:
        """Places in commands are taken to be in `shown`, the last frame that went out; None while there is none."""
        self._shown = shown
        if (countdown := self._countdown) and time.perf_counter() >= countdown.ends:
            self._countdown = None
            self.tasks.before_step(countdown.request, lambda: self._teach_now(countdown.request, countdown.teach))
        self.tasks.run_before_step()
        self.objects.poll_store()

    @property
    def teaching(self) -> Teaching | None:
        if not (countdown := self._countdown):
            return None
        left = max(countdown.ends - time.perf_counter(), 0.0)
        return Teaching(countdown.ring, left, 1 - left / countdown.teach.countdown)

    def _carry_out(self, request: Request) -> None:
        self.tasks.check_room()
        match command := request.command:
            case Teach():
                self._teach(request, command)
            case Cancel():
                if self._countdown:
                    self._countdown.request.fail("teaching was cancelled")
                self._countdown = None
                self.tasks.after_state(request, request.reply)
            case Recentre() | Freeze():
                self._pipeline.change(command)
                self.tasks.after_state(request, request.reply)
            case Configure():
                self.objects.configure(request, command)
            case Forget(name):
                self.objects.forget(request, name)
            case Activate(names):
                self.objects.activate(request, names)
            case List():
                self.objects.list_stored(request)
            case Align(pairs):
                unmirror = self._pipeline.mirrored
                self.tasks.on_worker(
                    request, lambda: request.reply(**asdict(fit_alignment(pairs, mirrored=unmirror)), unmirror=unmirror)
                )

    def _picture(self) -> Frame:
        if self._shown is None:
            raise ArbridgeError("there is no picture to teach from: the source is not sending any")
        return self._shown

    def _teach(self, request: Request, teach: Teach) -> None:
        if teach.box or teach.point:
            return self._teach_now(request, teach)
        frame = self._picture()
        ring = teach.ring or default_ring(frame.pixels.shape[1], frame.pixels.shape[0])
        teach = replace(teach, ring=ring)
        self._pipeline.locate(teach, frame)  # refuse a wrong place now, not after the countdown
        if teach.countdown == 0:
            return self._teach_now(request, teach)
        if self._countdown:
            raise ArbridgeError("a countdown is already running: wait for it, or cancel it")
        self._countdown = _Countdown(request, teach, ring, time.perf_counter() + teach.countdown)
        return None

    def _teach_now(self, request: Request, teach: Teach) -> None:
        frame = self._picture()
        self.objects.teach(request, frame, self._pipeline.locate(teach, frame))
