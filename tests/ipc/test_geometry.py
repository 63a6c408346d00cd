import math
import struct
import zlib
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from arbridge.ipc.geometry import pack_geometry, unpack_geometry
from arbridge.ipc.poses import Alignment, extrapolated, mirrored_geometry
from arbridge.quaternions import rotated
from testkit.scripted import make_object
from tests.ipc.reference import NEWS, WAND
from tests.ipc.strategies import damaged

BLOCK = pack_geometry(WAND)


def test_a_block_is_laid_out_as_documented():
    assert struct.unpack_from("<5I19f", BLOCK) == (
        *(zlib.crc32(BLOCK[4:]), 2, 0b100000000111, 4, 4),
        *WAND.centre + WAND.extents + WAND.orientation + WAND.tip + WAND.grip + WAND.pointing,
    )
    assert BLOCK[96:] == WAND.hull.tobytes() + WAND.faces.tobytes()


def test_a_geometry_is_encoded_once_and_stays_one_instance_until_it_changes(server, connect):
    client, seen = connect(server), []
    first, refined = replace(WAND), replace(WAND, sides=0b1111)
    encoded = pack_geometry.cache_info().misses
    for geometry in (first, first, first, refined, refined):
        server.objects["ball"].geometry = geometry
        server.step()
        seen.append(client.receive(20).objects["ball"].geometry)
    assert pack_geometry.cache_info().misses == encoded + 2
    assert seen[0] is seen[2] and seen[3] is seen[4]
    assert (seen[2].sides, seen[3].sides) == (WAND.sides, 0b1111)


def test_the_client_gets_all_that_1_1_adds(server, connect):
    server.snapshot = replace(NEWS)
    server.step()
    state = connect(server).receive(20)
    assert (state.lens, state.teaching, state.review) == (NEWS.lens, NEWS.teaching, NEWS.review)
    wand = state.objects["wand"]
    assert (wand.axes, wand.tilt, wand.size_guessed) == ("direction", (0.25, -0.5), True)
    assert state.predict("wand").ray == wand.ray == ((0.5, 0.25, -0.96875), (1, 0, 0))
    assert connect(server, geometry=False).receive(20).objects["wand"].ray is None


@pytest.mark.parametrize(
    "flaw",
    [{"tip": (0, math.nan, 0)}, {"hull": WAND.hull + np.inf}, {"faces": WAND.faces + 1}, {"hull": np.zeros((65, 3))}],
)
def test_a_geometry_that_would_break_a_client_goes_out_as_none(flaw):
    assert pack_geometry(replace(WAND, **flaw)) == b""


def test_a_later_version_may_add_kinds_and_bytes():
    later = unpack_geometry(BLOCK[:4] + struct.pack("<I", 9) + BLOCK[8:] + b"more")
    assert (later.kind, later.faces.tolist()) == ("rigid", WAND.faces.tolist())


@given(damaged(BLOCK))
def test_a_damaged_block_is_usable_or_refused(block):
    with suppress(ValueError, struct.error):
        geometry = unpack_geometry(block)
        assert np.isfinite(geometry.hull[geometry.faces]).all()


def test_the_ray_is_extrapolated_with_the_pose():
    each = make_object(velocity=(1, 0, 0), angular_velocity=(0, 0, 10 * math.pi), geometry=WAND)
    origin, direction = extrapolated(each, 0.05).ray
    assert origin + direction == pytest.approx((0.05 - 0.25, 0.03125, -0.5, -1, 0, 0))


@pytest.mark.parametrize("unmirror", [False, True])
def test_the_ray_and_the_hull_are_aligned_with_the_pose(unmirror):
    alignment = Alignment((0.5, 0.1, -0.5, 0.7), (1, 2, 3), unmirror, 0)
    each = make_object(rotation=(0.1, 0.7, -0.1, 0.7), geometry=replace(WAND, pointing=(0.6, 0.8, 0)))

    def points(of):
        corners = [np.add(of.position, rotated(corner, of.rotation)) for corner in of.geometry.hull.tolist()]
        return np.array([of.ray.origin, np.add(*of.ray), *corners])

    one_by_one = [alignment.apply(make_object(position=point)).position for point in points(each)]
    assert points(alignment.apply(each)) == pytest.approx(np.array(one_by_one))


def test_a_mirrored_hull_still_faces_outwards():
    mirrored = mirrored_geometry(WAND)
    volumes = [np.linalg.det(each.hull[each.faces]).sum() for each in (WAND, mirrored)]
    assert volumes[0] == pytest.approx(volumes[1]) and volumes[0] > 0
    assert mirrored.sides == 0b110000000011
    assert mirrored_geometry(WAND) is mirrored
