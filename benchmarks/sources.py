"""What the demo scene and recording cost, and how closely a replay follows the live run.

python -m benchmarks.sources [cost|replay] [--write]
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from arbridge import Tracker
from arbridge.sources import Frame, Recorder, open_source
from arbridge.sources.demo import NAMES, Demo
from arbridge.state import Presence
from benchmarks.report import parser, publish, table

COST_STRIDE = 6
"""Every so many frames of the demo's loop are timed."""


def cost(path: Path) -> str:
    demo = Demo()
    rendering, queueing, saving, reading = [], [], [], []
    with Recorder(path, {}) as recorder:
        for count, index in enumerate(range(0, demo.length or 0, COST_STRIDE), 1):
            began = time.thread_time()
            frame = Frame(demo.picture(index / demo.rate), 0.0, index / demo.rate, index)
            rendered, others = time.thread_time(), time.process_time() - time.thread_time()
            recorder.write(frame)
            queueing.append(time.thread_time() - rendered)
            while recorder.written < count and not recorder.problem:
                time.sleep(0.002)
            saving.append(time.process_time() - time.thread_time() - others)
            rendering.append(rendered - began)
    frames, began = open_source(path).frames(), time.thread_time()
    for _ in frames:
        reading.append(time.thread_time() - began)
        began = time.thread_time()
    steps = {
        "Render the demo": rendering,
        "Record, on the tracking thread": queueing,
        "Record, on its own thread": saving,
        "Read a recording": reading,
    }
    rows = [
        (name, *(f"{1000 * value:.2f}" for value in np.percentile(times, [50, 95]))) for name, times in steps.items()
    ]
    size = path.stat().st_size / len(reading) * demo.rate / 1e6
    return (
        table(["CPU ms a frame", "Median", "95th percentile"], rows)
        + f"\n\nThe recording grows by {size:.1f} MB a second."
    )


def replay(path: Path) -> str:
    demo = Demo()

    def centres(frames: Iterator[Frame]) -> np.ndarray:
        """Frame × object × (x, y), NaN where it is not tracked. Teaching is from the first frame uncompressed."""
        tracker, found = Tracker(), []
        for name, truth in demo.truth(0).items():
            tracker.add(name, demo.picture(0), box=truth.box)
        for frame in frames:
            seen = tracker.update(frame.pixels).values()
            found.append([each.box if each.state == Presence.TRACKED else [np.nan] * 4 for each in seen])
        boxes = np.array(found)
        return boxes[..., :2] + boxes[..., 2:] / 2

    def recorded(recorder: Recorder) -> Iterator[Frame]:
        for frame in demo.frames():
            while recorder.written < frame.index - 8 and not recorder.problem:
                time.sleep(0.002)
            recorder.write(frame)
            yield frame

    with Recorder(path, {}) as recorder:
        live = centres(recorded(recorder))
    first, second = (centres(open_source(path).frames()) for _ in range(2))
    rows = []
    for place, name in enumerate(NAMES):
        apart = np.linalg.norm(first[:, place] - live[:, place], axis=1)
        other_state = np.sum(np.isnan(first[:, place, 0]) != np.isnan(live[:, place, 0]))
        same = np.array_equal(first[:, place], second[:, place], equal_nan=True)
        pixels = (f"{value:.2f}" for value in np.nanpercentile(apart, [50, 95, 100]))
        rows.append((f"`{name}`", *pixels, other_state, "yes" if same else "no"))
    header = ["Object", "Median px", "95th percentile", "Worst", "Frames in another state", "Two replays identical"]
    return table(header, rows)


def main() -> None:
    parts = {"cost": cost, "replay": replay}
    cli = parser(__doc__)
    cli.add_argument("part", nargs="?", choices=parts, help="default: both")
    options = cli.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        for name in [options.part] if options.part else parts:
            publish(f"sources-{name}", parts[name](Path(folder) / f"{name}.arrec"), write=options.write)


if __name__ == "__main__":
    main()
