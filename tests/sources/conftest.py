import pytest

from arbridge.sources import live
from testkit.cameras import Rig


@pytest.fixture
def impatient(monkeypatch):
    """Losses are noticed, and connections retried, in a fraction of the usual time."""
    for name, seconds in {"SILENCE": 0.2, "PATIENCE": 0.5, "RETRY": 0.02}.items():
        monkeypatch.setattr(live, name, seconds)


@pytest.fixture
def plug_in(monkeypatch):
    rigs = []

    def make(platform, *cameras):
        rigs.append(Rig(monkeypatch, platform, *cameras))
        return rigs[-1]

    yield make
    for rig in rigs:
        rig.unblock.set()
