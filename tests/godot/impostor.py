"""A listener that shakes hands like the server and then sends whatever a test likes."""

import socket
import struct

import msgpack

from arbridge.home import write_private
from arbridge.ipc.credentials import token_path


def frame(body, command=False):
    flags = 4 if command else 0
    return (struct.pack("BB", flags, len(body)) if len(body) < 256 else struct.pack(">BQ", flags | 2, len(body))) + body


def framed(**message):
    return frame(msgpack.packb(message))


GREETING = (b"\xff" + bytes(8) + b"\x7f\x03\x01PLAIN").ljust(64, b"\0")
HANDSHAKE = GREETING + frame(b"\x07WELCOME", command=True) + frame(b"\x05READY", command=True)
WELCOME = framed(type="welcome", protocol=[1, 0], run=1, local=True, video="none", sent=0.0)


class Impostor:
    def __init__(self):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(60)
        self._peers = []
        self.port = self._listener.getsockname()[1]
        write_private(token_path(self.port), b"t" * 32)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in (*self._peers, self._listener):
            each.close()

    def answer(self, data):
        """Send `data` to the next client that connects, and return its socket."""
        peer = self._listener.accept()[0]
        peer.settimeout(60)
        self._peers.append(peer)
        peer.sendall(data)
        return peer
