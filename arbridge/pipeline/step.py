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
from arbridge.pipeline.tape import Tape, recall_entry, teach_entry
from arbridge.sources import Frame
from arbridge.state import Lens, Mask, ObjectState, Snapshot
from arbridge.vision.checks import as_box, as_point
from arbridge.vision.geometry.measurer import Measurer
from arbridge.vision.observation import Observation
from arbridge.vision.tracker import Lesson, Tracker
from arbridge.vision.view import View

Change = Forget | Recentre | Freeze | Configure


@dataclass
class Prop:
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
        self.props: dict[str, Prop] = {}
        self.tape: Tape | None = None
        self._tracker = Tracker(method)
        self._settings = Settings()
        self._states: dict[str, ObjectState] = {}
        self._frame = Frame(np.zeros((lens.height, lens.width, 3), np.uint8), 0.0, 0.0, 0)

    def step(self, frame: Frame) -> Step:
        """Follow every object into `frame`."""
        self._frame = frame
        if all(prop.taught_at == frame.time for prop in self.props.values()):
            seen = {name: prop.lesson.follower.seen for name, prop in self.props.items()}
        else:
            seen = self._tracker.update(frame.pixels)
        return self._control(frame, seen)

    def step_blind(self) -> Step:
        """A step for when the source has gone: every object is lost and every button released."""
        if self.tape:
            self.tape.note_blindness()
        unseen = {name: prop.lesson.follower.seen.as_lost() for name, prop in self.props.items()}
        return self._control(replace(self._frame, captured=time.perf_counter()), unseen)

    def as_seen(self, teach: Teach, frame: Frame) -> Teach:
        """`teach`, whose place is in the picture that clients get, with that place checked and in `frame` itself."""
        box = teach.box and as_box(teach.box, frame.pixels)
        if place := teach.point or teach.ring:
            as_point(place[:2], frame.pixels)
        return mirror.mirrored_teach(replace(teach, box=box), frame.pixels.shape[1]) if self.mirrored else teach

    def study(self, frame: Frame, teach: Teach) -> Prop:
        """Learn the object that `teach` marks in `frame`. Nothing changes until it is adopted."""
        lesson = self._tracker.study(frame.pixels, box=teach.box, point=teach.point, ring=teach.ring)
        prop = Prop(lesson, Measurer(lesson.views), Controller(teach.size), frame.time)
        self._measure(prop, frame, lesson.follower.seen, self._lens_for(frame))  # this fixes its size and rest point
        prop.entry = teach_entry(frame, teach) if self.tape else None
        return prop

    def recall(self, views: Sequence[View], size: float | None) -> Prop:
        """Like `study`, from stored views. The object is lost until a frame shows it."""
        entry = recall_entry(views, size) if self.tape else None
        return Prop(self._tracker.recall(views), Measurer(views), Controller(size), entry=entry)

    def adopt(self, name: str, prop: Prop) -> None:
        """Follow `prop` from the next step on, in place of any other of that name."""
        self._tracker.adopt(name, prop.lesson)
        prop.controller.settings = self.props[name].controller.settings if name in self.props else self._settings
        prop.predecessor = self._states.get(name)
        self.props[name] = prop
        self._note_prop(name, prop)

    def change(self, change: Change) -> None:
        """Carry out a command that takes no time. One that fails changes nothing."""
        match change:
            case Freeze(frozen):
                self._tracker.learning = not frozen
            case Forget(name):
                self._tracker.remove(name)
                del self.props[name]
            case Recentre(name):
                for controller in self._controllers(name):
                    controller.recentre()
            case Configure():
                self._configure(change)
        if self.tape:
            self.tape.note(change)

    def reset(self) -> None:
        """Be as if nothing had been taught or commanded."""
        for name in list(self.props):
            self.change(Forget(name))
        self.change(Freeze(False))
        self.change(Configure(settings=asdict(Settings())))

    def record(self, tape: Tape) -> None:
        """Note on `tape` how things stand, and from now on every change."""
        self.tape = tape
        tape.note(Freeze(not self._tracker.learning))
        tape.note(Configure(settings=asdict(self._settings)))
        for name, prop in self.props.items():
            self._note_prop(name, prop)
            tape.note(Configure(name, settings=asdict(prop.controller.settings)))

    def _note_prop(self, name: str, prop: Prop) -> None:
        if self.tape:
            entry = prop.entry or recall_entry(prop.lesson.views, prop.controller.size)
            self.tape.note_object(name, entry, prop.taught_at)
        prop.entry = None

    def _controllers(self, name: str | None) -> list[Controller]:
        if name is not None and name not in self.props:
            raise InputError(f"there is no object named {name!r}")
        return [prop.controller for each, prop in self.props.items() if name in (None, each)]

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

    def _measure(self, prop: Prop, frame: Frame, seen: Observation, lens: Lens) -> ObjectState:
        state = prop.controller.update(seen, lens, frame.time, prop.measurer.measure(frame.pixels, seen, lens))
        if before := prop.predecessor:  # to a game it is the same controller, found again: its counters never fall
            state.finds += before.finds + 1
            state.buttons = {key: state.buttons[key] + edges + edges % 2 for key, edges in before.buttons.items()}
        return state

    def _control(self, frame: Frame, seen: dict[str, Observation]) -> Step:
        lens = self._lens_for(frame)
        objects = self._states = {name: self._measure(self.props[name], frame, seen[name], lens) for name in seen}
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
