import time
from itertools import chain

import cv2
import numpy as np

from arbridge.state import SourceStatus

SIZE = (64, 48)


def numbered(number, size=SIZE):
    """A grey picture whose level survives compression well enough to tell its number."""
    return np.full((size[1], size[0], 3), 20 + 10 * number, np.uint8)


def number_of(frame):
    return round((frame.pixels.mean() - 19) / 10)


def write_video(path, pictures, rate=30, codec="mp4v"):
    first = next(pictures := iter(pictures))
    draft = path.with_name("draft" + path.suffix)
    writer = cv2.VideoWriter(str(draft), cv2.VideoWriter.fourcc(*codec), rate, first.shape[1::-1])
    for picture in chain([first], pictures):
        writer.write(picture)
    writer.release()
    return draft.replace(path)


def write_image(path, picture):
    path.write_bytes(cv2.imencode(path.suffix.lower(), picture)[1].tobytes())


def drain(feed):
    frames = []
    while feed.status != SourceStatus.ENDED:
        if frame := feed.read(timeout=30):
            frames.append(frame)
    return frames


def wait_for(condition):
    deadline = time.perf_counter() + 30
    while not condition():
        assert time.perf_counter() < deadline
        time.sleep(0.005)


def rising(values):
    return bool(np.all(np.diff(values) > 0))
