"""Parameters as data: changing them, switching parts off with them, and searching them."""

import dataclasses
import itertools
import re
from pathlib import Path

import numpy as np
import pytest

from arbridge import ArbridgeError, Tracker
from arbridge.vision import fused
from arbridge.vision.fused.parameters import Parameters
from testkit.tracking import drills, tuner
from testkit.tracking.switches import SWITCHES

PACKAGE = Path(fused.__file__).parent


def test_a_change_makes_a_new_set():
    defaults = Parameters()
    changed = defaults.changed({"light.leak": 0.02, "window.reach": 9})
    assert {each.name: each.value for each in set(changed) - set(defaults)} == {"light.leak": 0.02, "window.reach": 9}
    assert defaults.changed({each.name: each.value for each in defaults}) == defaults
    with pytest.raises(dataclasses.FrozenInstanceError):
        defaults.light.leak = 1


@pytest.mark.parametrize(
    ("name", "value"),
    [("light.leek", 0.01), ("light.leak", -1), ("light.leak", np.nan), ("window.reach", 2.5), ("light.enabled", "no")],
)
def test_a_bad_change_is_refused_by_name(name, value):
    with pytest.raises(ArbridgeError, match=name):
        Parameters().changed({name: value})


def test_every_parameter_is_read():
    source = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py") if path.stem != "parameters")
    assert [each.name for each in Parameters() if not re.search(rf"\.{each.name.split('.')[1]}\b", source)] == []


def test_every_cue_has_a_switch_and_every_switch_has_an_effect():
    cues = {path.stem for path in (PACKAGE / "cues").glob("*.py")} - {"__init__", "cue"}
    assert {f"the {cue} cue" for cue in cues} <= set(SWITCHES)
    (first, truth), *shots = drills.leave("card", (320, 180), 0.2)

    def confidences(changes):
        tracker = Tracker(parameters=Parameters().changed(changes))
        tracker.add("card", first, box=truth["card"].box)
        return tuple(tracker.update(frame)["card"].confidence for frame, _ in shots[:60])

    assert len({confidences(changes) for changes in SWITCHES.values()}) == len(SWITCHES)


def trials(evaluate, seed, prefixes=("light.",)):
    return list(itertools.islice(tuner.search(evaluate, seed, prefixes), 60))


def test_the_tuner_climbs_and_a_seed_repeats_it():
    def evaluate(changes):
        return [-abs(Parameters().changed(changes).light.radius - 1.0)] * 3

    found = trials(evaluate, 1)
    assert [each for each in found if each.accepted][-1].changes["light.radius"] == pytest.approx(1.0, abs=0.05)
    assert found == trials(evaluate, 1) != trials(evaluate, 2)


def test_the_tuner_moves_only_tuned_parameters_and_one_lucky_clip_does_not_convince_it():
    found = trials(lambda changes: [0.5 + 0.4 * bool(changes), 0.5, 0.5, 0.5], 0, [""])
    assert [each.changes for each in found if each.accepted] == [{}]
    assert {name for each in found for name in each.changes} <= {p.name for p in Parameters() if p.origin == "tuned"}
