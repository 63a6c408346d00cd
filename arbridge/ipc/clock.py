"""The offset between the server's clock and a client's."""

from __future__ import annotations

import math

_PERIOD = 5.0
"""Bounds are kept for one to two of these, in seconds: long enough to find tight ones, too short for drift."""


class ClockOffset:
    """Brackets server time − client time between the fastest message seen in each direction.

    Unlike halving a round trip, this does not need one exchange to be quick both ways, which it never is for a client
    that reads only once a frame.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._recent = self._older = (-math.inf, math.inf)
        self._since = -math.inf

    @property
    def round_trip(self) -> float:
        """The shortest, in seconds; infinite until a ping has been answered."""
        low, high = self._bounds()
        return high - low

    def observe(self, *, sent: float, received: float, asked: float = -math.inf) -> None:
        """A message left the server at its time `sent`, between `asked` and `received` on the client's clock."""
        low, high = sent - received, sent - asked
        known_low, known_high = self._bounds()
        if low > known_high or high < known_low:  # One of the clocks has jumped, as it may over a suspend.
            self.reset()
        if high < math.inf and received - self._since > _PERIOD:
            self._older, self._recent, self._since = self._recent, (low, high), received
        self._recent = (max(self._recent[0], low), min(self._recent[1], high))

    def seconds(self, *, local: bool) -> float:
        """The estimate. Processes on one machine share `perf_counter`, so there it is 0 if the bounds allow."""
        low, high = self._bounds()
        if local and low <= 0 <= high < math.inf:
            return 0.0
        return (low + high) / 2 if high < math.inf else low

    def _bounds(self) -> tuple[float, float]:
        return max(self._recent[0], self._older[0]), min(self._recent[1], self._older[1])
