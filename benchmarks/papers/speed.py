"""The time that `colour` and `mcd` take for a frame of 720×480 with an object of 100 px."""

import time

import cv2
import numpy as np

from arbridge import Tracker
from arbridge.sources.scene import BodyPose, Card, Renderer, Thing, lens_of, postcard, room
from benchmarks.report import parser, publish, table

SIZE = 720, 480


def run(*, write: bool) -> None:
    lens, card = lens_of(SIZE), Card(postcard(), 0.1, 0.1)
    renderer, depth = Renderer(lens, room(SIZE), noise=2.0), lens.fx * card.size / 100
    poses = [BodyPose((0.2 * np.sin(t), 0.1 * np.sin(1.7 * t), -depth)) for t in np.arange(300) / 20]
    rows = []
    for method in ("colour", "mcd"):
        frames = (renderer.render({"card": Thing(card, pose)}, seed=n) for n, pose in enumerate(poses))
        tracker, times, tracked = Tracker(method), [], []
        tracker.add("card", next(frames), box=card.box(poses[0], lens))
        for frame in frames:
            start = time.perf_counter()
            tracked.append(tracker.update(frame)["card"].state == "tracked")
            times.append(1000 * (time.perf_counter() - start))
        rows.append([f"`{method}`", *(f"{ms:.1f}" for ms in np.percentile(times, [50, 99])), f"{np.mean(tracked):.0%}"])
    publish("papers-speed", table(("Method", "Median, ms", "99th percentile, ms", "Frames tracked"), rows), write=write)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    run(write=parser(__doc__).parse_args().write)
