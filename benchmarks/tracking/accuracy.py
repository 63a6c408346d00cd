"""Accuracy on the public clips, beside the peers."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks import report
from testkit.tracking import clips, scores
from testkit.tracking.conditions import CONDITIONS
from testkit.tracking.split import HELD_BACK

TITLES = {"nano": "TrackerNano", "vit": "TrackerVit", "csrt": "CSRT"}
_COLUMNS = (*CONDITIONS, "play", "gone-seen", "phantom", "false-loss")

Scores = dict[str, dict[str, dict[str, float]]]
"""By tracker, column and clip."""


def _recorded(folder: Path) -> Scores:
    """The peers' scores that come with the clips, so that they need not be run every time."""
    path = folder / "peers.json"
    recorded = json.loads(path.read_text("utf-8")) if path.exists() else {}
    return {name: recorded[name] for name in TITLES if name in recorded}


def in_parallel() -> ProcessPoolExecutor:
    """Two at a time: each worker holds a whole clip, twice."""
    return ProcessPoolExecutor(2, initializer=cv2.setNumThreads, initargs=(1,))


def on_boxes(data: Path, trackers: Sequence[str], names: Sequence[str] | None, salt: str) -> Scores:
    found, table = clips.folders(data, "boxes", names), {} if salt else _recorded(data / "boxes")
    with in_parallel() as pool:
        for clip, rows in zip(
            found, pool.map(partial(scores.box_scores, names=trackers, salt=salt), found), strict=True
        ):
            for tracker, row in rows.items():
                print(f"{clip.name:10} {tracker}", *(f"{c} {value:.2f}" for c, value in row.items()), file=sys.stderr)
                for column, value in row.items():
                    table.setdefault(tracker, {}).setdefault(column, {})[clip.name] = value
    for columns in table.values():
        columns["play"] = {clip.name: float(np.mean([columns[c][clip.name] for c in CONDITIONS])) for clip in found}
    return table


def on_masks(data: Path, trackers: Sequence[str]) -> dict[str, float]:
    found = clips.folders(data, "masks")
    means = {name: float(np.mean(list(columns["J"].values()))) for name, columns in _recorded(data / "masks").items()}
    with in_parallel() as pool:
        for tracker in trackers:
            means[tracker] = float(np.mean(list(pool.map(partial(scores.mask_score, name=tracker), found))))
    return means


def run(data: Path, trackers: Sequence[str], names: Sequence[str] | None, salt: str, *, write: bool) -> None:
    table, masks = on_boxes(data, trackers, names, salt), on_masks(data, trackers)
    order = [*trackers, *(name for name in table if name not in trackers)]
    scored = list(table[trackers[0]]["play"])

    def mean(tracker: str, column: str, among: Sequence[str] = scored) -> str:
        values = [table[tracker][column][clip] for clip in among if clip in scored and column in table[tracker]]
        return f"{np.mean(values):.3f}" if values else ""

    def mask(tracker: str) -> str:
        return f"{masks[tracker]:.3f}" if tracker in masks else ""

    def title(tracker: str) -> str:
        return TITLES.get(tracker, tracker)

    held = [clip for clip in scored if clip in HELD_BACK]
    tuned = [clip for clip in scored if clip not in HELD_BACK]
    groups = {f"{len(held)} held back": [] if salt else held, f"all {len(scored)}": scored}
    rows = [
        [group, title(t), *(mean(t, column, among) for column in _COLUMNS)]
        for group, among in groups.items()
        for t in order
        if among
    ]
    report.publish(f"tracking{'-salted' * bool(salt)}", report.table(["clips", "", *_COLUMNS], rows), write=write)
    if salt:
        return
    rows = [[title(t) + " with GrabCut" * (t in TITLES), mask(t)] for t in order if t in masks]
    report.publish("tracking-masks", report.table(["", "mask J, tuned on"], rows), write=write)
    rows = [
        [title(t), mean(t, "play", held), mean(t, "play", tuned), mean(t, "gone-seen", held), mask(t)] for t in order
    ]
    header = [
        "",
        f"success, {len(held)} held-back clips",
        f"success, {len(tuned)} clips tuned on",
        "absence noticed, held back",
        "mask overlap, tuned on (peers: GrabCut)",
    ]
    report.publish("headline", report.table(header, rows), write=write)
    if "nano" in table:
        ours, theirs = table[trackers[0]]["play"], table["nano"]["play"]
        rows = [[c, f"{ours[c]:.2f}", f"{theirs[c]:.2f}"] for c in scored if theirs[c] > ours[c] + 0.02]
        report.publish("tracking-beaten", report.table(["clip", trackers[0], TITLES["nano"]], rows), write=write)
