"""Search for better parameters on the tuning clips, then score the result once on the held-back ones."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from arbridge.vision.fused.parameters import Parameters
from benchmarks import report
from benchmarks.tracking.accuracy import in_parallel
from testkit.tracking import clips, scores, tuner
from testkit.tracking.conditions import CONDITIONS
from testkit.tracking.split import HELD_BACK

_HONESTY = 0.2
"""The weight of noticing an absence, against success."""


def _objective(clip: Path, changes: dict[str, float], frames: int) -> float:
    """`play`, less the wrong states."""
    row = scores.box_scores(clip, ["trial"], most=frames, variants={"trial": changes})["trial"]
    unnoticed = np.nan_to_num(1 - row["gone-seen"])
    return float(
        np.mean([row[each] for each in CONDITIONS]) - _HONESTY * unnoticed - row["phantom"] - row["false-loss"]
    )


def run(
    data: Path, names: Sequence[str] | None, *, minutes: float, seed: int, frames: int, prefixes: Sequence[str]
) -> None:
    """Every clip under `data` that is not held back is tuned on, or just those in `names`."""
    if refused := set(names or ()) & set(HELD_BACK):
        raise SystemExit(f"{' and '.join(sorted(refused))}: held back, and never tuned on")
    tuning = [clip for clip in clips.folders(data, "boxes", names) if clip.name not in HELD_BACK]
    held_back = [clip for clip in clips.folders(data, "boxes") if clip.name in HELD_BACK]
    if not tuning:
        raise SystemExit(f"{data / 'boxes'} has only held-back clips")
    deadline, kept = time.monotonic() + 60 * minutes, []
    with in_parallel() as pool:

        def evaluate(among: Sequence[Path], changes: dict[str, float]) -> list[float]:
            return list(pool.map(partial(_objective, changes=changes, frames=frames), among))

        for number, trial in enumerate(tuner.search(partial(evaluate, tuning), seed, prefixes)):
            print(f"trial {number}: {trial.score:.4f}", trial.changes if trial.accepted else "", file=sys.stderr)
            if trial.accepted:
                kept.append(trial)
            if time.monotonic() > deadline:
                break
        if len(kept) == 1:
            print(f"None of {number} trials with seed {seed} beat the defaults.")
            return
        first, best = kept[0], kept[-1]
        rows = [["tuned on", len(tuning), f"{first.score:.4f}", f"{best.score:.4f}"]]
        if held_back:
            means = (f"{np.mean(evaluate(held_back, each.changes)):.4f}" for each in (first, best))
            rows.insert(0, ["held back", len(held_back), *means])
    changed = [[each.name, each.value, best.changes[each.name]] for each in Parameters() if each.name in best.changes]
    print(f"After {number} trials with seed {seed}:", end="\n\n")
    print(report.table(["objective", "clips", "defaults", "result"], rows), end="\n\n")
    print(report.table(["parameter", "default", "result"], changed), end="\n\n")
    print(f"Parameters().changed({best.changes})")
