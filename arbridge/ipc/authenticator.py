"""Who may connect."""

from __future__ import annotations

from dataclasses import dataclass, field
from hmac import compare_digest

from arbridge.ipc.credentials import plain_code
from arbridge.ipc.protocol import LOCAL, PAIRED, is_loopback
from arbridge.ipc.token_bucket import TokenBucket

_REMEMBERED_ADDRESSES = 1024


@dataclass(slots=True)
class _Attempts:
    guesses: TokenBucket = field(default_factory=lambda: TokenBucket(rate=1, burst=5))
    last_wrong: bytes | None = None
    has_paired: bool = False


class Authenticator:
    """Admits the token from this machine only, and the pairing code, if there is one, from anywhere.

    Wrong codes are rationed for each address and for all addresses together. Past the ration a code is refused unread,
    so guessing faster gains nothing. An address that has paired before is exempt from the common ration, so that
    others cannot lock it out.
    """

    def __init__(self, token: str, code: str | None) -> None:
        self._token = token.encode()
        self._code = plain_code(code).encode() if code else None
        self._attempts: dict[str, _Attempts] = {}
        self._all_guesses = TokenBucket(rate=10, burst=50)

    def admits(self, address: str, user: bytes, password: bytes, now: float) -> bool:
        if user == LOCAL.encode():
            return is_loopback(address) and compare_digest(password, self._token)
        if user != PAIRED.encode() or self._code is None:
            return False
        attempts = self._attempts_from(address)
        if not attempts.guesses.available(now) or not (attempts.has_paired or self._all_guesses.available(now)):
            return False
        guess = plain_code(password.decode(errors="replace")).encode()
        if compare_digest(guess, self._code):
            attempts.has_paired = True
            return True
        if guess != attempts.last_wrong:  # A headset that keeps retrying an old code is not guessing.
            attempts.last_wrong = guess
            attempts.guesses.spend(now)
            self._all_guesses.spend(now)
        return False

    def _attempts_from(self, address: str) -> _Attempts:
        if address not in self._attempts and len(self._attempts) >= _REMEMBERED_ADDRESSES:
            del self._attempts[min(self._attempts, key=lambda known: self._attempts[known].has_paired)]
        return self._attempts.setdefault(address, _Attempts())
