"""A client of protocol 1.0, as strict as that version's description allows. Never update it: its like are in games."""

import math
import struct
import zlib

import msgpack
import zmq

BUTTONS = ("push", "flick_left", "flick_right", "flick_up", "flick_down", "shake", "dwell")


class Client:
    def __init__(self, home, port):
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.linger, self.socket.rcvtimeo = 0, 20_000
        self.socket.plain_username, self.socket.plain_password = b"local", (home / "tokens" / str(port)).read_bytes()
        self.socket.connect(f"tcp://127.0.0.1:{port}")
        self.send(type="hello", protocol=[1, 0], outlines=True, masks="zlib", video="ring")
        assert self.next("welcome")["protocol"][0] == 1

    def send(self, **message):
        self.socket.send(msgpack.packb(message))

    def next(self, kind):
        while (message := msgpack.unpackb(self.socket.recv()))["type"] != kind:
            assert message["type"] not in ("refused", "error"), message
        return message

    def state(self):
        message = self.next("state")
        self.send(type="ack", sequence=message["sequence"])
        return decode(message)


def decode(message):
    """A state, spelt out as in the JSON files of tests/reference/1.0."""
    _width, _height, _fx, _fy, _cx, _cy = message["lens"]
    assert message["source"] in ("ok", "waiting", "ended")
    state = {key: message[key] for key in ("run", "sequence", "time", "sent", "lens", "mirrored", "frozen", "source")}
    if "teaching" in message:
        state["teaching"] = {key: message["teaching"][key] for key in ("ring", "countdown", "progress", "advice")}
    if "video" in message:
        state["video"] = message["video"]
    return state | {"objects": [_object(message, index) for index in range(len(message["names"]))]}


def _object(message, index):
    n = list(struct.unpack_from("<34f", message["records"], index * len(message["records"]) // len(message["names"])))
    assert all(map(math.isfinite, n))
    outline = message["outlines"][index] if "outlines" in message else b""
    mask = message["masks"][index] if "masks" in message else b""
    return {
        "name": message["names"][index],
        "state": {0: "lost", 1: "coasting", 2: "tracked"}[n[0]],
        "confidence": n[1],
        "box": n[2:6],
        "position": n[6:9],
        "rotation": n[9:13],
        "velocity": n[13:16],
        "angular_velocity": n[16:19],
        "angle": n[19],
        "size": n[20],
        "axes": {0: "none", 1: "roll", 2: "all"}[n[21]],
        "stick": n[22:24],
        "depth": n[24],
        "twist": n[25],
        "finds": n[26],
        "buttons": dict(zip(BUTTONS, n[27:], strict=True)),
        "outline": [list(point) for point in struct.iter_unpack("<2f", outline)] or None,
        "mask": _mask(mask, message["packing"]) if mask else None,
    }


def _mask(block, packing):
    *rect, width, height = struct.unpack_from("<6i", block)
    pixels = {"raw": bytes, "zlib": zlib.decompress}[packing](block[24:])
    assert 1 <= width <= 256 and 1 <= height <= 256 and len(pixels) == width * height
    text = "".join("#" if pixel else "." for pixel in pixels)
    return {"rect": rect, "rows": [text[start : start + width] for start in range(0, len(text), width)]}
