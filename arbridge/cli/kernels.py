"""`arbridge compile`, and how the other commands tell that they are compiling."""

from __future__ import annotations

import subprocess
import sys
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path

import arbridge
from arbridge.cli.options import Method
from arbridge.cli.output import say

_ANNOUNCEMENT = "Compiling the tracking kernels. This takes some seconds, and is cached for the next run."


class _NotCached(BaseException):
    """Not an `Exception`, so that it passes through numba and the tracker untouched."""


def compile_kernels(method: Method = None) -> None:
    """Compile the kernels now, as the first run otherwise does."""
    from arbridge.vision.tracker import DEFAULT_METHOD

    with announcing_compilation():
        _warm_up(method or DEFAULT_METHOD)


def announcing_compilation() -> AbstractContextManager[None]:
    """Within the block, say once that kernels are being compiled. Nothing is said if they come from the cache."""
    from arbridge.pipeline.warmup import on_compilation

    return on_compilation(cache(lambda: say(_ANNOUNCEMENT)))


def load_kernels(method: str) -> None:
    """Have every kernel ready. A child fills the cache, because the compiler never gives its memory back."""
    from arbridge.pipeline.warmup import on_compilation

    def refuse() -> None:
        raise _NotCached

    with suppress(_NotCached), on_compilation(refuse):
        return _warm_up(method)
    say(_ANNOUNCEMENT)
    program = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-m", "arbridge"]
    with suppress(OSError):  # whatever the child leaves undone is compiled here
        subprocess.run(
            [*program, "compile", "--method", method],
            cwd=Path(arbridge.__file__).parents[1],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    return _warm_up(method)


def _warm_up(method: str) -> None:
    from arbridge.pipeline import warmup
    from arbridge.preview import panes

    warmup.warm_up(method)
    panes.warm_up()
