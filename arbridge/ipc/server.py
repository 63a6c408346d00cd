"""The server's end of the link: states out, commands in."""

from __future__ import annotations

import contextlib
import logging
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import Any, Self

import numpy as np

from arbridge.errors import ArbridgeError, CommandError, InputError, LinkError
from arbridge.ipc.codec import StateEncoder
from arbridge.ipc.commands import STORE_COMMANDS, Command, parse_command
from arbridge.ipc.credentials import pairing_code, token_path, write_token
from arbridge.ipc.gate import Gate
from arbridge.ipc.protocol import DEFAULT_PORT, IDENTITY_BYTES, LOCAL, VERSION, Message, check_nesting, pack, unpack
from arbridge.ipc.ring import sweep_rings
from arbridge.ipc.router import Delivery, Router
from arbridge.ipc.session import Session, Wants
from arbridge.ipc.video import ToJpeg, ToRgba, VideoWriter, numpy_to_rgba
from arbridge.limits import MAX_CLIENTS, MAX_COMMAND_RATE
from arbridge.state import Snapshot

_log = logging.getLogger(__name__)
_SILENCE = 5.0
"""Seconds after which a client no longer counts as present, and gives way if the server is full."""


@dataclass(frozen=True, slots=True)
class Request:
    """A checked command. Answer it once, at any time and from any thread."""

    command: Command
    local: bool
    """False for a paired client, whose commands must leave the store as it is."""
    answer: Callable[[Message], object] = field(default=lambda reply: None, repr=False)

    def reply(self, **result: Any) -> None:
        """Report success; `result` is plain data."""
        self.answer({"ok": True, "result": result})

    def fail(self, reason: str, code: str = "failed") -> None:
        self.answer({"ok": False, "error": reason, "code": code})


@dataclass(slots=True)
class _Published:
    encoder: StateEncoder
    video: dict[str, Message | None] = field(default_factory=dict)


