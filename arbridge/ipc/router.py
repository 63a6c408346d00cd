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
from dataclasses import dataclass
from enum import Enum, auto
from time import perf_counter, sleep, thread_time
from typing import Any

import zmq

from arbridge.errors import InputError, LinkError
from arbridge.ipc import tcp, zmtp
from arbridge.ipc.authenticator import Authenticator
from arbridge.limits import MAX_PENDING_CONNECTIONS

_log = logging.getLogger(__name__)
_BURST, _REST = 0.002, 3
"""After so many seconds of work without a break, the reader rests so many times as long."""
# Plain integers: arithmetic on pyzmq's enums is slow.
READABLE, _FIRST_FRAME, _LAST_FRAME = int(zmq.POLLIN), int(zmq.DONTWAIT | zmq.SNDMORE), int(zmq.DONTWAIT)


class Delivery(Enum):
    SENT = auto()
    FULL = auto()
    GONE = auto()


@dataclass(slots=True)
class _Connection:
    peer: zmtp.Peer
    descriptor: int
    endpoints: Any
    has_ended: bool = False
    """The client has gone; what it sent before is still read."""


class _Stopwatch:
    def __init__(self) -> None:
        self._cpu, self._wall = thread_time(), perf_counter()

    def worked(self) -> float:
        """This thread's seconds so far. Windows charges them in ticks of 15.6 ms, however few have passed."""
        return min(thread_time() - self._cpu, perf_counter() - self._wall)


