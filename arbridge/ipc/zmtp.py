"""A ROUTER's side of one connection: ZMTP 3.0 (https://rfc.zeromq.org/spec/23/) with PLAIN (spec/24/). No I/O."""

from __future__ import annotations

import struct
from collections.abc import Callable
from enum import Enum, auto

from arbridge.limits import MAX_COMMAND_BYTES, MAX_UNREAD_BYTES

_MORE, _LONG, _COMMAND = 1, 2, 4
_MECHANISM = b"PLAIN".ljust(20, b"\0")
GREETING = b"\xff" + bytes(8) + b"\x7f\x03\x00" + _MECHANISM + b"\x01" + bytes(31)
_READY = b"\x05READY\x0bSocket-Type\0\0\0\x06ROUTER"
_HELLO, _INITIATE, _PING = b"\x05HELLO", b"\x08INITIATE", b"\x04PING"


class ProtocolError(Exception):
    """The peer broke the protocol or a limit, or its login is wrong: close the connection."""


class _Expecting(Enum):
    GREETING = auto()
    HELLO = auto()
    INITIATE = auto()
    MESSAGES = auto()


def frame(body: bytes, flags: int = 0) -> bytes:
    return (bytes((flags, len(body))) if len(body) < 256 else struct.pack(">BQ", flags | _LONG, len(body))) + body


class Peer:
    """Turns the bytes from one client into messages, once `admits(user, password)` has let it in.

    The handshake's answers go to `write`. Whoever makes a peer sends it `GREETING`.
    """

    def __init__(self, admits: Callable[[bytes, bytes], bool], write: Callable[[bytes], object]) -> None:
        self.user = ""
        self._admits, self._write = admits, write
        self._expecting = _Expecting.GREETING
        self._unread = bytearray()
        self._first_frame: bytes | None = None
        self._message_length = 0
        """On the wire, of the frames so far of a message that has more."""

    def feed(self, data: bytes) -> None:
        if len(self._unread) + len(data) > MAX_UNREAD_BYTES:
            raise ProtocolError("it sends faster than it is read")
        self._unread += data

    def step(self) -> tuple[bool, bytes | None]:
        """Read one frame. Returns whether a whole one was there, and the message that it completes, if any."""
        if self._expecting is _Expecting.GREETING:
            return self._read_greeting(), None
        unread = self._unread
        start = 9 if unread and unread[0] & _LONG else 2
        if len(unread) < start:
            return False, None
        flags, length = unread[0], int.from_bytes(unread[1:start])
        if self._message_length + length > MAX_COMMAND_BYTES:
            raise ProtocolError("its message is too long")
        if len(unread) < start + length:
            return False, None
        body = bytes(unread[start : start + length])
        del unread[: start + length]
        if flags & _COMMAND:
            self._on_command(body)
            return True, None
        if self._expecting is not _Expecting.MESSAGES:
            raise ProtocolError("it has not logged in")
        message = body if self._first_frame is None else self._first_frame  # Further frames mean nothing.
        if flags & _MORE:
            self._first_frame, self._message_length = message, self._message_length + start + length
            return True, None
        self._first_frame, self._message_length = None, 0
        return True, message

    def _read_greeting(self) -> bool:
        greeting = self._unread[: len(GREETING)]
        is_whole = len(greeting) == len(GREETING)
        if greeting[:1] not in (b"", b"\xff") or (is_whole and (greeting[10] < 3 or greeting[12:32] != _MECHANISM)):
            raise ProtocolError("it does not speak ZMTP 3 with PLAIN")
        if is_whole:
            del self._unread[: len(GREETING)]
            self._expecting = _Expecting.HELLO
        return is_whole

    def _on_command(self, body: bytes) -> None:
        if self._expecting is _Expecting.MESSAGES:
            if body.startswith(_PING):  # From a socket with heartbeats: a time to live, then a context to return.
                self._write(frame(b"\x04PONG" + body[len(_PING) + 2 :][:16], _COMMAND))
        elif self._expecting is _Expecting.HELLO and body.startswith(_HELLO):
            self._log_in(body[len(_HELLO) :])
        elif self._expecting is _Expecting.INITIATE and body.startswith(_INITIATE):
            self._expecting = _Expecting.MESSAGES
            self._write(frame(_READY, _COMMAND))
        else:
            raise ProtocolError("its handshake is out of order")

    def _log_in(self, credentials: bytes) -> None:
        user, rest = _short_text(credentials)
        password, _ = _short_text(rest)
        if not self._admits(user, password):
            self._write(frame(b"\x05ERROR\x03400", _COMMAND))
            raise ProtocolError("its token or pairing code is wrong")
        self.user, self._expecting = user.decode(), _Expecting.INITIATE
        self._write(frame(b"\x07WELCOME", _COMMAND))


def _short_text(data: bytes) -> tuple[bytes, bytes]:
    """What a length byte announces, and the rest."""
    if not data or len(data) <= data[0]:
        raise ProtocolError("its login is cut short")
    return data[1 : 1 + data[0]], data[1 + data[0] :]