class Server:
    """Listens at once; use it as a context manager, or `close` it.

    Parameters
    ----------
    on_request
        Called on the link's thread with each command, so it must not block: queue the request and answer it later.
        An `ArbridgeError` that it raises becomes the reply.
    port
        0 picks a free one; `port` then tells which.
    lan
        Listen on every interface, and admit other machines by `pairing_code`.
    to_rgba, to_jpeg
        The picture conversions, which this package leaves to a caller that has OpenCV.
    """

    def __init__(
        self,
        on_request: Callable[[Request], object],
        *,
        port: int = DEFAULT_PORT,
        lan: bool = False,
        to_rgba: ToRgba = numpy_to_rgba,
        to_jpeg: ToJpeg | None = None,
    ) -> None:
        self.run = 1 + secrets.randbelow(2**31 - 1)
        self.sequence = 0
        self.pairing_code = pairing_code() if lan else None
        self._on_request = on_request
        self._video = VideoWriter(to_rgba, to_jpeg)
        self._lock = threading.RLock()
        """Guards the sessions and `_newest`."""
        self._publishing = threading.Lock()
        self._closed = False
        self._sessions: dict[bytes, Session] = {}
        self._newest: _Published | None = None
        token = secrets.token_hex(16)
        self._router = Router(port, Gate(token, self.pairing_code), self._on_message, lan=lan)
        self.port = self._router.port
        self._token_path = token_path(self.port)
        try:
            write_token(self._token_path, token)
        except LinkError:
            self._router.close()
            raise
        sweep_rings()
        self._router.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def client_count(self) -> int:
        """The clients heard from in the last few seconds."""
        with self._lock:
            return sum(perf_counter() - session.heard < _SILENCE for session in self._sessions.values())

    def publish(self, snapshot: Snapshot, picture: np.ndarray | None = None) -> int:
        """Send `snapshot` to every client that keeps up, and return its sequence number. Never waits for a client.

        `picture` is the BGR frame that it was computed from, converted only if someone wants video. The snapshot's
        masks and outlines are kept for clients that catch up, so they must not be changed afterwards.
        """
        with self._publishing:
            self.sequence += 1
            published = _Published(StateEncoder(snapshot, self.run, self.sequence))
            if picture is not None and not self._closed:
                # The cheapest first, so that nobody waits for a conversion that another client asked for.
                for session in self._ready_for("none"):
                    self._send_state(session, published)
                if ready := self._ready_for("ring"):
                    published.video["ring"] = self._video.ring(picture, self.sequence)
                    for session in ready if published.video["ring"] else ():
                        self._send_state(session, published)
                if self._ready_for("jpeg") or (ready and not published.video["ring"]):
                    published.video["jpeg"] = self._video.jpeg(picture)
            with self._lock:
                self._newest = published
                for session in list(self._sessions.values()):
                    self._send_state(session, published)
            return self.sequence

    def close(self) -> None:
        """Stop listening, and remove the token and the ring."""
        with self._publishing:
            if self._closed:
                return
            self._closed = True
            self._video.close()
        with contextlib.suppress(OSError):  # While the port is still ours, so that it is not a successor's token.
            self._token_path.unlink()
        self._router.close()

    def _ready_for(self, video: str) -> list[Session]:
        with self._lock:
            return [each for each in self._sessions.values() if each.wants.video == video and each.has_room]

    def _send_state(self, session: Session, published: _Published | None) -> None:
        with self._lock:
            if published is None or published.encoder.sequence <= session.sent or not session.has_room:
                return
            wants = session.wants
            video = published.video.get(wants.video)
            if video is None and wants.video == "ring" and self._may_get_jpeg(session):
                video = published.video.get("jpeg")
            state = published.encoder.message(
                sent=perf_counter(), outlines=wants.outlines, masks=wants.masks, video=video
            )
            if self._send(session.identity, state):
                session.sent = published.encoder.sequence
                session.unacknowledged.append(session.sent)

    def _may_get_jpeg(self, session: Session) -> bool:
        # A paired client could connect under the routing id of a local one that has just left, if it could guess it.
        return self.pairing_code is None or len(session.identity) >= IDENTITY_BYTES

    def _send(self, identity: bytes, message: Message) -> bool:
        with self._lock:
            delivery = self._router.send(identity, pack(message))
            if delivery is Delivery.GONE:
                self._sessions.pop(identity, None)
            return delivery is Delivery.SENT

    def _on_message(self, identity: bytes, user: str, data: bytes) -> None:
        request = None
        with self._lock:
            try:
                request = self._handle(identity, user == LOCAL, unpack(data))
            except InputError as error:
                self._send(identity, {"type": "error", "error": str(error)})
        if request:
            self._deliver(request)

    def _handle(self, identity: bytes, local: bool, message: Message) -> Request | None:
        check_nesting(message)
        session = self._sessions.get(identity)
        if session and session.local != local:  # The routing id has passed to another client.
            del self._sessions[identity]
            session = None
        if session:
            session.heard = perf_counter()
        if message["type"] == "hello":
            self._greet(session or Session(identity, local, perf_counter()), message)
        elif session is None:
            self._refuse(identity, "stranger", "say hello first")
        elif message["type"] == "ack":
            session.acknowledge(_field(message, "sequence", int))
            self._send_state(session, self._newest)
        elif message["type"] == "ping":
            self._send(identity, {"type": "pong", "echo": _field(message, "echo", int, float), "sent": perf_counter()})
        elif message["type"] == "command":
            return self._check_command(session, message)
        return None

    def _greet(self, session: Session, hello: Message) -> None:
        try:
            wants = Wants.from_hello(hello)
        except InputError as error:
            return self._refuse(session.identity, "protocol", str(error))
        if session.identity not in self._sessions and not self._make_room(session.local):
            return self._refuse(session.identity, "full", f"the server already has {MAX_CLIENTS} clients")
        if not session.local or (wants.video == "jpeg" and not self._may_get_jpeg(session)):
            wants = replace(wants, video="none")
        session.wants, session.sent = wants, 0
        session.unacknowledged.clear()
        self._sessions[session.identity] = session
        welcome = {"protocol": VERSION, "run": self.run, "local": session.local, "video": wants.video}
        self._send(session.identity, {"type": "welcome", **welcome, "sent": perf_counter()})
        return self._send_state(session, self._newest)

    def _refuse(self, identity: bytes, code: str, reason: str) -> None:
        self._sessions.pop(identity, None)
        self._send(identity, {"type": "refused", "code": code, "error": reason})

    def _make_room(self, local: bool) -> bool:
        def alike() -> list[Session]:
            return [session for session in self._sessions.values() if session.local == local]

        if len(alike()) >= MAX_CLIENTS:
            for session in alike():  # Only a send reveals that a connection has closed.
                self._send(session.identity, {"type": "probe"})
        if len(alike()) >= MAX_CLIENTS:
            quietest = min(alike(), key=lambda session: session.heard)
            if perf_counter() - quietest.heard < _SILENCE:
                return False
            del self._sessions[quietest.identity]
        return True

    def _check_command(self, session: Session, message: Message) -> Request | None:
        command_id = _field(message, "id", int)

        def answer(reply: Message) -> None:
            with self._lock:
                if self._sessions.get(session.identity) is session:
                    self._send(session.identity, {"type": "reply", "id": command_id, **reply})

        try:
            if not session.commands.spend(perf_counter()):
                raise CommandError(f"a client may send at most {MAX_COMMAND_RATE} commands a second", "rate")
            command = parse_command(message)
            if not session.local and isinstance(command, STORE_COMMANDS):
                raise CommandError(f"a paired client may not {message['command']} stored objects", "forbidden")
        except ArbridgeError as error:
            answer({"ok": False, "error": str(error), "code": getattr(error, "code", "invalid")})
            return None
        return Request(command, session.local, answer)

    def _deliver(self, request: Request) -> None:
        try:
            self._on_request(request)
        except ArbridgeError as error:
            request.fail(str(error), getattr(error, "code", "failed"))
        except Exception:
            _log.exception("A command failed.")
            request.fail("the server failed; its log says why")


def _field(message: Message, key: str, *kinds: type) -> Any:
    if type(message.get(key)) not in kinds:
        raise InputError(f"{message['type']} needs {key}: {' or '.join(kind.__name__ for kind in kinds)}")
    return message[key]
