import io
import os
import struct
import subprocess
import sys
import threading
import time
import tracemalloc
import zlib

import cv2
import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arbridge import Tracker
from arbridge.errors import InputError
from arbridge.sources import Frame, Recorder, open_source, recorder
from arbridge.sources.demo import Demo
from arbridge.sources.records import MAGIC, PREFIX, START, read_record
from testkit.videos import SIZE, drain, number_of, numbered, wait_for

HEADER = {"mirror": True, "objects": [{"name": "测试", "model": b"\0\1"}]}
TEACH = {"command": "teach", "box": [1.5, 2, 30, 30]}
TIMES = [100.1, 100.1 + 1 / 61, 100.14, 100.15, 100.2]
JPEG = cv2.imencode(".jpg", numbered(0))[1].tobytes()


def frame(number, moment=None):
    return Frame(numbered(number), 0.0, moment or number / 100, 3 * number)


def record(fields, picture=b""):
    """One record, built from the documentation's description."""
    fields = fields if isinstance(fields, bytes) else msgpack.packb(fields)
    return struct.pack("<III", len(fields), len(picture), zlib.crc32(fields + picture)) + fields + picture


OPENING = b"\x89ARREC\r\n\1\0\0\0" + record({})
GOOD = record({"time": 0.0, "commands": []}, JPEG)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("José 测试") / "run.arrec"
    with Recorder(path, HEADER) as writer:
        for number, moment in enumerate(TIMES):
            writer.write(frame(number, moment), [TEACH] if number == 2 else [])
    return path


def play(path, data):
    path.write_bytes(data)
    with open_source(path) as source:
        return list(source.frames())


def test_a_replay_has_the_frames_times_commands_and_header(saved):
    with open_source(saved) as source:
        frames = list(source.frames())
        assert next(source.frames(3)).index == 3
    assert (source.header, source.length, source.size, source.rate) == (HEADER, 5, SIZE, pytest.approx(40))
    assert [(frame.index, number_of(frame), frame.time) for frame in frames] == [(n, n, TIMES[n]) for n in range(5)]
    assert [frame.commands for frame in frames] == [(), (), (TEACH,), (), ()]


def test_a_slow_reader_still_gets_every_frame(saved):
    with open_source(saved) as source, source.feed() as feed:
        frames = [feed.read(timeout=30), feed.read(timeout=30)]
        time.sleep(0.2)
        assert [frame.time for frame in frames + drain(feed)] == TIMES


def test_a_replay_tracks_within_a_pixel_of_the_live_run_and_the_same_every_time(tmp_path):
    demo = Demo((640, 360))
    live = [Frame(demo.picture(index / 30), 0.0, index / 30, index) for index in range(20)]
    with Recorder(tmp_path / "run.arrec", {}) as writer:
        for each in live:
            writer.write(each)

    def boxes(frames):
        tracker = Tracker()
        for name, truth in demo.truth(0).items():
            tracker.add(name, frames[0].pixels, box=truth.box)
        return np.array([[seen.box for seen in tracker.update(each.pixels).values()] for each in frames])

    first, second = (boxes(list(open_source(tmp_path / "run.arrec").frames())) for _ in range(2))
    assert np.array_equal(first, second)
    difference = first - boxes(live)
    assert np.abs(difference[..., :2] + difference[..., 2:] / 2).max() <= 1


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_its_owner_can_read_it(saved):
    assert saved.stat().st_mode & 0o777 == 0o600


def test_nothing_is_overwritten_and_no_empty_recording_is_left(saved, tmp_path):
    before = saved.read_bytes()
    with pytest.raises(InputError, match="already exists"):
        Recorder(saved, {})
    assert saved.read_bytes() == before
    Recorder(tmp_path / "empty.arrec", {}).close()
    for header in ({"object": object()}, {1: 2}, {"long": [0] * 5000}):
        with pytest.raises(InputError, match="cannot record"):
            Recorder(tmp_path / "unreadable.arrec", header)
    assert not list(tmp_path.glob("*.arrec"))


