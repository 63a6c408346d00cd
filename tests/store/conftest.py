import pytest

from arbridge.store.archive import StoredObject
from arbridge.vision.view import View
from testkit import clips


@pytest.fixture(scope="session")
def ell():
    return StoredObject("ell", 0.07, (View.cut(clips.picture(), clips.ELL_BOX, clips.ell_mask()),), 1_700_000_000.0)
