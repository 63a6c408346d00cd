"""Timestamped frames from a camera, a video, a stream, a folder of images, a recording or the demo scene.

Every frame in order::

    with open_source("clip.mp4") as source:
        for frame in source.frames():
            ...

Or only the newest, as time passes::

    with open_source(camera="C920") as source, source.feed() as feed:
        while feed.status != SourceStatus.ENDED:
            frame = feed.read(timeout=0.1)
"""

from arbridge.sources.backends import CameraMode
from arbridge.sources.feed import Feed
from arbridge.sources.frame import Frame
from arbridge.sources.opening import open_source
from arbridge.sources.recorder import Recorder
from arbridge.sources.source import Source

__all__ = ["CameraMode", "Feed", "Frame", "Recorder", "Source", "open_source"]
