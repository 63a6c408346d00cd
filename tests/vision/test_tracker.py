"""What `Tracker` takes and refuses, whatever the method."""

import sys
import threading
import time

import cv2
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arbridge import ArbridgeError, Tracker
from arbridge.limits import MAX_OBJECTS
from arbridge.vision.boxes import overlap

ROOM = cv2.blur(np.random.default_rng(0).integers(40, 120, (151, 203, 3), np.uint8), (5, 5))
BOX = 60, 50, 40, 40


def shot(x=80):
    return cv2.circle(ROOM.copy(), (x, 70), 20, (60, 200, 250), cv2.FILLED)


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame,
        lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY),
        lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)[..., None],
        lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2BGRA),
        lambda frame: np.repeat(frame, 2, axis=1)[:, ::2],
        lambda frame: np.asfortranarray(frame),
        lambda frame: np.frombuffer(frame.tobytes(), np.uint8).reshape(frame.shape),
        lambda frame: np.vstack([frame, ROOM, ROOM]),
    ],
    ids=["bgr", "grey", "one channel", "bgra", "strided", "fortran", "read-only", "portrait"],
)
def test_frames_as_users_bring_them(form):
    tracker = Tracker()
    tracker.add("ball", form(shot()), box=BOX)
    for x in range(84, 120, 4):
        seen = tracker.update(form(shot(x)))["ball"]
    assert seen.state == "tracked"
    assert overlap(seen.box, (x - 20, 50, 41, 41)) > 0.85
    assert np.count_nonzero(seen.full_mask()) == pytest.approx(np.pi * 20.5**2, rel=0.1)
    assert cv2.contourArea(seen.outline) == pytest.approx(np.pi * 20.5**2, rel=0.1)
    assert seen.mask.shape == seen.mask_rect[:1:-1]


def test_a_still_object_is_still():
    tracker, noise = Tracker(), np.random.default_rng(1)
    tracker.add("ball", shot(), box=BOX)
    boxes = [tracker.update(shot() + noise.integers(0, 4, ROOM.shape, np.uint8))["ball"].box for _ in range(300)]
    assert abs(np.array(boxes) - BOX).max() < 1.5
    assert np.std(boxes[100:], axis=0).max() < 0.25


def test_a_covered_lens_is_a_loss_and_no_more():
    tracker = Tracker()
    tracker.add("ball", shot(), box=BOX)
    for level in (0, 255):
        states = [tracker.update(np.full_like(ROOM, level))["ball"].state for _ in range(30)]
        assert (states[0], states[-1]) == ("coasting", "lost")
        assert "tracked" not in states
        seen = [tracker.update(shot(150))["ball"] for _ in range(3)][-1]
        assert seen.state == "tracked"
        assert overlap(seen.box, (130, 50, 41, 41)) > 0.8


def test_the_caller_may_reuse_its_frame():
    frame, boxes = shot(), []
    for buffer in (frame, None):
        tracker = Tracker()
        tracker.add("ball", shot() if buffer is None else buffer, box=BOX)
        for x in range(84, 120, 4):
            frame[:] = shot(x)
            seen = tracker.update(shot(x) if buffer is None else buffer)["ball"]
        boxes.append(seen.box)
    assert boxes[0] == boxes[1]


@pytest.mark.parametrize(
    ("frame", "way", "cause"),
    [
        (None, {"box": BOX}, "NumPy array, not NoneType"),
        (ROOM / 255, {"box": BOX}, "uint8 .* not float64"),
        (ROOM[..., :2], {"box": BOX}, "shape"),
        (ROOM[:0], {"box": BOX}, "sides must be"),
        (ROOM, {"box": (300, 10, 40, 40)}, "outside the 203×151 frame"),
        (ROOM, {"box": (10, 10, -5, 40)}, "too small"),
        (ROOM, {"box": (10, 10, np.nan, 40)}, "finite"),
        (ROOM, {"box": "1,2,3,4"}, "finite"),
        (ROOM, {"point": (-1, 5)}, "outside"),
        (ROOM, {"mask": np.zeros((151, 203))}, "must mark an object"),
        (ROOM, {"mask": np.ones((10, 10))}, "frame's shape"),
        (ROOM, {}, "exactly one"),
        (ROOM, {"box": BOX, "point": (80, 70)}, "exactly one"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(frame, way, cause):
    tracker = Tracker()
    tracker.add("ball", shot(), box=BOX)
    with pytest.raises(ArbridgeError, match=cause):
        tracker.add("ball", frame, **way)
    assert tracker.update(shot())["ball"].state == "tracked"


def test_names_methods_and_the_limit():
    with pytest.raises(ValueError, match="fused, colour, mcd, not 'color'"):
        Tracker(method="color")
    tracker = Tracker()
    assert tracker.update(shot()) == {}
    lesson = tracker.study(shot(), box=BOX)
    for number in range(MAX_OBJECTS):
        tracker.adopt(str(number), lesson)
    with pytest.raises(ArbridgeError, match=f"at most {MAX_OBJECTS}"):
        tracker.adopt("one more", lesson)
    with pytest.raises(ArbridgeError, match="a name must be text"):
        tracker.adopt("", lesson)
    tracker.remove("0")
    with pytest.raises(ArbridgeError, match="no object named '0'"):
        tracker.remove("0")


@given(
    size=st.tuples(st.integers(16, 400), st.integers(16, 400)),
    corner=st.tuples(st.floats(0, 0.7), st.floats(0, 0.7)),
    extent=st.tuples(st.floats(4, 500), st.floats(4, 500)),
    seed=st.integers(0, 99),
    recalled=st.booleans(),
)
def test_any_box_in_any_pictures_gives_sound_observations(size, corner, extent, seed, recalled):
    rng, tracker = np.random.default_rng(seed), Tracker()

    def frame():
        return cv2.resize(rng.integers(0, 256, (*rng.integers(1, 30, 2), 3), np.uint8), size)

    first = frame()
    lesson = tracker.study(first, box=(corner[0] * size[0], corner[1] * size[1], *extent))
    tracker.adopt("it", tracker.recall(lesson.views) if recalled else lesson)
    for picture in [first] * 4 + [frame() for _ in range(14)]:
        seen = tracker.update(picture)["it"]
        assert np.isfinite([*seen.box, seen.angle, seen.span]).all()
        assert min(seen.box[2:]) > 0
        assert 0 <= seen.confidence <= 1
        assert seen.full_mask().shape == size[::-1]


@pytest.mark.skipif(sys.platform == "darwin", reason="psutil does not give macOS threads their native ids")
def test_teaching_and_tracking_leave_no_thread_spinning():
    frame = cv2.resize(shot(), None, fx=3, fy=3)
    tracker, process = Tracker(), psutil.Process()
    threads = cv2.getNumThreads()

    def others():
        time.sleep(0.4)
        return sum(t.user_time + t.system_time for t in process.threads() if t.id != threading.get_native_id())

    cv2.setNumThreads(1)
    try:
        before = others()
        tracker.add("ball", frame, box=np.multiply(BOX, 3))
        assert [tracker.update(frame)["ball"].state for _ in range(20)] == ["tracked"] * 20
        assert others() - before < 0.05
    finally:
        cv2.setNumThreads(threads)
