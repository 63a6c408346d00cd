"""Carries out the commands of games and of the preview, without holding up a frame."""

from __future__ import annotations

import logging
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from arbridge.controller.align import fit_alignment
from arbridge.errors import ArbridgeError, InputError
from arbridge.ipc.commands import Activate, Align, Cancel, Configure, Forget, Freeze, List, Recentre, Teach
from arbridge.ipc.server import Request
from arbridge.limits import MAX_OBJECTS
from arbridge.pipeline.process import trim_heap
from arbridge.pipeline.step import Pipeline, TrackedObject
from arbridge.pipeline.task_queue import TaskQueue
from arbridge.sources import Frame
from arbridge.state import Teaching
from arbridge.store.archive import StoredObject
from arbridge.store.objects import ObjectStore, default_name
from arbridge.vision.teaching.advice import advise

_RING_SHARE = 0.2
"""The ring's radius, as a share of the picture's shorter side."""

_log = logging.getLogger(__name__)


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

    Parameters
    ----------
    store
        None for a run that remembers nothing.
    shipped
        Objects that can be activated like stored ones, and are never changed.
    sizes
        In metres, for objects of these names that are taught or activated with none of their own.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        store: ObjectStore | None,
        shipped: Sequence[StoredObject] = (),
        sizes: Mapping[str, float] | None = None,
    ) -> None:
        self.tasks = TaskQueue()
        self._pipeline, self._store, self._sizes = pipeline, store, sizes or {}
        self._shipped = {stored.name: stored for stored in shipped}
        self._remembered: dict[str, TrackedObject] = {}
        """The objects that stand for stored objects. Only these are let go by `activate`."""
        self._countdown: _Countdown | None = None
        self._shown: Frame | None = None

    def submit(self, request: Request) -> None:
        """From any thread."""
        self.tasks.before_step(request, lambda: self._carry_out(request))

    def choose(self, names: Sequence[str] | None, taken: Collection[str] = ()) -> list[StoredObject]:
        """The stored objects in `names`, or else as many of the newest as there is room for, but none in `taken`."""
        known = self._known()
        for name in names or ():
            if name not in known and name not in taken and name not in self._pipeline.objects:
                raise InputError(f"no stored object is named {name!r}")
        chosen = [known[name] for name in (known if names is None else names) if name in known and name not in taken]
        surplus = max(len(chosen) + len(taken) - MAX_OBJECTS, 0)
        if surplus:
            _log.warning("At most %d objects are tracked at once, so %d stored are left out.", MAX_OBJECTS, surplus)
        return chosen[surplus:]

    def start(self, chosen: Sequence[StoredObject]) -> None:
        """Activate stored objects before the first frame."""
        self._adopt_stored(self._recall(chosen), None)

    def before_step(self, shown: Frame | None) -> None:
        """Places in commands are taken to be in `shown`, the last frame that went out; None while there is none."""
        self._shown = shown
        if (countdown := self._countdown) and time.perf_counter() >= countdown.ends:
            self._countdown = None
            self.tasks.before_step(countdown.request, lambda: self._study(countdown.request, countdown.teach))
        self.tasks.run_before_step()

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
                self._configure(request, command)
            case Forget(name):
                self._forget(request, name)
            case Activate(names):
                self._activate(request, names)
            case List():
                self.tasks.on_worker(request, self._known, lambda known: self._list(request, known))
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
            return self._study(request, teach)
        frame = self._picture()
        ring = teach.ring or default_ring(frame.pixels.shape[1], frame.pixels.shape[0])
        teach = replace(teach, ring=ring)
        self._pipeline.locate(teach, frame)  # refuse a wrong place now, not after the countdown
        if teach.countdown == 0:
            return self._study(request, teach)
        if self._countdown:
            raise ArbridgeError("a countdown is already running: wait for it, or cancel it")
        self._countdown = _Countdown(request, teach, ring, time.perf_counter() + teach.countdown)
        return None

    def _study(self, request: Request, teach: Teach) -> None:
        frame = self._picture()
        teach = replace(self._pipeline.locate(teach, frame), size=teach.size or self._sizes.get(teach.name or ""))
        others = {name: tracked.lesson.views for name, tracked in self._pipeline.objects.items() if name != teach.name}

        def study() -> tuple[TrackedObject, list[str], Collection[str]]:
            tracked = self._pipeline.study(frame, teach)
            return tracked, advise(tracked.lesson.views[0], others), () if teach.name else self._known()

        self.tasks.on_worker(request, study, lambda studied: self._adopt_taught(request, teach.name, *studied))

    def _adopt_taught(
        self, request: Request, name: str | None, tracked: TrackedObject, advice: list[str], known: Collection[str]
    ) -> None:
        name = name or default_name({*known, *self._pipeline.objects})
        self._pipeline.adopt(name, tracked)
        self._remembered.pop(name, None)
        store = self._store if request.local and name not in self._shipped else None
        if store:
            self._remembered[name] = tracked
        stored = StoredObject(name, tracked.controller.size, tracked.lesson.views, time.time())

        def keep() -> None:
            trim_heap()
            try:
                if store:
                    store.save(stored)
            except (OSError, InputError) as error:
                advice.append(f"It will be forgotten when the server stops: {getattr(error, 'strerror', error)}.")
                _log.warning("Could not store %r: %s", name, error)

        self.tasks.on_worker(request, keep, lambda _: request.reply(name=name, advice=advice))

    def _configure(self, request: Request, command: Configure) -> None:
        self._pipeline.change(command)
        name, store = command.name, self._store

        def keep() -> None:
            if store and name and (stored := store.all().get(name)):
                store.save(replace(stored, size=command.size))

        if request.local and command.size and name in self._active() and name not in self._shipped:
            self.tasks.on_worker(request, keep, lambda _: request.reply())
        else:
            self.tasks.after_state(request, request.reply)

    def _forget(self, request: Request, name: str) -> None:
        tracked = name in self._pipeline.objects
        # An object given for this run alone may share its name with a stored one, which is not what is meant.
        store = self._store if name not in self._shipped and (not tracked or name in self._active()) else None
        if tracked:
            self._pipeline.change(Forget(name))
        self._remembered.pop(name, None)

        def remove() -> None:
            if store and name in store.all():
                store.remove(name)
            elif not tracked:
                raise InputError(f"there is no object named {name!r}")

        self.tasks.on_worker(request, remove, lambda _: request.reply())

    def _activate(self, request: Request, names: Sequence[str] | None) -> None:
        def adopt(recalled: Mapping[str, TrackedObject]) -> None:
            self._adopt_stored(recalled, names)
            self.tasks.after_state(request, request.reply)

        self.tasks.on_worker(request, lambda: self._recall(self.choose(names)), adopt)

    def _list(self, request: Request, known: Mapping[str, StoredObject]) -> None:
        active = self._active()
        request.reply(objects=[{"name": name, "active": name in active, "size": known[name].size} for name in known])

    def _known(self) -> dict[str, StoredObject]:
        return (self._store.all() if self._store else {}) | self._shipped

    def _active(self) -> list[str]:
        return [name for name, tracked in self._remembered.items() if self._pipeline.objects.get(name) is tracked]

    def _recall(self, chosen: Sequence[StoredObject]) -> dict[str, TrackedObject]:
        return {each.name: self._pipeline.recall(each.views, self._sizes.get(each.name, each.size)) for each in chosen}

    def _adopt_stored(self, recalled: Mapping[str, TrackedObject], names: Sequence[str] | None) -> None:
        leaving = [name for name in self._active() if names is not None and name not in names]
        coming = {name: tracked for name, tracked in recalled.items() if name not in self._pipeline.objects}
        if len(self._pipeline.objects) - len(leaving) + len(coming) > MAX_OBJECTS:
            raise InputError(f"at most {MAX_OBJECTS} objects can be tracked at once")
        for name in leaving:
            self._pipeline.change(Forget(name))
            del self._remembered[name]
        for name, tracked in coming.items():
            self._pipeline.adopt(name, tracked)
        self._remembered |= coming
