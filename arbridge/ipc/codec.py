"""A snapshot to and from the keys of a state message."""

from __future__ import annotations

import math
import struct
import zlib
from functools import cached_property

import numpy as np

from arbridge.errors import InputError
from arbridge.ipc.geometry import pack_geometry, unpack_geometry
from arbridge.ipc.protocol import Message
from arbridge.limits import MAX_MASK_SIDE, MAX_OBJECTS, MAX_OUTLINE_POINTS
from arbridge.state import BUTTONS, Axes, Lens, Mask, ObjectState, Presence, Review, Snapshot, SourceStatus, Teaching

_RECORD, _RECORD_1_0 = struct.Struct("<38f"), struct.Struct("<34f")
_MASK_HEADER = struct.Struct("<6i")
_PRESENCE = (Presence.LOST, Presence.COASTING, Presence.TRACKED)
_AXES = (Axes.NONE, Axes.ROLL, Axes.ALL, Axes.DIRECTION)
_FLOAT32_MAX = 3.4e38


class StateEncoder:
    """Encodes each part of a snapshot once, and only if some client wants it."""

    def __init__(self, snapshot: Snapshot, run: int, sequence: int) -> None:
        self.sequence = sequence
        lens, teaching, objects = snapshot.lens, snapshot.teaching, snapshot.objects.values()
        self._shapes = [(each.outline, each.mask) for each in objects]
        self._geometries = [each.geometry for each in objects]
        self._core: Message = {
            "type": "state",
            "run": run,
            "sequence": sequence,
            "time": float(snapshot.time),
            "lens": [int(lens.width), int(lens.height), *map(float, (lens.fx, lens.fy, lens.cx, lens.cy))],
            "mirrored": bool(snapshot.mirrored),
            "frozen": bool(snapshot.frozen),
            "source": str(snapshot.source),
            "names": list(snapshot.objects),
            "records": b"".join(map(_pack_record, objects)),
        }
        if any(lens.distortion):
            self._core["distortion"] = list(map(float, lens.distortion))
        if teaching:
            self._core["teaching"] = {
                "ring": list(map(float, teaching.ring)),
                **_countdown(teaching),
                "waiting": bool(teaching.waiting),
            }
        if review := snapshot.review:
            self._core["review"] = {"name": review.name, **_countdown(review)}

    def message(
        self, *, sent: float, outlines: bool, masks: str, video: Message | None, geometry: bool = False
    ) -> Message:
        message = {**self._core, "sent": sent}
        if geometry:
            message["geometries"] = list(map(pack_geometry, self._geometries))
        if outlines:
            message["outlines"] = self._outlines
        if masks != "none":
            message["masks"] = self._raw_masks if masks == "raw" else self._zlib_masks
            message["packing"] = masks
        if video:
            message["video"] = video
        return message

    @cached_property
    def _outlines(self) -> list[bytes]:
        return [_pack_outline(outline) for outline, _ in self._shapes]

    @cached_property
    def _raw_masks(self) -> list[bytes]:
        return [_pack_mask(mask) for _, mask in self._shapes]

    @cached_property
    def _zlib_masks(self) -> list[bytes]:
        start = _MASK_HEADER.size
        return [raw and raw[:start] + zlib.compress(raw[start:], 1) for raw in self._raw_masks]


def _countdown(of: Teaching | Review) -> Message:
    return {"countdown": float(of.countdown), "progress": float(of.progress), "advice": of.advice}


def decode_state(message: Message) -> Snapshot:
    """The snapshot in a state message, or `InputError`."""
    try:
        return _decode_state(message)
    except (LookupError, TypeError, ValueError, OverflowError, struct.error, zlib.error) as error:
        raise InputError(f"the server sent a malformed state ({error})") from error


