"""Replay what a `Recorder` saved."""

import contextlib
import io
import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from arbridge.errors import InputError
from arbridge.sources.frame import Frame
from arbridge.sources.images import decode_image
from arbridge.sources.records import MAGIC, START, VERSION, Record, read_record, skip_record
from arbridge.sources.source import Source

_LATEST_TIME = 1e9
_FRAMES_FOR_RATE = 16


class Recording(Source):
    """The frames of a run with their own times and commands. A file that was cut short plays up to the cut."""

    lossless = True

    def __init__(self, path: Path) -> None:
        self.name, self._path = str(path), path
        with path.open("rb") as file:
            self._end = file.seek(0, io.SEEK_END)
            self.header = self._read_header(file)
            self._frames_at = file.tell()
            self.length = sum(1 for _ in iter(lambda: skip_record(file, self._end), False))
            file.seek(self._frames_at)
            first = next(self._records(file), None)
            if first is None:
                raise InputError(f"{self.name} was cut short before its first frame")
            self.size = self._frame(0, first).pixels.shape[1::-1]
            file.seek(self._frames_at)
            self._measure_rate(file)

    def _read_header(self, file: IO[bytes]) -> dict:
        file.seek(0)
        magic, version = START.unpack(file.read(START.size).ljust(START.size, b"\0"))
        if magic != MAGIC:
            raise InputError(f"{self.name} is not an arbridge recording")
        if version not in (0, VERSION):
            raise InputError(f"{self.name} is a version {version} recording; this arbridge reads version {VERSION}")
        try:
            record = read_record(file, self._end) if version else None
        except InputError as error:
            raise InputError(f"the header of {self.name} is damaged: {error}") from None
        if record is None:
            raise InputError(f"{self.name} was cut short before its first frame")
        return record.fields

    def _measure_rate(self, file: IO[bytes]) -> None:
        with contextlib.suppress(InputError):  # damage is reported when the replay comes to it
            times = [record.fields["time"] for record in itertools.islice(self._records(file), _FRAMES_FOR_RATE)]
            if len(times) > 1:
                self.rate = min(max((len(times) - 1) / (times[-1] - times[0]), 1.0), 1000.0)

    def _records(self, file: IO[bytes]) -> Iterator[Record]:
        last = -_LATEST_TIME
        for index in itertools.count():
            try:
                record = read_record(file, self._end)
                if record is None:
                    return
                moment = record.fields.get("time")
                if not isinstance(moment, float) or not last < moment < _LATEST_TIME:
                    raise InputError("its time does not follow that of the frame before")
                if not isinstance(record.fields.get("commands"), list):
                    raise InputError("it has no list of commands")
            except InputError as error:
                raise InputError(f"frame {index} of {self.name} is damaged: {error}") from None
            last = moment
            yield record

    def _frame(self, index: int, record: Record) -> Frame:
        pixels = decode_image(io.BytesIO(record.picture), f"frame {index} of {self.name}", ["JPEG"])
        return Frame(pixels, time.perf_counter(), record.fields["time"], index, tuple(record.fields["commands"]))

    def _frames(self, start: int) -> Iterator[Frame]:
        with self._path.open("rb") as file:
            played, reached = 0, file.seek(self._frames_at)
            for record in self._records(file):
                if played >= start:
                    yield self._frame(played, record)
                played, reached = played + 1, file.tell()
        if reached < self._end:
            self._warn_once(f"{self.name} was cut short after {played} frames")
