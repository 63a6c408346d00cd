"""The preview's window."""

from arbridge.pipeline.serving import Serving


def show(serving: Serving, source: str) -> None:
    serving.ended.wait()