def _decode_state(message: Message) -> Snapshot:
    names, records = message["names"], message["records"]
    if len(names) > MAX_OBJECTS:
        raise ValueError("too many objects")
    objects = {}
    for index, name in enumerate(names):
        length = len(records) // len(names)
        objects[name] = each = _unpack_record(records[index * length : (index + 1) * length])
        if "geometries" in message and (geometry := message["geometries"][index]):
            each.geometry = unpack_geometry(geometry)
        if "outlines" in message and (outline := message["outlines"][index]):
            each.outline = np.frombuffer(outline, "<f4").reshape(-1, 2)
        if "masks" in message and (mask := message["masks"][index]):
            each.mask = _unpack_mask(mask, message["packing"])
    if (teaching := message.get("teaching")) is not None:
        shown = teaching["countdown"], teaching["progress"], teaching["advice"]
        teaching = Teaching(tuple(teaching["ring"]), *shown, waiting=bool(teaching.get("waiting")))
    if (review := message.get("review")) is not None:
        review = Review(review["name"], review["countdown"], review["progress"], review["advice"])
    return Snapshot(
        time=float(message["time"]),
        lens=Lens(*message["lens"][:6], *message.get("distortion", ())[:8]),
        objects=objects,
        mirrored=message["mirrored"],
        frozen=message["frozen"],
        source=SourceStatus(message["source"]),
        teaching=teaching,
        review=review,
    )


def _pack_record(each: ObjectState) -> bytes:
    numbers = (
        _PRESENCE.index(each.state),
        each.confidence,
        *each.box,
        *each.position,
        *each.rotation,
        *each.velocity,
        *each.angular_velocity,
        each.angle,
        each.size,
        # A 1.0 client refuses any other value here. Where a stick points includes its roll in the picture.
        _AXES.index(Axes.ROLL if each.axes == Axes.DIRECTION else each.axes),
        *each.stick,
        each.depth,
        each.twist,
        each.finds,
        *(each.buttons.get(button, 0) for button in BUTTONS),
        _AXES.index(each.axes),
        *each.tilt,
        each.size_guessed,
    )
    if not sum(map(abs, numbers)) < _FLOAT32_MAX:
        # One NaN would stay in a game's physics for good, so a pose that holds one goes out as lost.
        return _pack_record(ObjectState(Presence.LOST, (0, 0, 0, 0), 0, (0, 0, 0), buttons=_released(each.buttons)))
    return _RECORD.pack(*numbers)


def _released(buttons: dict[str, int]) -> dict[str, int]:
    return {button: edges + edges % 2 for button, edges in buttons.items()}


def _unpack_record(record: bytes) -> ObjectState:
    if len(record) >= _RECORD.size:
        n = _RECORD.unpack_from(record)
    else:
        n = _RECORD_1_0.unpack_from(record)
        n += (n[21], 0.0, 0.0, 0.0)
    return ObjectState(
        state=_PRESENCE[int(n[0])],
        confidence=n[1],
        box=n[2:6],
        position=n[6:9],
        rotation=n[9:13],
        velocity=n[13:16],
        angular_velocity=n[16:19],
        angle=n[19],
        size=n[20],
        axes=_AXES[int(n[34] if n[34] < len(_AXES) else n[21])],
        stick=n[22:24],
        depth=n[24],
        twist=n[25],
        finds=int(n[26]),
        buttons=dict(zip(BUTTONS, map(int, n[27:34]), strict=True)),
        tilt=n[35:37],
        size_guessed=bool(n[37]),
    )


def _pack_outline(outline: np.ndarray | None) -> bytes:
    if outline is None or len(outline) == 0 or not math.isfinite(outline.sum()):
        return b""
    return outline[:: math.ceil(len(outline) / MAX_OUTLINE_POINTS)].astype("<f4", copy=False).tobytes()


def _pack_mask(mask: Mask | None) -> bytes:
    if mask is None or mask.pixels.size == 0:
        return b""
    pixels = mask.pixels
    for axis, side in enumerate(pixels.shape):
        if side > MAX_MASK_SIDE:
            centres = (np.arange(MAX_MASK_SIDE) + 0.5) * (side / MAX_MASK_SIDE)
            pixels = pixels.take(centres.astype(np.intp), axis)
    height, width = pixels.shape
    return _MASK_HEADER.pack(*mask.rect, width, height) + pixels.tobytes()


def _unpack_mask(data: bytes, packing: str) -> Mask:
    x, y, w, h, width, height = _MASK_HEADER.unpack_from(data)
    if not (0 < width <= MAX_MASK_SIDE and 0 < height <= MAX_MASK_SIDE):
        raise ValueError(f"a mask of {width} × {height}")
    pixels = data[_MASK_HEADER.size :]
    if packing == "zlib":
        pixels = zlib.decompressobj().decompress(pixels, width * height + 1)
    return Mask((x, y, w, h), np.frombuffer(pixels, np.uint8).reshape(height, width))
