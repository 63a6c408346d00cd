"""The tracker that users call."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from arbridge.checks import as_name
from arbridge.errors import InputError
from arbridge.limits import MAX_OBJECTS
from arbridge.vision.checks import as_frame
from arbridge.vision.method import Method, Track
from arbridge.vision.observation import Observation
from arbridge.vision.teaching.selection import select
from arbridge.vision.view import View

DEFAULT_METHOD = "fused"
METHODS = {
    "fused": ("arbridge.vision.fused.method", "FusedMethod"),
    "colour": ("arbridge.vision.colour.method", "ColourMethod"),
    "mcd": ("arbridge.vision.mcd.method", "McdMethod"),
}


@dataclass(frozen=True)
class Lesson:
    """An object that has been learnt, ready for `Tracker.adopt`."""

    track: Track
    views: tuple[View, ...]

    @property
    def seen(self) -> Observation:
        """The object's latest observation."""
        return self.track.seen


class Tracker:
    """Follows named objects from frame to frame.

    Frames are uint8 NumPy arrays: BGR, BGRA or grey. Boxes are x, y, w, h in pixels from the top left corner.

    Parameters
    ----------
    method
        "fused", or one of the two methods that it grew from: "colour" and "mcd".
    **options
        Passed to the method; docs/methods.md lists them.

    Attributes
    ----------
    learning
        Set it to False to freeze every object's model as it is.
    """

    def __init__(self, method: str = DEFAULT_METHOD, **options: object) -> None:
        if method not in METHODS:
            raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
        module, name = METHODS[method]
        self._method: Method = getattr(import_module(module), name)(**options)
        self._lessons: dict[str, Lesson] = {}
        self.learning = True

    @property
    def names(self) -> list[str]:
        """The objects, in the order in which they were added."""
        return list(self._lessons)

    def add(
        self,
        name: str,
        frame: np.ndarray,
        *,
        box: Sequence[float] | None = None,
        mask: np.ndarray | None = None,
        point: Sequence[float] | None = None,
        ring: Sequence[float] | None = None,
    ) -> Observation:
        """Teach an object, in place of any other of that name, and return it as seen in `frame`.

        Give one of: a `box` round it, a frame-sized `mask` that is above zero on it, a `point` (x, y) on it, or a
        `ring` (x, y, radius) that it is held in.
        """
        return self.adopt(name, self.study(frame, box=box, mask=mask, point=point, ring=ring))

    def update(self, frame: np.ndarray) -> dict[str, Observation]:
        """Find every object in the next frame."""
        tracks = {name: lesson.track for name, lesson in self._lessons.items()}
        self._method.step(as_frame(frame), tracks, learn=self.learning)
        return {name: track.seen for name, track in tracks.items()}

    def remove(self, name: str) -> None:
        self.lesson(name)
        del self._lessons[name]

    def study(
        self,
        frame: np.ndarray,
        *,
        box: Sequence[float] | None = None,
        mask: np.ndarray | None = None,
        point: Sequence[float] | None = None,
        ring: Sequence[float] | None = None,
    ) -> Lesson:
        """The slow half of `add`. It changes nothing, so another thread may run it while this one updates."""
        frame = as_frame(frame)
        found, solid = select(frame, box=box, mask=mask, point=point, ring=ring)
        return Lesson(self._method.study(frame, found, solid), (View.cut(frame, found, solid),))

    def recall(self, views: Sequence[View]) -> Lesson:
        """Like `study`, from an earlier lesson's views. Once adopted, the object is lost until a frame shows it."""
        if not views:
            raise InputError("an object needs at least one view")
        return Lesson(self._method.recall(views), tuple(views))

    def adopt(self, name: str, lesson: Lesson) -> Observation:
        """Start following what `study` or `recall` learnt."""
        if as_name(name) not in self._lessons and len(self._lessons) >= MAX_OBJECTS:
            raise InputError(f"cannot add {name!r}: a tracker holds at most {MAX_OBJECTS} objects")
        self._lessons[name] = lesson
        return lesson.seen

    def lesson(self, name: str) -> Lesson:
        """What the tracker holds of an object. Its `views` are what to store."""
        if name not in self._lessons:
            raise InputError(f"there is no object named {name!r}")
        return self._lessons[name]
