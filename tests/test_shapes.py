import numpy as np
import pytest

from arbridge.errors import InputError
from arbridge.shapes import read_shape
from testkit.mesh_checks import is_watertight, volume


@pytest.mark.parametrize(
    ("text", "extents", "filled", "description"),
    [
        ("ball:0.067", (0.067,) * 3, np.pi / 6, "ball, 6.7 cm"),
        (" Box : 6 x 4 × 2 cm", (0.06, 0.04, 0.02), 1, "box, 6 × 4 × 2 cm"),
        ("cylinder:66mmx12cm", (0.066, 0.12, 0.066), np.pi / 4, "cylinder, 6.6 × 12 cm"),
        ("stick:0,5", (0.02, 0.5, 0.02), np.pi / 4, "stick, 50 cm"),
    ],
)
def test_primitives_are_closed_centred_and_of_their_size(text, extents, filled, description):
    shape = read_shape(text)
    assert (shape.size, shape.description) == (max(extents), description)
    assert shape.vertices.max(axis=0) == pytest.approx(np.divide(extents, 2))
    assert shape.vertices.min(axis=0) == pytest.approx(np.divide(extents, -2))
    assert is_watertight(shape.faces) and len(shape.faces) <= 1500
    assert volume(shape.vertices, shape.faces) == pytest.approx(filled * np.prod(extents), rel=0.02)
    assert shape == read_shape(text) != read_shape("ball:1cm")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("cone:5cm", "ball:D"), ("ball", "ball:D"), ("box:6x4cm", "3 lengths"), ("ball:67", "unit"), ("ball:0", "from")],
)
def test_what_is_no_shape_is_refused_by_name(text, cause):
    with pytest.raises(InputError, match=cause):
        read_shape(text)