class Router:
    """What clients see as a ROUTER socket with PLAIN, and a thread that reads it.

    It is a STREAM socket with the framing done here: libzmq's ROUTER holds all the frames of a message, however many,
    before it hands over the first, and cannot close a connection.

    A state leaves from the thread that computed it, with no hand-over. ZeroMQ allows that if a lock guards the socket,
    so the reading thread sleeps on the socket's file descriptor, outside the lock. That descriptor is edge-triggered
    and a send can swallow its signal, so each send looks for waiting input and wakes the reader itself.

    Parameters
    ----------
    on_message
        Is given the connection's identity, the user name and the message.
    on_close
        Is given the identity of each connection that has ended.
    is_client
        Whether a connection is to be kept. Of the others, the oldest make way for new ones.
    """

    def __init__(
        self,
        port: int,
        authenticator: Authenticator,
        *,
        on_message: Callable[[bytes, str, bytes], None],
        on_close: Callable[[bytes], None],
        is_client: Callable[[bytes], bool],
        lan: bool,
    ) -> None:
        if not isinstance(port, int) or not 0 <= port <= 65535:
            raise InputError(f"the port must be from 0 to 65535, not {port!r}")
        self._authenticator = authenticator
        self._on_message, self._on_close, self._is_client = on_message, on_close, is_client
        self._connections: dict[bytes, _Connection] = {}
        self._turns: dict[bytes, None] = {}
        """The connections that may have a frame to read, in the order of their turns."""
        self._lock = threading.Lock()
        self._context = zmq.Context()
        self._context.linger = 0
        self._socket = self._context.socket(zmq.STREAM)
        self._socket.rcvhwm = 64
        self._socket.sndhwm = 128
        try:
            _check_free("127.0.0.1" if lan else "0.0.0.0", port)
            self._socket.bind(f"tcp://{'0.0.0.0' if lan else '127.0.0.1'}:{port or '*'}")
        except (zmq.ZMQError, OSError) as error:
            self._context.destroy()
            if error.errno in (errno.EADDRINUSE, zmq.EADDRINUSE):
                raise LinkError(f"port {port} is in use; stop the other server or choose another port") from error
            raise LinkError(f"cannot listen on port {port}: {error.strerror}") from error
        self.port = int(self._socket.getsockopt_string(zmq.LAST_ENDPOINT).rpartition(":")[2])
        self._wake_reader, self._wake_writer = socket.socketpair()
        self._wake_writer.setblocking(False)
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="arbridge-link", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def send(self, identity: bytes, message: bytes) -> Delivery:
        """Never blocks."""
        return self._write(identity, zmtp.frame(message))

    def _write(self, identity: bytes, data: bytes) -> Delivery:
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
        self._context.destroy(linger=50)  # Long enough for a last state to leave.
        self._wake_reader.close()
        self._wake_writer.close()

    def _wake(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self._wake_writer.send(b"!")

    def _run(self) -> None:
        with selectors.DefaultSelector() as selector:
            for source in (self._socket, self._wake_reader):
                selector.register(source.fileno(), selectors.EVENT_READ)
            stopwatch = _Stopwatch()
            while not self._closed:
                # No short circuit: a flood of either kind must not starve the other.
                if not (self._receive() | self._read_frame()):
                    if any(key.fd == self._wake_reader.fileno() for key, _ in selector.select()):
                        self._wake_reader.recv(4096)
                    stopwatch = _Stopwatch()
                elif (worked := stopwatch.worked()) > _BURST:
                    sleep(worked * _REST)  # A flood must not take the interpreter from the tracking thread.
                    stopwatch = _Stopwatch()

    def _receive(self) -> bool:
        """Take some bytes off the socket. None at all mean that a connection has begun or ended."""
        with self._lock:
            if not is_readable(self._socket):
                return False
            identity, piece = self._socket.recv(), self._socket.recv(copy=False)
        if connection := self._connections.get(identity):
            connection.has_ended = len(piece) == 0
            self._turns[identity] = None
            try:
                connection.peer.feed(piece.bytes)
            except zmtp.ProtocolError as error:
                self._hang_up(identity, str(error))
        elif len(piece) == 0:
            self._accept(identity, piece)
        return True

    def _accept(self, identity: bytes, notice: zmq.Frame) -> None:
        try:
            address, descriptor = str(notice.get("Peer-Address")), int(notice.get(zmq.SRCFD))
        except zmq.ZMQError:  # It has gone already.
            return
        if self._write(identity, zmtp.GREETING) is not Delivery.SENT:
            return
        peer = zmtp.Peer(
            lambda user, password: self._authenticator.admits(address, user, password, perf_counter()),
            lambda data: self._write(identity, data),
        )
        self._connections[identity] = _Connection(peer, descriptor, tcp.endpoints(descriptor))
        pending = [each for each in self._connections if not self._is_client(each)]
        for oldest in pending[:-MAX_PENDING_CONNECTIONS]:
            self._hang_up(oldest, "a newer one needs its place")

    def _read_frame(self) -> bool:
        """One frame of one connection, each in turn, so that a flood delays nobody else."""
        if not self._turns:
            return False
        del self._turns[identity := next(iter(self._turns))]
        connection = self._connections[identity]
        try:
            was_whole, message = connection.peer.step()
            if was_whole:
                self._turns[identity] = None
            elif connection.has_ended:
                self._forget(identity)
            if message is not None:
                self._on_message(identity, connection.peer.user, message)
        except zmtp.ProtocolError as error:
            self._hang_up(identity, str(error))
        except Exception:
            _log.exception("A client's message could not be handled.")
        return True

    def _hang_up(self, identity: bytes, reason: str) -> None:
        _log.debug("Closed a connection: %s.", reason)
        connection = self._forget(identity)
        # libzmq closes only once all is sent. A refusal needs that, but a client may have stopped reading for good.
        if not (connection.peer.user and tcp.shut_down(connection.descriptor, connection.endpoints)):
            self._write(identity, b"")

    def _forget(self, identity: bytes) -> _Connection:
        self._turns.pop(identity, None)
        self._on_close(identity)
        return self._connections.pop(identity)


def _check_free(host: str, port: int) -> None:
    """macOS and Windows would let a `lan` server and a local one share a port, as their addresses differ."""
    with socket.socket() as probe:  # It never listens.
        if sys.platform != "win32":
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((host, port))


def is_readable(source: zmq.Socket) -> bool:
    return bool(int(source.getsockopt(zmq.EVENTS)) & READABLE)
