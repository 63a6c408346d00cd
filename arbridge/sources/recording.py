"""Play what a `Recorder` saved."""

import contextlib
import copy
import io
import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from arbridge.errors import InputError
from arbridge.sources.frame import Frame
from arbridge.sources.images import decode_image
from arbridge.sources.records import MAGIC, START, VERSION, Record, read_record, skip_pictured_record
from arbridge.sources.source import Source

_LATEST_TIME = 1e9
_FRAMES_FOR_RATE = 16


class Recording(Source):
    """The frames of a run with their own times, commands and states. A file that was cut short plays up to the cut."""

    lossless = True

    def __init__(self, path: Path) -> None:
        self.name, self._path = str(path), path
        self.disclosed: dict[int, Any] = {}
        """What the numbers in its states stand for."""
        self._with_states = False
        with path.open("rb") as file:
            self._end = file.seek(0, io.SEEK_END)
            self.header = self._read_header(file)
            self._frames_at = file.tell()
            self._scan(file)
            file.seek(self._frames_at)
            first = next(self._records(file), None)
            if first is None:
                raise InputError(f"{self.name} was cut short before its first frame")
            self.size = self._decode(0, first[1]).shape[1::-1]
            self.has_states = first[1].fields.get("state") is not None
            file.seek(self._frames_at)
            self._measure_rate(file)

    def with_states(self) -> Self:
        """This recording, giving a frame for each recorded state. One that has no picture repeats the last."""
        recording = copy.copy(self)
        recording._with_states = True
        return recording

    def _read_header(self, file: IO[bytes]) -> dict:
        file.seek(0)
        magic, version = START.unpack(file.read(START.size).ljust(START.size, b"\0"))
        if magic != MAGIC:
            raise InputError(f"{self.name} is not an arbridge recording")
        if version > VERSION:
            raise InputError(f"{self.name} is a version {version} recording; this arbridge reads up to {VERSION}")
        try:
            record = read_record(file, self._end) if version else None
        except InputError as error:
            raise InputError(f"the header of {self.name} is damaged: {error}") from None
        if record is None:
            raise InputError(f"{self.name} was cut short before its first frame")
        return record.fields

    def _scan(self, file: IO[bytes]) -> None:
        """Count the frames and gather what is disclosed, without reading a picture."""
        self.length = 0
        with contextlib.suppress(InputError):  # damage is reported when the replay comes to it
            while True:
                if skip_pictured_record(file, self._end):
                    self.length += 1
                elif record := read_record(file, self._end):
                    self.length += "commands" in record.fields
                    if isinstance(number := record.fields.get("number"), int):
                        self.disclosed[number] = record.fields.get("value")
                else:
                    break

    def _measure_rate(self, file: IO[bytes]) -> None:
        with contextlib.suppress(InputError):
            records = itertools.islice(self._records(file), _FRAMES_FOR_RATE)
            times = [record.fields["time"] for _, record in records if "commands" in record.fields]
            if len(times) > 1:
                self.rate = min(max((len(times) - 1) / (times[-1] - times[0]), 1.0), 1000.0)

    def _records(self, file: IO[bytes]) -> Iterator[tuple[int, Record]]:
        """Each frame with its index, and each state that no frame gave with the index of the frame before."""
        count, last = 0, -_LATEST_TIME
        try:
            while record := read_record(file, self._end):
                if "number" in record.fields:
                    continue
                is_frame = bool(record.picture) or "commands" in record.fields or not count
                moment = record.fields.get("time")
                if not isinstance(moment, float) or not (last if is_frame else -_LATEST_TIME) < moment < _LATEST_TIME:
                    raise InputError("its time does not follow that of the frame before")
                if is_frame and not isinstance(record.fields.get("commands"), list):
                    raise InputError("it has no list of commands")
                if is_frame:
                    count, last = count + 1, moment
                yield count - 1, record
        except InputError as error:
            raise InputError(f"frame {count} of {self.name} is damaged: {error}") from None

    def _decode(self, index: int, record: Record) -> np.ndarray:
        return decode_image(io.BytesIO(record.picture), f"frame {index} of {self.name}", ["JPEG"])

    def _frames(self, start: int) -> Iterator[Frame]:
        pictured = pixels = None
        with self._path.open("rb") as file:
            index, reached = -1, file.seek(self._frames_at)
            for index, record in self._records(file):
                fields, reached = record.fields, file.tell()
                if record.picture or pictured is None:
                    pictured, pixels = record, None
                if index >= start and (record.picture or self._with_states):
                    pixels = self._decode(index, pictured) if pixels is None else pixels
                    commands, state = tuple(fields.get("commands", ())), fields.get("state")
                    yield Frame(pixels, time.perf_counter(), fields["time"], index, commands, state)
        if reached < self._end:
            self._warn_once(f"{self.name} was cut short after {index + 1} frames")
