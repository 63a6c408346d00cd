"""The server's socket, shared by the thread that reads it and any thread that sends."""

from __future__ import annotations

import contextlib
import errno
import logging
import selectors
import socket
import sys
import threading
from collections.abc import Callable
from enum import Enum, auto
from time import perf_counter, sleep, thread_time

import zmq

from arbridge.errors import InputError, LinkError
from arbridge.ipc.gate import Gate
from arbridge.ipc.lobby import Lobby
from arbridge.limits import MAX_COMMAND_BYTES

_log = logging.getLogger(__name__)
_BURST, _REST = 0.002, 3
"""After so many seconds of work without a break, the reader rests so many times as long."""
# Plain integers: arithmetic on pyzmq's enums is slow.
READABLE, _FIRST_FRAME, _LAST_FRAME = int(zmq.POLLIN), int(zmq.DONTWAIT | zmq.SNDMORE), int(zmq.DONTWAIT)


class Delivery(Enum):
    SENT = auto()
    FULL = auto()
    GONE = auto()


class Router:
    """An authenticated ROUTER socket with a thread that hands each message to `on_message(identity, user, data)`.

    A state leaves from the thread that computed it, with no hand-over. ZeroMQ allows that if a lock guards the socket,
    so the reading thread sleeps on the socket's file descriptor, outside the lock. That descriptor is edge-triggered
    and a send can swallow its signal, so each send looks for waiting input and wakes the reader itself.
    """

    def __init__(self, port: int, gate: Gate, on_message: Callable[[bytes, str, bytes], None], *, lan: bool) -> None:
        if not isinstance(port, int) or not 0 <= port <= 65535:
            raise InputError(f"the port must be from 0 to 65535, not {port!r}")
        self._gate, self._on_message = gate, on_message
        self._lock = threading.Lock()
        self._context = zmq.Context()
        self._context.linger = 0
        self._zap = self._context.socket(zmq.REP)
        self._zap.bind("inproc://zeromq.zap.01")
        self._socket = self._context.socket(zmq.ROUTER)
        self._socket.plain_server = True
        self._socket.zap_domain = b"arbridge"
        self._socket.router_mandatory = True
        self._socket.maxmsgsize = MAX_COMMAND_BYTES
        self._socket.rcvhwm = 64
        self._socket.sndhwm = 128
        self._socket.handshake_ivl = 5000
        self._lobby = Lobby(self._socket)
        try:
            _check_free("127.0.0.1" if lan else "0.0.0.0", port)
            self._socket.bind(f"tcp://{'0.0.0.0' if lan else '127.0.0.1'}:{port or '*'}")
        except (zmq.ZMQError, OSError) as error:
            self._lobby.close()
            self._context.destroy()
            if error.errno in (errno.EADDRINUSE, zmq.EADDRINUSE):
                raise LinkError(f"port {port} is in use; stop the other server or choose another port") from error
            raise LinkError(f"cannot listen on port {port}: {error.strerror}") from error
        self.port = int(self._socket.getsockopt_string(zmq.LAST_ENDPOINT).rpartition(":")[2])
        self._bell, self._ringer = socket.socketpair()
        self._ringer.setblocking(False)
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="arbridge-link", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def send(self, identity: bytes, data: bytes) -> Delivery:
        """Never blocks."""
        with self._lock:
            if self._closed:
                return Delivery.GONE
            try:
                self._socket.send(identity, _FIRST_FRAME)
                self._socket.send(data, _LAST_FRAME)
            except zmq.Again:
                return Delivery.FULL
            except zmq.ZMQError as error:
                if error.errno != zmq.EHOSTUNREACH:
                    raise
                return Delivery.GONE
            finally:
                if is_readable(self._socket):
                    self._wake()
            return Delivery.SENT

    def close(self) -> None:
        with self._lock:
            if self._closed:
                return
            self._closed = True
            self._wake()
        if self._thread.is_alive():
            self._thread.join()
        self._lobby.close()
        self._context.destroy(linger=50)  # Long enough for a last state to leave.
        self._bell.close()
        self._ringer.close()

    def _wake(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self._ringer.send(b"!")

    def _run(self) -> None:
        with selectors.DefaultSelector() as selector:
            for source in (self._socket, self._zap, self._lobby.events, self._bell):
                selector.register(source.fileno(), selectors.EVENT_READ)
            began = thread_time()
            while not self._closed:
                if is_readable(self._lobby.events):
                    self._lobby.update()
                # No short circuit: a flood of either kind must not starve the other.
                if not (self._answer_login() | self._read_message()):
                    if any(key.fd == self._bell.fileno() for key, _ in selector.select()):
                        self._bell.recv(4096)
                    began = thread_time()
                elif (worked := thread_time() - began) > _BURST:
                    sleep(worked * _REST)  # A flood must not take the interpreter from the tracking thread.
                    began = thread_time()

    def _answer_login(self) -> bool:
        if not is_readable(self._zap):
            return False
        self._zap.send_multipart(self._gate.answer(self._zap.recv_multipart(), perf_counter()))
        return True

    def _read_message(self) -> bool:
        with self._lock:
            if not is_readable(self._socket):
                return False
            identity, frame = self._socket.recv(), self._socket.recv(copy=False)
            while self._socket.rcvmore:  # A message is one frame; further ones mean nothing.
                self._socket.recv()
        self._lobby.admit(int(frame.get(zmq.SRCFD)))
        try:
            self._on_message(identity, str(frame.get("User-Id")), frame.bytes)
        except Exception:
            _log.exception("A client's message could not be handled.")
        return True


def _check_free(host: str, port: int) -> None:
    """macOS and Windows would let a `lan` server and a local one share a port, as their addresses differ."""
    with socket.socket() as probe:  # It never listens.
        if sys.platform != "win32":
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((host, port))


def is_readable(source: zmq.Socket) -> bool:
    return bool(int(source.getsockopt(zmq.EVENTS)) & READABLE)
