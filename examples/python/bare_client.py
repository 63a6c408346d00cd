"""A client written from docs/protocol.md alone: it needs pyzmq and msgpack, and not arbridge.

Run `arbridge serve --demo`, then `python bare_client.py [STATES]`. To stay short, it does not reconnect.
"""

import os
import struct
import sys
import zlib
from pathlib import Path

import msgpack
import zmq

endpoint = os.environ.get("ARBRIDGE_ENDPOINT") or "tcp://127.0.0.1:24816"
home = Path(os.environ.get("ARBRIDGE_HOME") or Path.home() / ".arbridge")
host, _, port = endpoint.removeprefix("tcp://").partition(":")
token = home / "tokens" / port
if host not in ("127.0.0.1", "localhost") or not token.exists():
    sys.exit(f"no server of this machine is at {endpoint}; run `arbridge serve --demo`")

socket = zmq.Context.instance().socket(zmq.DEALER)
socket.linger = 0
socket.plain_username, socket.plain_password = b"local", token.read_bytes()
socket.connect(endpoint)
socket.send(msgpack.packb({"type": "hello", "protocol": [1, 0], "masks": "zlib"}))


def newest_state():
    state = None
    while socket.poll(0 if state else 60_000):
        message = msgpack.unpackb(socket.recv())
        if message["type"] == "refused":
            sys.exit(message["error"])
        if message["type"] == "state":
            state = message
    if state is None:
        sys.exit("the server has sent no state for a minute")
    socket.send(msgpack.packb({"type": "ack", "sequence": state["sequence"]}))
    return state


def area(mask):
    """In pixels of the picture."""
    if not mask:
        return 0
    _x, _y, w, h, width, height = struct.unpack_from("<6i", mask)
    pixels = zlib.decompressobj().decompress(mask[24:], width * height)
    return round(pixels.count(255) / (width * height) * w * h)


for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 300):
    state = newest_state()
    for index, name in enumerate(state["names"]):
        record = struct.unpack_from("<34f", state["records"], index * len(state["records"]) // len(state["names"]))
        presence = ("lost", "coasting", "tracked")[int(record[0])]
        x, y, z = record[6:9]
        print(f"{state['sequence']} {name} {presence} at {x:.3f} {y:.3f} {z:.3f} m, {area(state['masks'][index])} px")
