"""A quick gate on accuracy. The floors are a little under what `python -m benchmarks.tracking` gives on these clips."""

import json

import numpy as np
import pytest

from arbridge import Tracker
from arbridge.sources import open_source
from testkit.tracking import clips, scores
from testkit.tracking.conditions import CONDITIONS
from testkit.tracking.split import HELD_BACK

pytestmark = pytest.mark.footage

CLIPS = ("ball", "bicycle", "book", "coke", "crossing", "dog", "hand", "jogging1", "skiing", "tiger")


def test_boxes_under_every_condition(data):
    assert not set(CLIPS) & set(HELD_BACK)
    rows = [scores.box_scores(clip, ["arbridge"], most=150)["arbridge"] for clip in clips.folders(data, "boxes", CLIPS)]
    mean = {column: np.mean([row[column] for row in rows]) for column in rows[0]}
    assert np.mean([mean[condition] for condition in CONDITIONS]) > 0.6
    assert mean["away"] > 0.52
    assert mean["gone-seen"] > 0.76
    assert mean["phantom"] < 0.036
    assert mean["false-loss"] < 0.024


def test_masks_from_a_first_box(data):
    assert np.mean([scores.mask_score(clip, "arbridge") for clip in clips.folders(data, "masks")]) > 0.55


def test_a_ball_behind_a_sheet_is_not_reported_until_it_comes_out(data):
    notes = json.loads((data / "footage" / "footage.json").read_text("utf-8"))
    note = next(note for note in notes if note["file"] == "yellow-ball-occlusion.avi")
    frames = [frame.pixels for frame in open_source(str(data / "footage" / note["file"])).frames()]
    tracker = Tracker()
    tracker.add("ball", frames[note["box_frame"]], box=note["box"])
    seen = {at: tracker.update(frames[at])["ball"] for at in range(note["box_frame"] + 1, len(frames))}
    assert all(seen[at].state != "tracked" for at in range(25, 30))
    assert all(seen[at].state == "tracked" and seen[at].centre[0] < 380 for at in range(34, len(frames)))
