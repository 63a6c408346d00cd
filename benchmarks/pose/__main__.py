"""Measure 3-D poses, through `arbridge track`.

scans   scanned objects and made sticks, filmed in a moving hand in front of real footage
real    real clips that have reference poses
speed   the time that a frame of the steer and slash films takes, beside TrackerNano

An object is taught by its first box, and rotation counts from that frame; of a stick, only the direction counts. With
--shape it counts from half a second later. Frames that show under half of the object are not scored.

within  the share of frames reported as tracked, and right to 15 degrees and 8% of the range
tight   the same, to 5 degrees
wrong   the share reported as tracked, yet 20% of the range off, or 30 degrees off while claiming more than roll
angle   the median error of rotation, in degrees
place   the median error of position over the range; on real clips, of the range over the first frame's
J       the overlap of the mask with what shows of the object
"""

from __future__ import annotations

import json
import sys
import tempfile
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks import report
from benchmarks.pose import scores, speed
from benchmarks.pose.films import Film, film
from benchmarks.pose.motions import MOTIONS
from benchmarks.pose.objects import HELD_BACK, Subject, subjects

Run = tuple[str, Sequence[str], scores.Scores]
"""An object's name, the rows of the table that it counts in, and its scores."""


def _films(options: Namespace, cache: Path, motions: Sequence[str] | None) -> Iterator[tuple[Subject, str, Film]]:
    for subject in subjects(options.data):
        for motion in MOTIONS[subject.kind]:
            if subject.name in (options.objects or [subject.name]) and motion in (motions or [motion]):
                yield subject, motion, film(subject, motion, options.salt, cache)


def _scans(options: Namespace, cache: Path) -> Iterator[Run]:
    for subject, motion, made in _films(options, cache, options.motions):
        found = scores.on_film(subject, made, shape=options.shape)
        yield subject.name, (f"{subject.kind}s", f"{subject.kind}s: {motion}"), found


def _real(options: Namespace) -> Iterator[Run]:
    for name, clip in json.loads((options.data / "props/props.json").read_text("utf-8")).items():
        if ("sides" if options.shape else "fov") in clip and name in (options.objects or [name]):
            yield name, (name,), scores.on_clip(options.data, name, clip, shape=options.shape)


def _table(runs: Iterator[Run]) -> str:
    """Means over each row's runs, first of the objects that are held back and then of the rest."""
    groups: defaultdict[tuple[str, str], list[scores.Scores]] = defaultdict(list)
    for name, rows, found in runs:
        print(f"{name:13} {rows[-1]:14}", *(f"{c} {value:.3f}" for c, value in found.items()), file=sys.stderr)
        for row in rows:
            groups["held back" if name in HELD_BACK else "tuned on", row].append(found)
    if not groups:
        raise SystemExit("there is nothing of those names to measure")
    columns = list(next(iter(groups.values()))[0])
    means = [[*key, *(f"{np.mean([s[c] for s in groups[key]]):.3f}" for c in columns)] for key in sorted(groups)]
    return report.table(["", "", *columns], means)


def main() -> None:
    cli = report.parser(__doc__, data=True)
    cli.add_argument("what", choices=["scans", "real", "speed"])
    cli.add_argument("--shape", action="store_true", help="give the tracker each object's shape")
    cli.add_argument("--objects", "-s", nargs="+", help="only these")
    cli.add_argument("--motions", "-m", nargs="+", choices=sorted({m for ms in MOTIONS.values() for m in ms}))
    cli.add_argument("--salt", default="", help="any text, to draw other paths, lamps and hands")
    cli.add_argument("--films", type=Path, help="keep the films in this folder, and use those that it has")
    options = cli.parse_args()
    if options.write and (options.objects or options.motions):
        cli.error("--write needs every object and motion")
    with tempfile.TemporaryDirectory() as scratch:
        if options.what == "speed":
            films = _films(options, options.films or Path(scratch), options.motions or ("steer", "slash"))
            return speed.run(((subject.kind, made) for subject, _, made in films), options.data, write=options.write)
        runs = _scans(options, options.films or Path(scratch)) if options.what == "scans" else _real(options)
        name = f"pose-{options.what}" + "-shape" * options.shape + "-salted" * bool(options.salt)
        return report.publish(name, _table(runs), write=options.write)


if __name__ == "__main__":
    main()
