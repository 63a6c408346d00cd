from statistics import median

import pytest

from testkit.ipc import network


def test_a_paired_client_comes_back_from_partitions_with_every_press_and_the_right_age():
    if not network.is_possible():
        pytest.skip("needs Linux with iproute2, TUN devices, and user, network and time namespaces")
    report = network.measure([3.3, 0.7, 1.7])  # After the first and last, TCP alone would take seconds to resume.
    assert median(report["recoveries"]) < 1
    assert report["presses_seen"] == report["presses_made"] > 60
    assert median(report["age_errors"]) < 0.005
    assert report["pictures"] == 0
