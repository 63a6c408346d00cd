from dataclasses import replace

import cv2
import numpy as np

from arbridge.vision.teaching.advice import advise
from arbridge.vision.view import View
from tests.vision.drawing import lit, room, with_ball


def view(radius=30, colour=(40, 90, 220), gain=1):
    frame, mask = with_ball(room(), (160, 120), radius, colour)
    return View.cut(lit(frame, gain), cv2.boundingRect(mask), mask)


def test_a_good_choice_gets_no_advice():
    assert advise(view(), {"blue": [view(colour=(220, 90, 40))]}) == []


def test_too_small():
    assert "small" in advise(view(radius=4), {})[0]


def test_the_colour_of_the_room():
    assert "room" in advise(view(colour=(150, 145, 140)), {})[0]


def test_black_is_not_the_colour_of_a_grey_room():
    assert advise(view(colour=(25, 25, 25)), {}) == []


def test_too_like_another_object_names_it():
    (advice,) = advise(view(), {"blue": [view(colour=(220, 90, 40))], "orange": [view(20, (44, 93, 215), 0.95)]})
    assert "'orange'" in advice


def test_an_object_that_fills_the_frame_has_no_room():
    assert advise(View.cut(room(), (0, 0, 320, 240), np.full((240, 320), 255, np.uint8)), {}) == []


def test_advice_follows_the_quality_of_the_mask():
    assert "unclear" in advise(replace(view(), quality=0.5), {})[0]
    assert advise(replace(view(colour=(150, 145, 140)), quality=0.9), {}) == []
