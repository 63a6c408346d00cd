"""Who may connect: the decisions behind the ZAP handler (https://rfc.zeromq.org/spec/27/)."""

from __future__ import annotations

from dataclasses import dataclass, field
from hmac import compare_digest

from arbridge.ipc.credentials import plain_code
from arbridge.ipc.protocol import LOCAL, PAIRED, is_loopback
from arbridge.ipc.rate import Allowance

_REMEMBERED_ADDRESSES = 1024


@dataclass(slots=True)
class _Guesser:
    guesses: Allowance = field(default_factory=lambda: Allowance(rate=1, burst=5))
    last_wrong: bytes | None = None
    has_paired: bool = False


class Gate:
    """Admits the token from this machine only, and the pairing code, if there is one, from anywhere.

    Wrong codes are rationed for each address and for all addresses together. Past the ration a code is refused unread,
    so guessing faster gains nothing. An address that has paired before is exempt from the common ration, so that
    others cannot lock it out.
    """

    def __init__(self, token: str, code: str | None) -> None:
        self._token = token.encode()
        self._code = plain_code(code).encode() if code else None
        self._guessers: dict[str, _Guesser] = {}
        self._all_guesses = Allowance(rate=10, burst=50)

    def answer(self, request: list[bytes], now: float) -> list[bytes]:
        """The ZAP reply to a ZAP request."""
        version, request_id, _domain, address, _identity, mechanism, *credentials = request
        if mechanism == b"PLAIN" and self.admits(address.decode(), credentials[0], credentials[1], now):
            return [version, request_id, b"200", b"OK", credentials[0], b""]
        return [version, request_id, b"400", b"wrong token or pairing code", b"", b""]

    def admits(self, address: str, user: bytes, password: bytes, now: float) -> bool:
        if user == LOCAL.encode():
            return is_loopback(address) and compare_digest(password, self._token)
        if user != PAIRED.encode() or self._code is None:
            return False
        guesser = self._guesser(address)
        if not guesser.guesses.available(now) or not (guesser.has_paired or self._all_guesses.available(now)):
            return False
        guess = plain_code(password.decode(errors="replace")).encode()
        if compare_digest(guess, self._code):
            guesser.has_paired = True
            return True
        if guess != guesser.last_wrong:  # A headset that keeps retrying an old code is not guessing.
            guesser.last_wrong = guess
            guesser.guesses.spend(now)
            self._all_guesses.spend(now)
        return False

    def _guesser(self, address: str) -> _Guesser:
        if address not in self._guessers and len(self._guessers) >= _REMEMBERED_ADDRESSES:
            del self._guessers[min(self._guessers, key=lambda known: self._guessers[known].has_paired)]
        return self._guessers.setdefault(address, _Guesser())
