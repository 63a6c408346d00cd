"""Lengths as people type them: 0.067, 6.7cm, 6,7 cm, 2.6 in, or 6 x 4 x 2 cm."""

import re
from decimal import Decimal

from arbridge.errors import InputError
from arbridge.limits import MAX_SIZE, MIN_SIZE

METRES = {
    unit: Decimal(metres)
    for metres, units in {
        "0.001": "mm millimetre millimetres millimeter millimeters",
        "0.01": "cm centimetre centimetres centimeter centimeters",
        "1": "m metre metres meter meters",
        "0.0254": 'in inch inches " ” ″',
        "0.3048": "ft foot feet",
    }.items()
    for unit in units.split()
}
_LENGTH = re.compile(r"(?P<number>(?:\d{1,20}[.,]?\d{0,30}|[.,]\d{1,30})(?:e[+-]?\d{1,2})?)\s*(?P<unit>\D*)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_TIMES = re.compile(r"[x×*]")
LARGEST_WITHOUT_UNIT = 2
"""Metres. Nobody holds anything longer, so a larger bare number was meant in some other unit."""


def parse_length(what: str, text: str) -> float:
    """Metres, which is also what a number with no unit means. Errors begin with `what`."""
    return parse_lengths(what, text, 1)[0]


def parse_lengths(what: str, text: str, count: int) -> tuple[float, ...]:
    """`count` lengths with an x between them. The last one's unit also stands for any that have none."""
    parts = [_LENGTH.fullmatch(part.strip()) for part in _TIMES.split(text.lower())]
    lengths = [(part["number"], part["unit"]) for part in parts if part and part["unit"] in {"", *METRES}]
    if not len(lengths) == len(parts) == count:
        form = "a length such as 6.7cm" if count == 1 else f"{count} lengths such as {' x '.join(['6.7'] * count)} cm"
        raise InputError(f"{what} must be {form} (in mm, cm, m, in or ft; metres with no unit), not {text!r:.60}")
    return tuple(_in_metres(what, number, unit or lengths[-1][1]) for number, unit in lengths)


def describe_lengths(*metres: float) -> str:
    """For people: "6 × 4 × 2 cm"."""
    return " × ".join(f"{round(length * 100, 2):g}" for length in metres) + " cm"


def _in_metres(what: str, number: str, unit: str) -> float:
    if _THOUSANDS.fullmatch(number):
        raise InputError(f"{what} is ambiguous: write {number.replace(',', '.')} or {number.replace(',', '')}")
    metres = float(Decimal(number.replace(",", ".")) * METRES[unit or "m"])
    if not unit and metres > LARGEST_WITHOUT_UNIT:
        raise InputError(f"{what} would be {number} metres: give its unit, as in {number}cm or {number}m")
    if not MIN_SIZE <= metres <= MAX_SIZE:
        raise InputError(f"{what} must be from {MIN_SIZE:g} to {MAX_SIZE:g} metres, not {number}{unit}")
    return metres
