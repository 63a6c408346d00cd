"""Clients that do exactly what a test says, and servers in processes of their own."""

import socket
import struct
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import msgpack
import zmq

from arbridge.ipc.credentials import token_path

ROOT = Path(__file__).parents[2]
PATIENCE = 20.0


def wait_until(condition):
    deadline = time.perf_counter() + PATIENCE
    while not condition():
        assert time.perf_counter() < deadline, "waited in vain"
        time.sleep(0.005)


def receive_until(client, condition):
    deadline = time.perf_counter() + PATIENCE
    while not condition(state := client.receive(PATIENCE)):
        assert time.perf_counter() < deadline, "waited in vain"
    return state


@contextmanager
def process(*arguments, **options):
    """Python with `arguments`, killed at the end."""
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8", **options) as child:
        try:
            yield child
        finally:
            child.kill()


@contextmanager
def server_process(*options):
    with process("-m", "testkit.scripted", *options) as child:
        child.port = int(child.stdout.readline())
        yield child


class Peer:
    """A stock DEALER."""

    def __init__(self, port, *, user="local", password=None, identity=None):
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.linger = 0
        self.socket.rcvtimeo = int(PATIENCE * 1000)
        if user:
            self.socket.plain_username = user.encode()
            self.socket.plain_password = token_path(port).read_bytes() if password is None else password.encode()
        if identity:
            self.socket.routing_id = identity
        self.socket.connect(f"tcp://127.0.0.1:{port}")

    def send(self, kind, **keys):
        self.socket.send(msgpack.packb({"type": kind, **keys}))

    def next(self, kind=None):
        while True:
            message = msgpack.unpackb(self.socket.recv())
            if kind in (None, message["type"]):
                return message

    def hello(self, **wants):
        self.send("hello", **{"protocol": [1, 0]} | wants)
        while (answer := self.next())["type"] not in ("welcome", "refused"):
            pass
        return answer

    def command(self, command, **arguments):
        self.send("command", id=1, command=command, **arguments)
        return self.next("reply")

    def backlog(self):
        """All that the server has sent so far."""
        self.send("ping", echo=0)
        messages = []
        while (message := self.next())["type"] != "pong":
            messages.append(message)
        return messages


class Wire:
    """ZMTP by hand over TCP, exactly as docs/protocol.md gives it."""

    def __init__(self, port):
        self.port = port
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self._file = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._file.close()
        self.socket.close()

    def log_in(self, user=b"local", password=None):
        password = token_path(self.port).read_bytes() if password is None else password
        self.socket.sendall(b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"PLAIN".ljust(20, b"\0") + bytes(32))
        greeting = self._file.read(64)
        assert (greeting[0], greeting[9], greeting[10]) == (0xFF, 0x7F, 3)
        self.write(b"\x05HELLO" + bytes([len(user)]) + user + bytes([len(password)]) + password, flags=4)
        if self.read() != b"\x07WELCOME":
            return False
        self.write(b"\x08INITIATE\x0bSocket-Type\0\0\0\x06DEALER", flags=4)
        return self.read().startswith(b"\x05READY")

    def write(self, body, flags=0, *, claimed=None):
        self.socket.sendall(struct.pack(">BQ", flags | 2, claimed or len(body)) + body)

    def read(self):
        """One frame's body; empty if the server has closed the connection."""
        flags = self._file.read(1)
        return flags and self._file.read(int.from_bytes(self._file.read(8 if flags[0] & 2 else 1)))

    def rest(self):
        """All that comes until the server closes the connection."""
        try:
            return self._file.read()
        except ConnectionError:
            return b""


def abandon_mid_message(port):
    with Wire(port) as wire:
        assert wire.log_in()
        wire.write(msgpack.packb({"type": "hello", "protocol": [1, 0], "masks": "raw", "video": "ring"}))
        assert wire.read()
        wire.write(b"\x83\xa4type\xa7command", claimed=500)
