import cv2
import pytest

from arbridge.ipc.commands import Configure, Teach
from arbridge.lens import lens_from_fov
from arbridge.limits import MAX_MASK_SIDE
from arbridge.pipeline.step import Pipeline
from testkit import clips


@pytest.fixture
def pipeline():
    pipeline = Pipeline("fused", lens_from_fov(*clips.SIZE))
    pipeline.adopt("ball", pipeline.study(clips.frame(0), Teach(box=clips.ball_box())))
    return pipeline


def test_teaching_a_name_again_keeps_its_settings_and_counters_and_releases_its_buttons(pipeline):
    pipeline.change(Configure("ball", settings={"dwell_time": 0.2}))
    held = [pipeline.step(clips.frame(index, clips.picture())) for index in range(20)][-1].snapshot.objects["ball"]
    assert held.buttons["dwell"] > 0
    pipeline.adopt("ball", pipeline.study(clips.frame(20), Teach(box=clips.ball_box(20))))
    again = pipeline.step(clips.frame(20)).snapshot.objects["ball"]
    assert again.buttons["dwell"] == held.buttons["dwell"] + held.buttons["dwell"] % 2
    assert again.finds > held.finds
    assert pipeline.objects["ball"].controller.settings.dwell_time == 0.2


def test_settings_for_all_reach_objects_taught_later(pipeline):
    pipeline.change(Configure(settings={"smoothing": 2}))
    pipeline.adopt("ell", pipeline.study(clips.frame(0), Teach(box=clips.ELL_BOX)))
    assert [prop.controller.settings.smoothing for prop in pipeline.objects.values()] == [2, 2]


def test_the_lens_follows_the_frame_and_a_large_mask_is_sent_small(pipeline):
    large = clips.frame(1, cv2.resize(clips.picture(), None, fx=8, fy=8))
    pipeline.adopt("ball", pipeline.study(large, Teach(box=tuple(8 * part for part in clips.ball_box()))))
    snapshot = pipeline.step(large).snapshot
    assert (snapshot.lens.width, snapshot.lens.fx) == (8 * clips.WIDTH, pytest.approx(8 * pipeline.lens.fx))
    assert snapshot.objects["ball"].mask.pixels.shape == (MAX_MASK_SIDE, MAX_MASK_SIDE)
    assert min(snapshot.objects["ball"].mask.rect[2:]) > MAX_MASK_SIDE
