"""Measure what a camera really delivers."""

import time
from dataclasses import dataclass

import cv2
import numpy as np

from arbridge.errors import InputError
from arbridge.sources.source import Source
from arbridge.state import SourceStatus

SETTLING = 1.0
"""Seconds left for automatic exposure before anything is measured."""
WATCHING = 2.0

_CLIPPED_LEVEL = 250


@dataclass(frozen=True, slots=True)
class Health:
    rate: float
    """New pictures a second; repeats do not count."""
    longest_gap: float
    """The most seconds from one new picture to the next."""
    brightness: float
    """The mean of each pixel's brightest channel, 0 to 1."""
    clipped: float
    """The share of the picture that is white, and so has lost its colour."""


def examine(source: Source) -> Health:
    """Watch a source for a few seconds. Raises `InputError` if its pictures stop."""
    with source.feed() as feed:
        first = last = None
        longest_gap, began = 0.0, time.perf_counter()
        while first is None or last is None or last.time - first.time < WATCHING:
            frame = feed.read(timeout=0.1)
            if feed.status != SourceStatus.OK:
                raise InputError(feed.problem or f"{source.name} has ended")
            if frame is not None and frame.captured - began >= SETTLING:
                if last and frame.index == last.index + 1:
                    longest_gap = max(longest_gap, frame.time - last.time)
                first, last = first or frame, frame
    sample = cv2.resize(last.pixels, (160, 90), interpolation=cv2.INTER_NEAREST)
    return Health(
        rate=(last.index - first.index) / (last.time - first.time),
        longest_gap=longest_gap,
        brightness=float(sample.max(axis=2).mean()) / 255,
        clipped=float(np.mean(sample.min(axis=2) >= _CLIPPED_LEVEL)),
    )
