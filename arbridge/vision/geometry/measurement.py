"""What geometry adds to an observation."""

from dataclasses import dataclass
from enum import Enum, auto

from arbridge.state import Axes, Vector


class Evidence(Enum):
    """What a fit says about whether the object has that shape at all."""

    DOUBTFUL = auto()
    """Right if it has, but misleading if not."""
    WEAK = auto()
    """Other shapes can fit as well by chance, to no great harm."""
    CLEAR = auto()
    """A close fit, though of a view in which other shapes look the same."""
    PROOF = auto()


@dataclass(frozen=True, slots=True)
class Fit:
    """A pose that the pixels bear out.

    Attributes
    ----------
    position
        In camera space, in multiples of the object's size.
    noise
        The standard deviation, in pixels, of the centre; the apparent size has twice that.
    turn
        If all three axes are observed: the axis times the angle, from square to the camera and upright as taught.
    """

    position: Vector
    noise: float
    turn: Vector | None = None
    evidence: Evidence = Evidence.WEAK


@dataclass(frozen=True, slots=True)
class Measurement:
    """What kind of thing an object is and, if this frame allows one to be trusted, its fit."""

    axes: Axes = Axes.ROLL
    is_ball: bool = False
    fit: Fit | None = None
