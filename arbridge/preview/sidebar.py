"""A card for each object, showing it as a game sees it: state, place, stick, axes and buttons."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from arbridge.preview import paint
from arbridge.preview.paint import Colour
from arbridge.state import ObjectState, Rect

_MARGIN = 10
_CARD_HEIGHT = 160
_ROW_HEIGHT = 32
_GLOW_SECONDS = 0.3
_ARROWS = {"flick_left": (-1, 0), "flick_up": (0, -1), "flick_down": (0, 1), "flick_right": (1, 0)}


class Sidebar:
    """Draws the cards, and knows which lies under the pointer."""

    def __init__(self) -> None:
        self._presses: dict[tuple[str, str], tuple[int, float]] = {}
        self._places: dict[str, Rect] = {}

    def name_at(self, x: int, y: int) -> str | None:
        for name, (left, top, w, h) in self._places.items():
            if left <= x < left + w and top <= y < top + h:
                return name
        return None

    def draw(
        self,
        picture: np.ndarray,
        objects: Mapping[str, ObjectState],
        colours: Mapping[str, Colour],
        chosen: str | None,
        now: float,
    ) -> None:
        height, width = picture.shape[:2]
        paint.fill(picture, (0, 0, width, height), paint.PANEL)
        self._note_presses(objects, now)
        self._places = _lay_out(list(objects), chosen, width, height)
        if not objects:
            paint.text(picture, "No objects yet", (width / 2, height / 2), 15, paint.FAINT, align=0.5)
        for name, (x, y, w, h) in self._places.items():
            if name == chosen and len(objects) > 1:
                paint.plate(picture, (x - 1, y - 1, w + 2, h + 2), colours[name], 9)
            paint.plate(picture, (x, y, w, h), paint.CARD, 8)
            card = picture[y : y + h, x : x + w]
            _heading(card, name, objects[name], colours[name])
            if h == _CARD_HEIGHT:
                _axes(card, objects[name], colours[name])
                _buttons(card, {button for button in objects[name].buttons if self._lit(name, button, now)})

    def _note_presses(self, objects: Mapping[str, ObjectState], now: float) -> None:
        """A press may begin and end between two drawings, so a button glows for a while after its count changes."""
        presses = {}
        for name, state in objects.items():
            for button, edges in state.buttons.items():
                before, changed = self._presses.get((name, button), (edges, -np.inf))
                presses[name, button] = edges, now if edges != before else changed
        self._presses = presses

    def _lit(self, name: str, button: str, now: float) -> bool:
        edges, changed = self._presses[name, button]
        return edges % 2 == 1 or now - changed < _GLOW_SECONDS


def _lay_out(names: list[str], chosen: str | None, width: int, height: int) -> dict[str, Rect]:
    """Whole cards if they all fit; otherwise one for the chosen object, and a row for each of its neighbours."""
    whole = set(names) if len(names) * (_CARD_HEIGHT + _MARGIN) + _MARGIN <= height else {chosen}
    most = 1 + (height - _CARD_HEIGHT - 2 * _MARGIN) // (_ROW_HEIGHT + _MARGIN)
    first = max(names.index(chosen) + 1 - most, 0) if chosen in names else 0
    places, y = {}, _MARGIN
    for name in names[first : first + most]:
        places[name] = _MARGIN, y, width - 2 * _MARGIN, _CARD_HEIGHT if name in whole else _ROW_HEIGHT
        y += places[name][3] + _MARGIN
    return places


def _heading(card: np.ndarray, name: str, state: ObjectState, colour: Colour) -> None:
    width = card.shape[1]
    paint.disc(card, (17, 16.5), 4.5, colour)
    paint.text(card, paint.shortened(name, 16, width - 110), (29, 16), 16)
    paint.text(card, str(state.state), (width - 12, 16), 13, paint.STATE_COLOURS[state.state], align=1)


def _axes(card: np.ndarray, state: ObjectState, colour: Colour) -> None:
    width = card.shape[1]
    for column, (axis, metres) in enumerate(zip("xyz", state.position, strict=True)):
        paint.text(card, axis, (13 + column * 76, 40), 13, paint.FAINT)
        paint.text(card, f"{metres:+.2f}" + " m" * (axis == "z"), (26 + column * 76, 40), 13)
    centre, reach = np.array((45.0, 89.0)), 30
    paint.disc(card, (centre[0], centre[1]), reach + 2, paint.PANEL)
    for arm in ((reach, 0), (0, reach)):
        paint.line(card, np.array((centre - arm, centre + arm)), paint.TRACK, 1)
    knob = centre + np.multiply(state.stick, (reach - 5, 5 - reach))
    paint.disc(card, (knob[0], knob[1]), 7, colour)
    left, right = 142, width - 14
    for y, label, value in ((68, "depth", state.depth), (89, "twist", state.twist), (110, "match", None)):
        paint.text(card, label, (92, y), 13, paint.FAINT)
        paint.plate(card, (left, y - 3, right - left, 7), paint.PANEL, 3)
        start = left if value is None else (left + right) / 2
        end = start + (right - start) * (state.confidence if value is None else value)
        paint.fill(card, (round(min(start, end)) - 1, y - 3, round(abs(end - start)) + 2, 7), colour)


def _buttons(card: np.ndarray, lit: set[str]) -> None:
    x, y, h = 10, 129, 22
    for button in ("push", "shake", "dwell", *_ARROWS):
        w = 19 if button in _ARROWS else 42
        ink = paint.BACKDROP if button in lit else paint.FAINT
        paint.plate(card, (x, y, w, h), paint.GOOD if button in lit else paint.PANEL, 5)
        middle = np.array((x + w / 2, y + h / 2))
        if button in _ARROWS:
            ahead = np.array(_ARROWS[button]) * 2.0
            aside = ahead[::-1] * 2
            paint.line(card, middle + np.array((aside - ahead, ahead, -aside - ahead)), ink, 1)
        else:
            paint.text(card, button, (middle[0], middle[1]), 12, ink, align=0.5)
        x += w + 3
