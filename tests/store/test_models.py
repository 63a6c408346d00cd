import zlib
from dataclasses import replace

import msgpack
import numpy as np
import pytest

from arbridge.errors import InputError
from arbridge.limits import MAX_MODEL_BYTES
from arbridge.shapes import read_shape
from arbridge.state import Kind
from arbridge.store import archive
from arbridge.store.models import StoredModel
from tests.store.test_archive import members, with_value, zipped

ARRAYS = {
    "picture": np.random.default_rng(0).integers(0, 256, (16, 24, 4), np.uint8),
    "number": np.array(3),
    "none": np.zeros((0, 5), np.float32),
    "flags": np.eye(3, dtype=bool).T[::2],
    "points": np.random.default_rng(0).normal(size=(7, 3)),
}


@pytest.fixture
def whole(ell):
    return replace(ell.with_shape(read_shape("box:6x4x2cm")), model=StoredModel.pack(Kind.RIGID, 0b1011, ARRAYS))


def test_a_shape_and_a_model_come_back_exactly(whole):
    (back,) = archive.decode(archive.encode([whole]), "file")
    assert (back.shape, back.size, back.model) == (whole.shape, 0.06, whole.model)
    assert back.model.arrays().keys() == ARRAYS.keys()
    for name, array in back.model.arrays().items():
        np.testing.assert_array_equal(array, ARRAYS[name], strict=True)


def test_a_size_scales_the_shape_and_is_only_a_guess_once_that_has_gone(whole):
    assert whole.with_size(0.12).shape.description == "box, 12 × 8 × 4 cm"
    assert (whole.with_shape(None).size, whole.with_shape(None).given_size) == (0.06, None)


@pytest.mark.parametrize(
    "plain",
    [
        b"\xc1",
        msgpack.packb([1]),
        msgpack.packb({"a": ["|O", [1], bytes(8)]}),
        msgpack.packb({"a": ["<f8", [10**12], bytes(8)]}),
        msgpack.packb({"a": ["<f8", "shape", 3]}),
        msgpack.packb({"a": ["|u1", [MAX_MODEL_BYTES], bytes(MAX_MODEL_BYTES)]}),
    ],
    ids=["byte", "list", "objects", "short", "untyped", "oversized"],
)
def test_a_damaged_or_oversized_model_is_refused(plain):
    with pytest.raises(InputError, match="damaged"):
        StoredModel(Kind.RIGID, 1, zlib.compress(plain, 1)).arrays()


@pytest.mark.parametrize(
    ("old", "new"), [('"box"', '"cone"'), ("[0, 1, 3]", "[0, 1, 8]"), ("-0.03", "NaN"), ("0.06", "5"), ("{", "[")]
)
def test_a_damaged_shape_is_refused(whole, old, new):
    files = members(whole)
    files["0/shape.json"] = files["0/shape.json"].replace(old.encode(), new.encode(), 1)
    with pytest.raises(InputError, match="damaged"):
        archive.decode(zipped(files), "file")


@pytest.mark.parametrize("value", [7, {"kind": "cloud", "sides": 1}, {"kind": "rigid", "sides": 1 << 12}])
def test_a_models_entry_is_checked(whole, value):
    with pytest.raises(InputError, match="damaged"):
        archive.decode(with_value(whole, ["objects", 0, "model"], value), "file")
