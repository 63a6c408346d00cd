"""Time `serve`, `track` and start-up as a user meets them, each beside a yardstick from the same run.

    python -m benchmarks.serve

The input is a 720p video of the demo scene, in which the ball is tracked. The preview is shown under Xvfb.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from statistics import median

import cv2
import psutil

from arbridge.sources.demo import Demo
from benchmarks.report import parser, publish, table
from testkit.cli import run
from testkit.clips import box_option
from testkit.desktop import desktop
from testkit.server import serving
from testkit.videos import write_video

FRAMES = 240
STATES = 100
NANO_FRAMES = 100


def decode_alone(clip: Path) -> tuple[float, float]:
    """Frames a second, and processor seconds a frame."""
    capture = cv2.VideoCapture(str(clip))
    began, used = time.perf_counter(), time.process_time()
    frames = sum(iter(lambda: capture.read()[0], False))
    return frames / (time.perf_counter() - began), (time.process_time() - used) / frames


def nano(clip: Path, box: tuple[float, ...], data: Path) -> tuple[float, float]:
    """The median seconds of TrackerNano's `update`, and the frame rate of a plain loop round it."""
    parameters = cv2.TrackerNano.Params()
    parameters.backbone = str(data / "peer-models/nanotrack_backbone_sim.onnx")
    parameters.neckhead = str(data / "peer-models/nanotrack_head_sim.onnx")
    tracker, capture, updates = cv2.TrackerNano.create(parameters), cv2.VideoCapture(str(clip)), []
    tracker.init(capture.read()[1], [round(part) for part in box])
    began = time.perf_counter()
    for _ in range(NANO_FRAMES):
        frame, before = capture.read()[1], time.perf_counter()
        tracker.update(frame)
        updates.append(time.perf_counter() - before)
    return median(updates), NANO_FRAMES / (time.perf_counter() - began)


def stream(arguments: list[object], *, preview: bool = False) -> tuple[float, float, float]:
    """The median age of a state on arrival, the server's share of a core, and its bytes of memory."""
    with (
        desktop() if preview else nullcontext() as display,
        serving(*arguments, preview=preview, env=display and display.environment) as server,
        server.client() as client,
    ):
        process = psutil.Process(server.process.pid)
        list(islice(client, 10))
        process.cpu_percent()
        ages = [state.age for state in islice(client, STATES)]
        return median(ages), process.cpu_percent() / 100, process.memory_info().rss


def seconds_to_run(*arguments: str) -> float:
    def once() -> float:
        began = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        return time.perf_counter() - began

    return median(once() for _ in range(3))


def seconds_to_first_pose(arguments: list[object], **environment: str) -> float:
    began = time.perf_counter()
    with serving(*arguments, env=os.environ | environment):
        return time.perf_counter() - began


def main() -> None:
    cli = parser(__doc__, data=True)
    cli.add_argument("--warm", action="store_true", help="leave out the very first start, which compiles")
    options = cli.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ARBRIDGE_HOME"] = scratch
        clip, demo = Path(scratch, "demo.mp4"), Demo()
        write_video(clip, (frame.pixels for frame in islice(demo.frames(), FRAMES)))
        box = demo.truth(0)["ball"].box
        serve: list[object] = ["--source", clip, *box_option("ball", box), "--loop"]
        decoding_rate, decoding = decode_alone(clip)
        threaded_update, threaded_rate = nano(clip, box, options.data)
        cv2.setNumThreads(1)
        update, nano_rate = nano(clip, box, options.data)

        runs = {
            "`--no-preview`": stream(serve),
            "with the preview": stream(serve, preview=True),
            "with the preview and `--record`": stream([*serve, "--record", Path(scratch, "run.arrec")], preview=True),
        }
        header = "`serve`", "capture to client", "× TrackerNano", "core, beyond decoding", "memory"
        rows = [
            (
                name,
                f"{age * 1e3:.2f} ms",
                f"{age / update:.2f}",
                f"{core - decoding * demo.rate:.0%}",
                f"{rss / 1e6:.0f} MB",
            )
            for name, (age, core, rss) in runs.items()
        ]
        rows.append(("TrackerNano's `update` alone, on one thread", f"{update * 1e3:.2f} ms", "1", "", ""))
        rows.append(
            ("the same on every core", f"{threaded_update * 1e3:.2f} ms", f"{threaded_update / update:.2f}", "", "")
        )
        publish("serve", table(header, rows), write=options.write)

        def track(*more: object) -> str:
            result = run("track", clip, *box_option("ball", box), "--out", Path(scratch, "poses.jsonl"), *more)
            return re.findall(r"at (\d+) fps", result.stderr)[0]

        rates = [
            ("`track`", track()),
            ("`track --masks --video`", track("--masks", scratch, "--video", Path(scratch, "out.mp4"))),
            ("OpenCV, decoding alone", f"{decoding_rate:.0f}"),
            ("OpenCV, decoding and TrackerNano, on one thread", f"{nano_rate:.0f}"),
            ("the same on every core", f"{threaded_rate:.0f}"),
        ]
        publish("track", table(("", "frames a second"), rates), write=options.write)

        starts = {
            "`import cv2, numba`": seconds_to_run("-c", "import cv2, numba"),
            "`arbridge --help`": seconds_to_run("-m", "arbridge", "--help"),
            "`serve`, until a client has a pose": seconds_to_first_pose(serve),
        }
        if not options.warm:
            starts["the same on the very first run"] = seconds_to_first_pose(serve, NUMBA_CACHE_DIR=f"{scratch}/cache")
        rows = [(name, f"{seconds:.2f}") for name, seconds in starts.items()]
        publish("start-up", table(("", "seconds"), rows), write=options.write)


if __name__ == "__main__":
    main()
