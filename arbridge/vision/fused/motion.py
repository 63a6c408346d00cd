"""Where to look next."""

from __future__ import annotations

import math
from dataclasses import dataclass

from arbridge.vision.fused.pose import Pose

_LEAD = 0.51
_SPIN_LEAD = 0.8
_GROWTH_LEAD = 0.6
"""How much of the last frame's movement is expected again."""
_SPEED_RATE = 0.66
_DRAG = 0.67
_RIGID_POWER = 4.7


@dataclass(slots=True)
class Motion:
    """Change a frame: pixels right and down, radians, and the logarithm of the size."""

    right: float = 0.0
    down: float = 0.0
    spin: float = 0.0
    growth: float = 0.0

    def ahead(self, pose: Pose, frame_size: tuple[int, int], *, fully: bool) -> Pose:
        """Where the object at `pose` is likely to be a frame later, kept inside the frame."""
        lead, grow = 1.0 if fully else _LEAD, math.exp(_GROWTH_LEAD * self.growth)
        x, y = pose.x + lead * self.right, pose.y + lead * self.down
        inside = pose.at(min(max(x, 0.0), frame_size[0]), min(max(y, 0.0), frame_size[1]))
        return inside.stretched(grow, grow, _SPIN_LEAD * self.spin)

    def observe(self, before: Pose, after: Pose, rigidity: float) -> None:
        """Only a rigid object's turning and growing carry on; another's are mostly changes of shape."""
        carry = rigidity**_RIGID_POWER
        self.right += _SPEED_RATE * (after.x - before.x - self.right)
        self.down += _SPEED_RATE * (after.y - before.y - self.down)
        self.spin += 0.6 * (carry * (after.angle - before.angle) - self.spin)
        self.growth += 0.4 * (carry * math.log(after.size / before.size) - self.growth)

    def coast(self, *, fully: bool) -> None:
        drag = 1.0 if fully else _DRAG
        self.right, self.down, self.spin, self.growth = drag * self.right, drag * self.down, 0.0, 0.0
