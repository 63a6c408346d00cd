"""The one parser that is not fuzzed beside its other tests: the ring's header, as C# reads it."""

import random
import struct

import pytest

from testkit.unity.player import CSharpError, Player
from tests.unity.conftest import built  # noqa: F401

pytestmark = pytest.mark.engine


def test_a_damaged_header_is_refused_or_stays_within_the_file(built, tmp_path):  # noqa: F811
    chance, whole = random.Random(0), struct.pack("<4s4I12x3Q", b"ARBR", 1, 2, 2, 3, 7, 7, 7) + bytes(8 + 3 * 16)
    outcomes = set()
    with Player(built[1]) as core:
        picture = core.Picture()
        picture.Width = picture.Height = 2
        for number in range(300):
            data = bytearray(whole)
            for _ in range(chance.randrange(4)):
                data[chance.randrange(64)] = chance.choice([0, 1, 127, 128, 255])
            (path := tmp_path / f"{number}.ring").write_bytes(
                data[: chance.choice([None, chance.randrange(len(data))])]
            )
            try:
                ring = core.Ring(str(path), 2, 2)
            except CSharpError as error:
                assert "no ring" in str(error) or "too short" in str(error)
                outcomes.add("refused")
            else:
                assert data[:20] == whole[:20]
                outcomes.add(ring.TryRead(number % 3, 7, picture))
                ring.Dispose()
    assert outcomes == {"refused", True, False}
