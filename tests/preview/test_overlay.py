from dataclasses import replace

import numpy as np
import pytest

from arbridge.preview import paint
from arbridge.preview.overlay import Overlay
from arbridge.preview.solids import AXIS_COLOURS
from arbridge.state import Axes, Kind, Snapshot
from testkit.solids import WIDE, about, make_box, make_stick, pixel_of, seen

PLACE = (-0.12, 0.03, -0.25)


def drawn(state, overlay=None, time=0.0, **changes):
    overlay, picture = overlay or Overlay(), np.zeros((WIDE.height, WIDE.width, 3), np.uint8)
    overlay.follow({"box": state}, time)
    overlay.draw(picture, Snapshot(time, WIDE, {"box": state}, **changes))
    return picture


def has(picture, colour):
    return bool((picture == colour).all(axis=2).any())


def test_axes_end_where_the_lens_sees_them():
    picture = drawn(seen(make_box(), PLACE, about("y", -np.pi / 2), WIDE))
    for colour, direction in zip(AXIS_COLOURS, [(0, 0, 1), (0, 1, 0), (-1, 0, 0)], strict=True):
        x, y = pixel_of(WIDE, np.add(PLACE, np.multiply(direction, 0.075))).astype(int)
        assert tuple(picture[y, x]) == colour


@pytest.mark.parametrize(("axes", "count"), [(Axes.NONE, 0), (Axes.DIRECTION, 0), (Axes.ROLL, 2), (Axes.ALL, 3)])
def test_only_observed_axes_are_drawn(axes, count):
    picture = drawn(seen(make_box(), PLACE, lens=WIDE, axes=axes))
    assert [has(picture, colour) for colour in AXIS_COLOURS] == [axis < count for axis in range(3)]


def test_a_stick_shows_its_direction_beyond_its_tip():
    x, y = pixel_of(WIDE, (0, 0.02 + 0.025, -0.3)).astype(int)
    stick = replace(seen(make_stick(0.19), (0, -0.075, -0.3), lens=WIDE), box=(0, 0, 9, 9))
    assert tuple(drawn(stick)[y, x]) == paint.INK


def test_a_rigid_hull_shows_its_near_edges_and_one_round_the_camera_is_left_out():
    box = seen(make_box(), (0, 0, -0.2), about("y", 0.7), WIDE, axes=Axes.NONE)
    soft = replace(box, geometry=make_box(kind=Kind.SOFT))
    edges = (drawn(box) != drawn(soft)).any(axis=2)[WIDE.height // 2 + 25, :300]
    assert np.count_nonzero(np.diff(edges.astype(int)) == 1) <= 3 and edges.any()
    near = {"position": (0, 0, -0.01)}
    assert (drawn(replace(box, **near)) == drawn(replace(soft, **near)))[:190].all()


def test_the_invitation_lasts_while_new_sides_come_and_ends_with_the_last():
    overlay = Overlay()

    def invited(sides, time, kind=Kind.RIGID):
        state = seen(make_box(sides=sides, kind=kind), PLACE, lens=WIDE)
        return has(drawn(state, overlay, time)[-60:], paint.GOOD)

    moments = [(1, 0), (1, 11), (1, 13), (3, 14), (3, 25), (0xFFF, 26), (0xFFF, 29)]
    assert [invited(*moment) for moment in moments] == [True, True, False, True, True, True, False]
    assert not invited(1, 30, Kind.SOFT)
    assert not invited(0xFFF, 31)