def test_a_stalled_disk_costs_frames_but_no_waiting_and_no_command(tmp_path, monkeypatch, caplog):
    stalled, moving, encode = threading.Event(), threading.Event(), cv2.imencode
    monkeypatch.setattr(cv2, "imencode", lambda *arguments: (stalled.set(), moving.wait(), encode(*arguments))[2])
    monkeypatch.setattr(recorder, "BACKLOG_BYTES", 3 * numbered(0).nbytes)
    with Recorder(tmp_path / "run.arrec", {}) as writer:
        for number in range(6):
            writer.write(frame(number), [number])
            stalled.wait()
        moving.set()
        wait_for(lambda: writer.written == 3)
        writer.write(frame(6), [6])
    frames = list(open_source(writer.path).frames())
    assert {number_of(each): each.commands for each in frames} == {0: (0,), 1: (1,), 2: (2,), 6: (3, 4, 5, 6)}
    assert "lacks the pictures of 3 frames" in caplog.text


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_full_disk_stops_the_recording_but_not_the_run(tmp_path):
    script = """
import pathlib, resource, sys
import numpy as np
from arbridge.sources import Frame, Recorder
resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
with Recorder(pathlib.Path(sys.argv[1]), {}) as writer:
    for index in range(50):
        writer.write(Frame(np.zeros((48, 64, 3), np.uint8), 0.0, index / 30, index))
print(writer.written)
"""
    command = [sys.executable, "-c", script, tmp_path / "run.arrec"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert len(result.stderr.splitlines()) == 1 and "stopped after" in result.stderr
    assert 0 < int(result.stdout) == len(list(open_source(tmp_path / "run.arrec").frames())) < 50


def test_a_frame_is_on_disk_without_closing(tmp_path):
    with Recorder(tmp_path / "run.arrec", {}) as writer:
        writer.write(frame(1))
        wait_for(lambda: writer.written)
        assert open_source(writer.path).length == 1


@pytest.mark.parametrize("zeros", [0, 4096], ids=["killed", "power cut"])
def test_a_recording_cut_anywhere_plays_up_to_the_cut(tmp_path, caplog, zeros):
    second = record({"time": 1.0, "commands": []}, JPEG)
    for cut in [*range(40), *range(40, len(second), 29)]:
        caplog.clear()
        assert len(play(tmp_path / "cut.arrec", OPENING + GOOD + second[:cut] + bytes(zeros))) == 1
        assert len(caplog.messages) == (cut + zeros > 0)
    for cut in range(1, len(OPENING) + 20):
        with pytest.raises(InputError, match=r"cut short|not an arbridge|damaged"):
            play(tmp_path / "cut.arrec", (OPENING + GOOD)[:cut] + bytes(zeros))


def test_a_newer_version_is_named(tmp_path):
    with pytest.raises(InputError, match=r"version 3 recording.*up to 2"):
        play(tmp_path / "new.arrec", START.pack(MAGIC, 3) + record({}) + GOOD)


def sized(width, height):
    at = JPEG.index(b"\xff\xc0") + 5
    return JPEG[:at] + struct.pack(">HH", height, width) + JPEG[at + 4 :]


def with_commands(packed):
    return b"\x82\xa4time\xcb" + struct.pack(">d", 1) + b"\xa8commands" + packed


NEXT = {"time": 1.0, "commands": []}
BAD_RECORDS = {
    "checksum": (record(NEXT, JPEG).replace(b"JFIF", b"JFIX"), "checksum"),
    "time backwards": (record({**NEXT, "time": -1.0}, JPEG), "time"),
    "time not a number": (record({**NEXT, "time": float("nan")}, JPEG), "time"),
    "no commands": (record({"time": 1.0}, JPEG), "commands"),
    "huge picture": (record(NEXT, sized(9000, 9000)), "9000×9000"),
    "enormous picture": (record(NEXT, sized(65000, 65000)), "too large"),
    "not a JPEG": (record(NEXT, cv2.imencode(".png", numbered(0))[1].tobytes()), "not a picture"),
    "deep": (record(with_commands(b"\x91" * 20 + b"\0"), JPEG), "nested"),
    "bottomless": (record(with_commands(b"\x91" * 100_000), JPEG), "not a map"),
    "claimed list": (record(with_commands(b"\xdd\xff\xff\xff\xff"), JPEG), "not a map"),
    "many values": (record(with_commands(msgpack.packb([[{}] * 4000] * 500)), JPEG), "not a map"),
}


@pytest.mark.parametrize("kind", BAD_RECORDS)
def test_a_bad_frame_is_named_in_bounded_memory_after_the_good_ones(tmp_path, capfd, kind):
    bad, cause = BAD_RECORDS[kind]
    (tmp_path / "bad.arrec").write_bytes(OPENING + GOOD + bad)
    frames = open_source(tmp_path / "bad.arrec").frames()
    assert next(frames).index == 0
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"frame 1 of .*{cause}"):
            next(frames)
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("lengths", [(2**32 - 1, 0), (1, 2**32 - 1)])
def test_an_oversized_record_is_refused_unread(lengths):
    with pytest.raises(InputError, match="larger than"):
        read_record(io.BytesIO(PREFIX.pack(*lengths, 0)), end=2**40)


def mutated(data, edits):
    data = bytearray(data)
    for place, length, new in edits:
        data[place % len(data) : place % len(data) + length] = new
    return bytes(data)


EDITS = st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 4), st.binary(max_size=4)), max_size=3)


@settings(max_examples=300)
@given(EDITS, EDITS, EDITS)
def test_no_damage_gives_anything_but_frames_or_a_clear_error(saved, fields, picture, whole):
    """The first two kinds of edit are made under the checksum, so that they reach the decoders."""
    second = record(mutated(msgpack.packb({"time": 1.0, "commands": [TEACH]}), fields), mutated(JPEG, picture))
    try:
        frames = play(saved.with_name("fuzzed.arrec"), mutated(OPENING + GOOD + second, whole))
    except InputError as error:
        assert "fuzzed.arrec" in str(error) and "\n" not in str(error)
    else:
        assert all(each.pixels.shape == (48, 64, 3) for each in frames)
