"""Settings of the whole process that keep a stream of frames steady and its memory small."""

import ctypes
import gc
import sys

from arbridge.system import SHORTEST_WAIT, run_at_full_speed

_SWITCH_SECONDS = 0.0005
"""How long drawing or teaching may keep a frame waiting for the interpreter; Python's default is 5 ms."""
_M_ARENA_MAX = -8

_libc = ctypes.CDLL(None) if sys.platform == "linux" else None


def share_one_heap() -> None:
    """Call it before any thread starts: glibc would hoard a few frames for each."""
    if mallopt := getattr(_libc, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def tune_for_latency() -> None:
    """Call it once start-up is over."""
    gc.freeze()  # numba leaves so many objects that a full collection would outlast a frame
    sys.setswitchinterval(max(_SWITCH_SECONDS, SHORTEST_WAIT))
    run_at_full_speed()


def trim_heap() -> None:
    """After start-up or teaching, whose scratch space glibc would otherwise keep."""
    if trim := getattr(_libc, "malloc_trim", None):
        trim(0)
