"""Time `track`, `train` and `calibrate` as whole commands, on small and large inputs. Needs FFmpeg.

python -m benchmarks.scaling [track|train|calibrate] [--write]
"""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import psutil

from arbridge.sources.demo import PERIOD, Demo
from arbridge.sources.scene import Ball, BodyPose, Renderer, Thing, lens_of, room
from benchmarks.report import parser, publish, table
from testkit.boards import board_views
from testkit.cli import COMMAND
from testkit.clips import box_option
from testkit.videos import write_video

SD, HD, UHD = (854, 480), (1280, 720), (3840, 2160)
RATE = 30
BALL_FRAMES = 60


def measure(*arguments: object) -> tuple[str, str]:
    """The seconds and the peak megabytes of one command, start-up included."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        if process.returncode:
            raise SystemExit(process.stderr.read().decode())
    return f"{time.perf_counter() - began:.1f}", f"{peak / 1e6:.0f}"


def write_photos(folder: Path, pictures: Iterable[np.ndarray]) -> Path:
    folder.mkdir()
    for index, picture in enumerate(pictures):
        cv2.imwrite(str(folder / f"{index}.jpg"), picture)
    return folder


def repeated(clip: Path, seconds: int) -> Path:
    long = clip.with_name(f"{seconds}-{clip.name}")
    words = "ffmpeg", "-v", "error", "-stream_loop", -1, "-i", clip, "-c", "copy", "-frames:v", seconds * RATE, long
    subprocess.run([str(word) for word in words], check=True)
    return long


def ball_clip(path: Path, size: tuple[int, int], across: int) -> tuple[Path, tuple[float, ...]]:
    """A ball of `across` pixels that goes once round a circle, so that the clip loops; and its first box."""
    lens, ball = lens_of(size), Ball()
    renderer, depth = Renderer(lens, room(size), noise=2.0), lens.fx * ball.size / across
    reach = min(across, size[1] / 8) / across * ball.size
    turns = np.linspace(0, 2 * np.pi, BALL_FRAMES, endpoint=False)
    poses = [BodyPose((reach * np.cos(turn), reach * np.sin(turn), -depth)) for turn in turns]
    pictures = (renderer.render({"ball": Thing(ball, pose)}, seed=seed) for seed, pose in enumerate(poses))
    return write_video(path, pictures), ball.box(poses[0], lens)


def track(folder: Path) -> str:
    def row(title: str, clip: Path, box: tuple[float, ...], seconds: int) -> tuple[object, ...]:
        out = folder / "poses.jsonl"
        cost = measure("track", repeated(clip, seconds), *box_option("ball", box), "--out", out)
        with out.open(encoding="utf-8") as lines:
            tracked = [json.loads(line)["objects"]["ball"]["state"] == "tracked" for line in lines]
        return title, len(tracked), *cost, f"{np.mean(tracked):.0%}"

    demo = Demo(SD)
    loop = write_video(folder / "demo.mp4", (frame.pixels for frame in demo.frames()))
    rows = [row(f"demo, 480p, {seconds} s", loop, demo.truth(0)["ball"].box, seconds) for seconds in (10, 60, 600)]
    for size, across in ((HD, 12), (HD, 100), (HD, 360), (UHD, 300)):
        clip, box = ball_clip(folder / f"ball-{across}.mp4", size, across)
        rows.append(row(f"a ball of {across} px, {size[1]}p, 10 s", clip, box, 10))
    return table(("`track`", "Frames", "Seconds", "Peak MB", "Reported as tracked"), rows)


def train(folder: Path) -> str:
    rows = []
    for size, count in ((HD, 10), (HD, 100), (UHD, 10)):
        demo, moments = Demo(size), np.linspace(0, PERIOD / 8, count)
        images = write_photos(folder / f"{size[1]}-{count}", map(demo.picture, moments))
        (images / "masks").mkdir()
        for index in range(0, count, 10):
            cv2.imwrite(str(images / f"masks/{index}.png"), demo.truth(moments[index])["ball"].full_mask())
        rows.append((f"{count} at {size[1]}p", *measure("train", images.name, images)))
    return table(("Images", "Seconds", "Peak MB"), rows)


def calibrate(folder: Path) -> str:
    rows = []
    for size, count in ((HD, 15), (HD, 100), (UHD, 15)):
        images = write_photos(folder / f"{size[1]}-{count}", board_views(lens_of(size), count))
        rows.append((f"{count} at {size[1]}p", *measure("calibrate", images)))
    return table(("Pictures", "Seconds", "Peak MB"), rows)


def main() -> None:
    parts = {"track": track, "train": train, "calibrate": calibrate}
    cli = parser(__doc__)
    cli.add_argument("part", nargs="?", choices=parts, help="default: all")
    options = cli.parse_args()
    subprocess.run([*COMMAND, "compile"], check=True)
    for name in [options.part] if options.part else parts:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["ARBRIDGE_HOME"] = str(Path(folder, "home"))
            publish(f"scaling-{name}", parts[name](Path(folder)), write=options.write)


if __name__ == "__main__":
    main()
