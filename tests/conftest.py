import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees, or changes, what the person running it has stored."""
    folder = tmp_path / "arbridge-home"
    monkeypatch.setenv("ARBRIDGE_HOME", str(folder))
    monkeypatch.delenv("ARBRIDGE_ENDPOINT", raising=False)
    return folder


@pytest.fixture(scope="session")
def data():
    """The folder of public clips that docs/benchmarks.md describes."""
    if "ARBRIDGE_DATA" not in os.environ:
        pytest.skip("set ARBRIDGE_DATA to the folder of public clips")
    return Path(os.environ["ARBRIDGE_DATA"])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Where everything is meant to be installed, a skipped engine or footage test is a failure."""
    report = yield
    needs_more = item.get_closest_marker("engine") or item.get_closest_marker("footage")
    if report.skipped and needs_more and os.environ.get("ARBRIDGE_REQUIRE_ALL"):
        report.outcome = "failed"
        report.longrepr = f"skipped although ARBRIDGE_REQUIRE_ALL is set: {report.longrepr[2]}"
    return report
