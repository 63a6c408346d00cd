"""The one step from a frame to controller states."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import cv2
import numpy as np

from arbridge.controller.controller import Controller
from arbridge.controller.settings import Settings
from arbridge.errors import InputError
from arbridge.ipc.commands import Configure, Forget, Freeze, Recentre, Teach
from arbridge.lens import resized
from arbridge.limits import MAX_MASK_SIDE
from arbridge.pipeline import mirror
from arbridge.pipeline.command_log import CommandLog, recall_entry, teach_entry
from arbridge.sources import Frame
from arbridge.state import Lens, Mask, ObjectState, Snapshot
from arbridge.vision.checks import as_box, as_point
from arbridge.vision.geometry.measurer import Measurer
from arbridge.vision.observation import Observation
from arbridge.vision.tracker import Lesson, Tracker
from arbridge.vision.view import View

Change = Forget | Recentre | Freeze | Configure


@dataclass
class TrackedObject:
    """One object: how it is followed, measured and turned into input."""

    lesson: Lesson
    measurer: Measurer
    controller: Controller
    taught_at: float | None = None
    """The time of the frame that it was taught in; None if it was recalled."""
    entry: dict[str, Any] | None = None
    """How a replay can learn it again, until it has been adopted."""
    predecessor: ObjectState | None = None
    """The last state of the object whose name it took over."""


@dataclass(frozen=True)
class Step:
    """What one frame gave: `snapshot` is mirrored if the pipeline is, and `frame` and `seen` never are."""

    frame: Frame
    snapshot: Snapshot
    seen: dict[str, Observation] = field(default_factory=dict)


class Pipeline:
    """Tracker and controllers together. `study` and `recall` may run on any thread, and all else on just one.

    Parameters
    ----------
    lens
        At any resolution: it is scaled to each frame.
    """

    def __init__(self, method: str, lens: Lens, *, mirrored: bool = False) -> None:
        self.method, self.lens, self.mirrored = method, lens, mirrored
        self.objects: dict[str, TrackedObject] = {}
        self.command_log: CommandLog | None = None
        self._tracker = Tracker(method)
        self._settings = Settings()
        self._states: dict[str, ObjectState] = {}
        self._frame = Frame(np.zeros((lens.height, lens.width, 3), np.uint8), 0.0, 0.0, 0)

    def step(self, frame: Frame) -> Step:
        """Follow every object into `frame`."""
        self._frame = frame
        if all(tracked.taught_at == frame.time for tracked in self.objects.values()):
            seen = {name: tracked.lesson.seen for name, tracked in self.objects.items()}
        else:
            seen = self._tracker.update(frame.pixels)
        return self._control(frame, seen)

    def step_without_frame(self) -> Step:
        """A step for when the source has gone: every object is lost and every button released."""
        if self.command_log:
            self.command_log.note_source_lost()
        unseen = {name: tracked.lesson.seen.as_lost() for name, tracked in self.objects.items()}
        return self._control(replace(self._frame, captured=time.perf_counter()), unseen)

    def locate(self, teach: Teach, frame: Frame) -> Teach:
        """`teach`, whose place is in the picture that clients get, with that place checked and in `frame` itself."""
        box = teach.box and as_box(teach.box, frame.pixels)
        if place := teach.point or teach.ring:
            as_point(place[:2], frame.pixels)
        return mirror.mirrored_teach(replace(teach, box=box), frame.pixels.shape[1]) if self.mirrored else teach

    def study(self, frame: Frame, teach: Teach) -> TrackedObject:
        """Learn the object that `teach` marks in `frame`. Nothing changes until it is adopted."""
        lesson = self._tracker.study(frame.pixels, box=teach.box, point=teach.point, ring=teach.ring)
        tracked = TrackedObject(lesson, Measurer(lesson.views), Controller(teach.size), frame.time)
        self._measure(tracked, frame, lesson.seen, self._lens_for(frame))  # this fixes its size and rest point
        tracked.entry = teach_entry(frame, teach) if self.command_log else None
        return tracked

    def recall(self, views: Sequence[View], size: float | None) -> TrackedObject:
        """Like `study`, from stored views. The object is lost until a frame shows it."""
        entry = recall_entry(views, size) if self.command_log else None
        return TrackedObject(self._tracker.recall(views), Measurer(views), Controller(size), entry=entry)

    def adopt(self, name: str, tracked: TrackedObject) -> None:
        """Follow `tracked` from the next step on, in place of any other of that name."""
        self._tracker.adopt(name, tracked.lesson)
        tracked.controller.settings = self.objects[name].controller.settings if name in self.objects else self._settings
        tracked.predecessor = self._states.get(name)
        self.objects[name] = tracked
        self._note_object(name, tracked)

    def change(self, change: Change) -> None:
        """Carry out a command that takes no time. One that fails changes nothing."""
        match change:
            case Freeze(frozen):
                self._tracker.learning = not frozen
            case Forget(name):
                self._tracker.remove(name)
                del self.objects[name]
            case Recentre(name):
                for controller in self._controllers(name):
                    controller.recentre()
            case Configure():
                self._configure(change)
        if self.command_log:
            self.command_log.note(change)

    def reset(self) -> None:
        """Be as if nothing had been taught or commanded."""
        for name in list(self.objects):
            self.change(Forget(name))
        self.change(Freeze(False))
        self.change(Configure(settings=asdict(Settings())))

    def record(self, command_log: CommandLog) -> None:
        """Note on `command_log` how things stand, and from now on every change."""
        self.command_log = command_log
        command_log.note(Freeze(not self._tracker.learning))
        command_log.note(Configure(settings=asdict(self._settings)))
        for name, tracked in self.objects.items():
            self._note_object(name, tracked)
            command_log.note(Configure(name, settings=asdict(tracked.controller.settings)))

    def _note_object(self, name: str, tracked: TrackedObject) -> None:
        if self.command_log:
            entry = tracked.entry or recall_entry(tracked.lesson.views, tracked.controller.size)
            self.command_log.note_object(name, entry, tracked.taught_at)
        tracked.entry = None

    def _controllers(self, name: str | None) -> list[Controller]:
        if name is not None and name not in self.objects:
            raise InputError(f"there is no object named {name!r}")
        return [tracked.controller for each, tracked in self.objects.items() if name in (None, each)]

    def _configure(self, change: Configure) -> None:
        controllers = self._controllers(change.name)
        changed = [controller.settings.changed(change.settings) for controller in controllers]
        if change.name is None:
            self._settings = self._settings.changed(change.settings)
        for controller, settings in zip(controllers, changed, strict=True):
            controller.settings = settings
            if change.size is not None:
                controller.size = change.size

    def _lens_for(self, frame: Frame) -> Lens:
        height, width = frame.pixels.shape[:2]
        return (
            self.lens if (width, height) == (self.lens.width, self.lens.height) else resized(self.lens, width, height)
        )

    def _measure(self, tracked: TrackedObject, frame: Frame, seen: Observation, lens: Lens) -> ObjectState:
        state = tracked.controller.update(seen, lens, frame.time, tracked.measurer.measure(frame.pixels, seen, lens))
        if before := tracked.predecessor:  # to a game it is the same controller, found again: its counters never fall
            state.finds += before.finds + 1
            state.buttons = {key: state.buttons[key] + edges + edges % 2 for key, edges in before.buttons.items()}
        return state

    def _control(self, frame: Frame, seen: dict[str, Observation]) -> Step:
        lens = self._lens_for(frame)
        objects = self._states = {name: self._measure(self.objects[name], frame, seen[name], lens) for name in seen}
        for name, state in objects.items():
            if seen[name].matte.size:
                state.outline, state.mask = seen[name].outline, _mask_to_send(seen[name])
        if self.mirrored:
            objects = {name: mirror.mirrored_state(state, lens.width) for name, state in objects.items()}
            lens = mirror.mirrored_lens(lens)
        return Step(frame, Snapshot(frame.captured, lens, objects, self.mirrored, not self._tracker.learning), seen)


def _mask_to_send(seen: Observation) -> Mask:
    """At the frame's resolution if the link would carry that, so that a large object costs no more than a small one."""
    size = min(seen.mask_rect[2], MAX_MASK_SIDE), min(seen.mask_rect[3], MAX_MASK_SIDE)
    return Mask(seen.mask_rect, cv2.threshold(cv2.resize(seen.matte, size), 127, 255, cv2.THRESH_BINARY)[1])
