import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbridge.errors import InputError
from arbridge.vision.teaching.selection import select
from testkit.overlap import iou
from tests.vision.drawing import lit, room, with_ball

BLUE = (200, 110, 30)
SKINS = [(140, 170, 220), (60, 85, 130)]
WAYS = [{"box": (130, 90, 61, 61)}, {"box": (105, 75, 110, 100)}, {"point": (170, 112)}, {"ring": (156, 124, 55)}]


def with_hand(frame, skin, sleeve):
    """A fist at (160, 150) on an arm that comes up from the frame's foot."""
    frame = frame.copy()
    cv2.line(frame, (160, 150), (190, 240), skin, 28)
    if sleeve:
        cv2.line(frame, (170, 180), (190, 240), (40, 40, 40), 34)
    return cv2.circle(frame, (160, 150), 24, skin, -1)


@pytest.mark.parametrize("way", WAYS, ids=str)
@pytest.mark.parametrize("gain", [1, 0.3])
def test_every_way_finds_a_patterned_ball_and_repeats_itself(way, gain):
    frame, truth = with_ball(room(), (160, 120))
    box, mask, _ = select(lit(frame, gain), **way)
    assert iou(mask, truth) > 0.92
    assert box == pytest.approx(way.get("box", (130, 90, 61, 61)), abs=2)
    assert np.array_equal(mask, select(lit(frame, gain), **way)[1])


@pytest.mark.parametrize("way", [{"box": (120, 95, 80, 50)}, {"point": (150, 118)}, {"ring": (160, 120, 60)}], ids=str)
def test_a_printed_card_is_found_whole(way):
    frame, truth = room(), np.zeros((240, 320), np.uint8)
    frame[95:145, 120:200], truth[95:145, 120:200] = BLUE, 255
    cv2.putText(frame, "Ace", (132, 130), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (250, 250, 250), 2)
    assert iou(select(lit(frame, 1), **way)[1], truth) > 0.93


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_a_clear_object_in_a_grey_picture_is_not_taken_for_an_oval(way):
    frame, truth = with_ball(room()[..., :1].repeat(3, axis=2), (160, 120), colour=(50, 50, 50))
    assert iou(select(frame, **way)[1], truth) > 0.9


@pytest.mark.parametrize("sleeve", [False, True])
@pytest.mark.parametrize("skin", SKINS)
def test_the_ring_leaves_out_the_hand(skin, sleeve):
    frame, truth = with_ball(with_hand(room(), skin, sleeve), (160, 118), colour=BLUE)
    assert iou(select(lit(frame, 1), ring=(160, 120, 62))[1], truth) > 0.9


@pytest.mark.parametrize("sleeve", [False, True])
@pytest.mark.parametrize("skin", SKINS)
def test_a_bare_fist_in_the_ring_is_the_object(skin, sleeve):
    fist = cv2.circle(np.zeros((240, 320), np.uint8), (160, 150), 24, 255, -1)
    assert iou(select(lit(with_hand(room(), skin, sleeve), 1), ring=(160, 148, 45))[1], fist) > 0.65


@pytest.mark.parametrize("way", [{"point": (160, 120)}, {"ring": (160, 120, 60)}], ids=str)
def test_a_bare_wall_is_not_taught(way):
    wall = np.linspace((120, 130, 135), (160, 170, 175), 320)[None].repeat(240, axis=0)
    with pytest.raises(InputError, match="no object stands out"):
        select(lit(wall, 1), **way)


@pytest.mark.parametrize("noise", [0, 3])
@pytest.mark.parametrize("box", [(100, 60, 90, 120), (0, 0, 320, 240), (10, 10, 12, 20)])
def test_with_nothing_to_see_a_box_gives_most_of_itself(box, noise):
    frame = np.random.default_rng(0).normal(100, noise, (240, 320, 1)).clip(0, 255).astype(np.uint8).repeat(3, axis=2)
    assert np.count_nonzero(select(frame, box=box)[1]) > 0.5 * box[2] * box[3]


@given(st.tuples(*[st.floats(-20, 310)] * 2, *[st.floats(30, 2000)] * 2), st.sampled_from([16, 17, 240]))
def test_a_box_is_never_empty_and_its_mask_stays_in_it(box, height):
    frame = with_ball(room((320, height)), (160, 8))[0]
    (x, y, w, h), mask, _ = select(frame, box=(box[0], box[1] % 12, box[2], box[3]))
    left, top, width, height = cv2.boundingRect(mask)
    assert width > 0
    assert min(left - x, top - y, x + w - left - width, y + h - top - height) > -3


@pytest.mark.parametrize(
    "way", [{"point": (0, 0)}, {"point": (15.9, 15.9)}, {"ring": (0, 15, 4)}, {"ring": (8, 8, 16)}]
)
def test_the_corners_of_the_smallest_frame_give_a_mask_or_a_message(way):
    frame = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    try:
        assert select(frame, **way)[1].any()
    except InputError as error:
        assert "no object stands out" in str(error)


@pytest.mark.parametrize(
    ("way", "message"),
    [
        ({}, "exactly one"),
        ({"point": (1, 1), "ring": (9, 9, 9)}, "exactly one"),
        ({"point": (320, 5)}, "outside"),
        ({"ring": (-1, 5, 30)}, "outside"),
        ({"ring": (50, 50, 1)}, "radius"),
        ({"ring": (50, 50)}, "x, y, radius"),
    ],
)
def test_a_bad_selection_is_named(way, message):
    with pytest.raises(InputError, match=message):
        select(room(), **way)
