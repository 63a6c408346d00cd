"""Rate limiting."""

from __future__ import annotations


class TokenBucket:
    """Allows `burst` events at once, and `rate` a second from then on."""

    def __init__(self, rate: float, burst: float) -> None:
        self._interval, self._slack = 1 / rate, (burst - 1) / rate
        self._paid_until = float("-inf")

    def available(self, now: float) -> bool:
        return self._paid_until - self._slack <= now + 1e-9

    def spend(self, now: float, events: int = 1) -> bool:
        """Count `events`, if at least one is allowed."""
        allowed = self.available(now)
        if allowed:
            self._paid_until = max(self._paid_until, now) + self._interval * events
        return allowed
