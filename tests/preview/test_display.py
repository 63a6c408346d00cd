import cv2
import pytest

from arbridge.preview.display import Mouse, pressed_key

DOWN, MOVE, UP, HELD = cv2.EVENT_LBUTTONDOWN, cv2.EVENT_MOUSEMOVE, cv2.EVENT_LBUTTONUP, cv2.EVENT_FLAG_LBUTTON


@pytest.mark.parametrize("release", [[], [(UP, 9, 8, HELD)]], ids=["lost", "reported"])
def test_a_drag_ends_once_and_where_it_was_last_seen(release):
    events = []
    mouse = Mouse(lambda *event: events.append(event))
    for event in [(DOWN, 1, 2, HELD), (MOVE, 9, 8, HELD), *release, (MOVE, 5, 5, 0), (MOVE, 4, 4, 0)]:
        mouse(*event)
    assert events == [(DOWN, 1, 2), (MOVE, 9, 8), (UP, 9, 8), (MOVE, 5, 5), (MOVE, 4, 4)]


@pytest.mark.parametrize(("code", "key"), [(-1, None), (113, "q"), (0x100071, "q"), (0xFF51, None), (0x250000, None)])
def test_an_arrow_is_no_letter(monkeypatch, code, key):
    monkeypatch.setattr(cv2, "pollKey", lambda: code)
    assert pressed_key() == key
