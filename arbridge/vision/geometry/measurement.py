"""What geometry adds to an observation."""

from dataclasses import dataclass

from arbridge.state import Axes, Quaternion, Vector


@dataclass(frozen=True, slots=True)
class Fit:
    """A pose that the pixels bear out.

    Attributes
    ----------
    position
        In camera space, in multiples of the object's size.
    noise
        The standard deviation, in pixels, of the centre; the apparent size has twice that.
    rotation
        Since the object was taught, if all three axes are observed.
    """

    position: Vector
    noise: float
    rotation: Quaternion | None = None


@dataclass(frozen=True, slots=True)
class Measurement:
    """What kind of thing an object is and, if this frame allows one to be trusted, its fit."""

    axes: Axes = Axes.ROLL
    is_ball: bool = False
    fit: Fit | None = None
