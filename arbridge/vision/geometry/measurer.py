"""Decides what kind of thing an object is, and fits that shape to each frame."""

from collections.abc import Sequence

import numpy as np

from arbridge.state import Lens
from arbridge.vision.geometry.measurement import Measurement
from arbridge.vision.observation import Observation
from arbridge.vision.view import View


class Measurer:
    """One object's geometry. Building it changes nothing else, so any thread may do so."""

    def __init__(self, views: Sequence[View]) -> None:
        self._views = views

    def measure(self, frame: np.ndarray, seen: Observation, lens: Lens) -> Measurement:
        """Refine `seen` in `frame` (contiguous BGR). Call it for every frame, also while the object is lost."""
        return Measurement()


def warm_up() -> None:
    """Compile the kernels now, so that no frame waits for them."""
