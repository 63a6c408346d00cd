import pytest

from arbridge.errors import InputError
from arbridge.lengths import parse_length, parse_lengths


@pytest.mark.parametrize(
    "text", ["0.067", ".067", "0,067", "6.7e-2", "6.7cm", " 6,7\u00a0CM ", "67 mm", "0.067 metres"]
)
def test_every_spelling_gives_the_very_same_number(text):
    assert parse_length("it", text) == 0.067


@pytest.mark.parametrize(("text", "metres"), [("2in", 0.0508), ('2"', 0.0508), ("1 ft", 0.3048), ("4.5m", 4.5)])
def test_other_units(text, metres):
    assert parse_length("it", text) == metres


@pytest.mark.parametrize("text", ["6cm x 4cm x 2cm", "6x4x2cm", "6 × 4 × 2 cm", "0.06X0.04X0.02", "60mm*4*2cm"])
def test_sides(text):
    assert parse_lengths("it", text, 3) == (0.06, 0.04, 0.02)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("6.7", "6.7cm or 6.7m"),
        ("1,200mm", "1.200 or 1200"),
        ("0cm", "from 0.001 to 100 metres"),
        ("101m", "from 0.001 to 100 metres"),
        *((text, "such as 6.7cm") for text in ("", "cm", "-1", "nan", "6.7px", "6 7", "6x4", "1.2.3", "9" * 5000)),
    ],
)
def test_what_cannot_be_meant_is_refused_by_name(text, cause):
    with pytest.raises(InputError, match=f"^the ball .*{cause}"):
        parse_length("the ball", text)
