"""A cap on connections that have not logged in, which would otherwise use up the server's file handles."""

from __future__ import annotations

import contextlib
import socket

import zmq
from zmq.utils.monitor import recv_monitor_message

from arbridge.limits import MAX_STRANGERS

_ADDRESS = "inproc://lobby"


class Lobby:
    """Hangs up on whoever has waited longest, so that a newcomer with the token always gets its turn."""

    def __init__(self, router: zmq.Socket) -> None:
        self._router = router
        self._waiting: dict[int, None] = {}
        router.monitor(_ADDRESS, zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED)
        self.events = router.context.socket(zmq.PAIR)
        self.events.rcvhwm = 0  # libzmq would stop all traffic while this queue was full
        self.events.connect(_ADDRESS)

    def admit(self, descriptor: int) -> None:
        """A message has come over this connection, so it has logged in."""
        self._waiting.pop(descriptor, None)

    def update(self) -> None:
        """Every event is read first, so that a descriptor which libzmq has closed is not touched."""
        with contextlib.suppress(zmq.Again):
            while True:
                event = recv_monitor_message(self.events, zmq.DONTWAIT)
                self._waiting.pop(int(event["value"]), None)
                if event["event"] == zmq.EVENT_ACCEPTED:
                    self._waiting[int(event["value"])] = None
        for descriptor in list(self._waiting)[:-MAX_STRANGERS]:
            del self._waiting[descriptor]
            _hang_up(descriptor)

    def close(self) -> None:
        self._router.disable_monitor()


def _hang_up(descriptor: int) -> None:
    """libzmq has no call for this. It notices the shutdown, and closes the descriptor, which remains its own."""
    with contextlib.suppress(OSError):
        connection = socket.socket(fileno=descriptor)
        try:
            connection.shutdown(socket.SHUT_RDWR)
        finally:
            connection.detach()
