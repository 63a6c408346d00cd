"""What players do, on rendered truth."""

import itertools
import math

import cv2
import numpy as np
import pytest

from arbridge import Tracker
from arbridge.sources.demo import Demo
from arbridge.sources.scene import Ball, BodyPose, Renderer, Thing, lens_of, postcard, room
from arbridge.vision.boxes import overlap
from testkit.overlap import iou
from testkit.tracking import drills

SIZE = 960, 540


@pytest.mark.parametrize(
    ("drill", "name", "held", "mask"),
    [
        (drills.swing, "ball", 0.97, 0.8),
        (drills.swing, "card", 0.97, 0.7),
        (drills.depth, "ball", 0.99, 0.9),
        (drills.depth, "card", 0.99, 0.9),
        (drills.fingers, "card", 0.99, 0.85),
        (drills.lamps, "ball", 0.99, 0.9),
        (drills.lamps, "card", 0.99, 0.85),
        (drills.flip, "card", 0.6, 0.6),
        (drills.twins, "", 0.9, 0.8),
    ],
)
def test_it_holds_the_object(drill, name, held, mask):
    for run in drills.play(drill(name, SIZE)).values():
        assert run.held >= held
        assert run.mask_overlap >= mask


def test_the_demo_through_its_lamps():
    runs = drills.play(drills.demo("", SIZE)).values()
    assert min(run.held for run in runs) > 0.9
    assert np.mean([run.mask_overlap for run in runs]) > 0.9


def test_the_mask_leaves_fingers_out():
    run = drills.play(drills.fingers("ball", SIZE))["ball"]
    assert {seen.state for seen in run.seen} == {"tracked"}
    assert run.mask_overlap > 0.8


def test_the_angle_counts_whole_turns():
    run = drills.play(drills.spin("card", SIZE))["card"]
    assert run.held == 1
    assert run.seen[-1].angle == pytest.approx(4 * math.pi, abs=0.15)


@pytest.mark.parametrize(("name", "absence"), [("ball", 1.5), ("card", 1.5), ("card", 60)])
def test_it_is_lost_while_away_and_found_within_three_frames_under_another_lamp(name, absence):
    run = drills.play(drills.leave(name, (640, 360), absence))[name]
    back = max(at for at, true in enumerate(run.truth) if true.visible == 0) + 1
    assert run.phantoms == 0
    assert run.seen[back - 1].state == "lost"
    assert not run.seen[back - 1].full_mask().any()
    for seen, true in zip(run.seen[back + 2 :], run.truth[back + 2 :], strict=True):
        assert seen.state == "tracked"
        assert overlap(seen.box, true.box) > 0.5


def test_look_alikes_that_changed_places_swap_all_that_they_know_of_their_places():
    renderer, balls = Renderer(lens_of(SIZE), room(SIZE)), {"a": Ball(), "b": Ball(colour=(250, 128, 36))}

    def shot(*places):
        things = {name: Thing(balls[name], BodyPose((x, 0.0, -0.6))) for name, x in zip(balls, places, strict=True)}
        return renderer.render(things), renderer.truth(things)

    tracker = drills.taught(*shot(-0.15, 0.15))
    tracks = {name: tracker.lesson(name).track for name in balls}
    backgrounds = {name: track.estimate.background for name, track in tracks.items()}
    frame, truth = shot(0.15, -0.15)
    for _ in range(3):
        for name, seen in tracker.update(frame).items():
            estimate = tracks[name].estimate
            assert (seen.state, seen.confidence > 0.8) == ("tracked", True)
            assert iou(seen.full_mask(), truth[name].full_mask()) > 0.8
            assert estimate.mask.patch.region.distance(estimate.region) < 0.1
            assert estimate.background is not backgrounds[name]


def test_eight_objects_never_take_each_others_pixels():
    runs = drills.play(drills.crowd(8, SIZE, seconds=2)).values()
    assert min(run.held for run in runs) > 0.95
    for together in zip(*(run.seen for run in runs), strict=True):
        assert sum(seen.full_mask() // 255 for seen in together).max() == 1


@pytest.mark.parametrize("seconds", [2.0, 5.5, 11.5, 18.0])
def test_objects_are_found_from_their_views_alone_under_other_lamps(seconds):
    scene, tracker = Demo(SIZE), Tracker()
    for name, true in scene.truth(0).items():
        views = Tracker().study(scene.picture(0), box=true.box).views
        assert tracker.adopt(name, tracker.recall(views)).state == "lost"
    for moment in seconds + np.arange(3) / 30:
        seen = tracker.update(scene.picture(moment))
    for name, true in scene.truth(moment).items():
        assert seen[name].state == "tracked"
        assert overlap(seen[name].box, true.box) > 0.5


def test_a_stored_object_is_found_in_a_room_of_another_colour_and_not_before():
    things = {"ball": Thing(Ball(), BodyPose((0.1, 0.0, -0.6)))}
    home = Renderer(lens_of(SIZE), room(SIZE))
    away = Renderer(lens_of(SIZE), np.uint8(postcard() * (1.0, 0.7, 0.3)))
    tracker, box = Tracker(), home.truth(things)["ball"].box
    tracker.adopt("ball", tracker.recall(tracker.study(home.render(things), box=box).views))
    assert {tracker.update(away.render({}))["ball"].state for _ in range(40)} == {"lost"}
    assert overlap([tracker.update(away.render(things))["ball"] for _ in range(6)][-1].box, box) > 0.7


def test_a_change_of_resolution_loses_nothing():
    shots = drills.depth("card", SIZE)
    tracker = drills.taught(*next(shots))
    for (frame, truth), zoom in zip(shots, [1] * 5 + [0.5] * 5 + [2] * 5, strict=False):
        seen = tracker.update(cv2.resize(frame, None, fx=zoom, fy=zoom))["card"]
        assert overlap(seen.box, np.multiply(truth["card"].box, zoom)) > 0.8
        assert seen.full_mask().shape == (540 * zoom, 960 * zoom)


def test_a_frozen_model_learns_nothing_and_still_follows():
    shots = drills.lamps("ball", SIZE)
    tracker = drills.taught(*next(shots))
    model, tracker.learning = tracker.lesson("ball").track.model, False
    taught = model.anchor
    for frame, truth in itertools.islice(shots, 60):
        assert overlap(tracker.update(frame)["ball"].box, truth["ball"].box) > 0.7
    now = model.snapshot(taught.region)
    assert np.array_equal(now.detector.weights, taught.detector.weights)
    assert np.array_equal(now.detector.table, taught.detector.table)
    assert np.array_equal(now.shape, taught.shape)
