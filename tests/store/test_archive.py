import io
import json
import struct
import tracemalloc
import zipfile
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arbridge import Tracker
from arbridge.errors import InputError
from arbridge.limits import MAX_VIEWS
from arbridge.store import archive
from testkit import clips

JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 300) | st.just(10**400) | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=5,
)


def members(stored):
    with zipfile.ZipFile(io.BytesIO(archive.encode([stored]))) as file:
        return {name: file.read(name) for name in file.namelist()}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as file:
        for name, content in files.items():
            file.writestr(name, content)
    return buffer.getvalue()


def with_value(stored, path, value):
    files = members(stored)
    place = manifest = json.loads(files["manifest.json"])
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return zipped(files | {"manifest.json": json.dumps(manifest)})


def assert_same(a, b):
    assert (a.name, a.size, a.size_guessed, a.taught) == (b.name, b.size, b.size_guessed, b.taught)
    for one, other in zip(a.views, b.views, strict=True):
        assert (one.box, one.share) == (other.box, other.share)
        for part in ("picture", "mask", "room"):
            np.testing.assert_array_equal(getattr(one, part), getattr(other, part))


def test_objects_come_back_exactly(ell):
    objects = [
        replace(ell, size_guessed=True, views=(ell.views[0].isolated(),)),
        ell,
        replace(ell, name="José 测试/..\n", size=None, views=ell.views * 3),
    ]
    for before, after in zip(objects, archive.decode(archive.encode(objects), "file"), strict=True):
        assert_same(before, after)


def test_the_thumbnail_shows_the_object_and_nothing_of_the_room(ell):
    thumbnail = cv2.imdecode(np.frombuffer(members(ell)["0/thumbnail.png"], np.uint8), cv2.IMREAD_UNCHANGED)
    assert thumbnail[0, 0].tolist() == [60, 190, 30, 255]
    assert thumbnail[0, -1].tolist() == [0, 0, 0, 0]


def test_a_newer_file_names_both_versions(ell):
    with pytest.raises(InputError, match=r"props has format 7 and this arbridge reads 2"):
        archive.decode(with_value(ell, ["version"], 7), "props")


def test_unknown_keys_and_members_are_ignored(ell):
    assert_same(ell, archive.decode(with_value(ell, ["objects", 0, "later"], 1), "file")[0])
    assert_same(ell, archive.decode(zipped(members(ell) | {"../README": "hello"}), "file")[0])


def test_every_cut_is_refused(ell):
    data = archive.encode([ell])
    for length in range(0, len(data), 37):
        with pytest.raises(InputError, match="damaged"):
            archive.decode(data[:length], "file")


@settings(max_examples=400)
@given(st.data())
def test_changed_bytes_give_the_same_object_or_a_clear_error(ell, data):
    damaged = bytearray(archive.encode([ell]))
    anywhere, directory = st.integers(0, len(damaged) - 1), st.integers(len(damaged) - 260, len(damaged) - 1)
    for place, value in data.draw(st.lists(st.tuples(anywhere | directory, st.integers(0, 255)), max_size=4)):
        damaged[place] = value
    with suppress(InputError):
        assert_same(ell, archive.decode(bytes(damaged), "file")[0])


@settings(max_examples=300)
@given(
    st.sampled_from(
        [["format"], ["version"], ["objects"], ["objects", 0]]
        + [["objects", 0, key] for key in ("name", "size", "size_guessed", "taught", "views")]
        + [["objects", 0, "views", 0, key] for key in ("width", "height", "box", "share", "light")]
        + [["objects", 0, "views", 0, "box", index] for index in range(4)]
    ),
    JSON,
)
def test_any_value_in_the_manifest_is_refused_or_can_be_tracked(ell, path, value):
    try:
        (stored,) = archive.decode(with_value(ell, path, value), "file")
    except InputError:
        return
    assert_can_be_tracked(stored)


@settings(max_examples=25)
@given(
    st.sampled_from([1, 2, 5, 256]),
    st.sampled_from([1, 3, 256]),
    st.sampled_from([1e-4, 0.3, 1]),
    st.sampled_from([0, 1, 4096]),
    st.booleans(),
)
def test_the_extremes_that_the_reader_admits_can_be_tracked(ell, width, height, share, colours, one_pixel):
    mask = np.full((height, width), 0 if one_pixel else 255, np.uint8)
    mask[0, 0] = 255
    view = replace(
        ell.views[0],
        picture=np.full((height, width, 3), 200, np.uint8),
        mask=mask,
        box=(0, 0, width, height),
        share=share,
        room=np.zeros((colours, 3), np.uint8),
    )
    with suppress(InputError):
        assert_can_be_tracked(archive.decode(archive.encode([replace(ell, views=(view,))]), "file")[0])


def assert_can_be_tracked(stored):
    tracker = Tracker(fov=65)
    tracker.adopt(stored.name, tracker.recall(stored.views))
    for _ in range(2):
        assert np.isfinite(tracker.update(clips.picture())[stored.name].box).all()


def claiming_size(data, name, size):
    """The zip `data`, whose directory lies about how big the member `name` unpacks."""
    place = data.rindex(name.encode()) - 46 + 24
    return data[:place] + struct.pack("<I", size) + data[place + 4 :]


@pytest.mark.parametrize("name", ["manifest.json", "0/0.bgra", "0/0.room"])
@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
@pytest.mark.parametrize("honest", [True, False])
def test_a_bomb_is_refused_without_being_unpacked(ell, name, method, honest):
    buffer = io.BytesIO(zipped({key: content for key, content in members(ell).items() if key != name}))
    with zipfile.ZipFile(buffer, "a", method) as file:
        file.writestr(name, bytes(9 << 20))
    bomb = buffer.getvalue() if honest else claiming_size(buffer.getvalue(), name, 300)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="damaged"):
            archive.decode(bomb, "file")
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


def test_limits_are_refused_by_name(ell):
    with pytest.raises(InputError, match="at most 64 MB"):
        archive.decode(claiming_size(archive.encode([ell]), "0/thumbnail.png", 1 << 30), "file")
    with pytest.raises(InputError, match="damaged"):
        archive.decode(zipped({"manifest.json": "[" * 500_000}), "file")
    with pytest.raises(InputError, match="too many members"):
        archive.decode(b"PK\1\2" * 100_000 + archive.encode([ell]), "file")
    with pytest.raises(InputError, match=f"at most {MAX_VIEWS} views"):
        archive.encode([replace(ell, views=ell.views * (MAX_VIEWS + 1))])


@pytest.mark.parametrize(
    ("size", "guessed"),
    [(0.10571638246813, True), (0.067, False), (6.7 / 100, False), (float(np.float32(0.067)), False)],
)
def test_the_unmarked_guesses_of_the_first_release_are_recognised(ell, size, guessed):
    files = members(replace(ell, size=size))
    files["manifest.json"] = files["manifest.json"].replace(b"size_guessed", b"other")
    assert archive.decode(zipped(files), "file")[0].size_guessed is guessed
