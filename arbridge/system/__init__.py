"""What a process must do differently on Windows, macOS and Linux. Cameras' differences are in `sources.backends`.

The calls into each system are in `windows` and `macos`. Importing this package loads no library.
"""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from psutil import Process

SHORTEST_WAIT = 0.001 if sys.platform == "win32" else 0.0
"""Seconds. Windows counts a wait for a lock in whole milliseconds, and so spins through a shorter one."""

_IDLE_SECONDS = 0.5
_MISSING_LIBRARIES = {
    r"(lib\S+): cannot open shared object file": (
        r"\1 is missing: OpenCV needs a desktop's libraries (on Debian and Ubuntu: apt install libgl1 libglib2.0-0); "
        "or, for no preview, replace opencv-python with opencv-python-headless"
    ),
    "DLL load failed while importing cv2": (
        "OpenCV cannot be loaded: on an N edition of Windows, add the Media Feature Pack under Optional features in "
        "Settings; on Windows Server, add Media Foundation"
    ),
}


def prepare_for_opencv() -> None:
    """Call it before `cv2` is imported: on Windows it copies the environment as it loads."""
    if sys.platform == "win32":  # Media Foundation otherwise takes up to minutes to open some cameras
        os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")


def set_ffmpeg_variable(name: str, value: str | None) -> None:
    """Set or remove an environment variable where OpenCV's FFmpeg will look for it."""
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value
    if sys.platform == "win32":
        from arbridge.system import windows

        windows.set_msvcrt_variable(name, value or "")


def explain_import_error(error: ImportError) -> str | None:
    """What to install, if the error means that the system lacks a library."""
    for pattern, advice in _MISSING_LIBRARIES.items():
        if found := re.match(pattern, str(error)):
            return found.expand(advice)
    return None


def make_private_folder(folder: Path) -> None:
    """Create `folder` for this user alone, unless it exists."""
    if sys.platform == "win32":
        from arbridge.system import windows

        windows.make_private_folder(folder)
    else:
        folder.mkdir(0o700, exist_ok=True)


def run_at_full_speed() -> None:
    """Ask not to be slowed down as a background program, which is what a server behind a full-screen game is."""
    if sys.platform == "win32":
        from arbridge.system import windows

        windows.refuse_throttling()
    elif sys.platform == "darwin":
        from arbridge.system import macos

        macos.refuse_app_nap()


def idle_until(event: threading.Event) -> None:
    """Wait on the main thread. With no timeout, Windows would not deliver Ctrl-C."""
    while not event.wait(_IDLE_SECONDS):
        if sys.platform == "darwin":
            from arbridge.system import macos

            macos.take_notifications()


def on_console_close(stop: Callable[[], None]) -> AbstractContextManager[None]:
    """Within the block, closing a Windows console calls `stop` and waits for the block. Others send SIGHUP."""
    if sys.platform == "win32":
        from arbridge.system import windows

        return windows.on_console_close(stop)
    return nullcontext()


def is_alive(process: Process) -> bool:
    """`is_running` is not fooled by a reused id, but counts a dead process that nobody has waited for."""
    import psutil

    try:
        # Windows has no such processes, and to give a status there psutil lists every process, holding the GIL.
        return process.is_running() and (sys.platform == "win32" or process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True


def is_minimised(title: str) -> bool:
    """Whether a window that OpenCV calls invisible has only been put away. On other systems it counts as visible."""
    if sys.platform == "darwin":
        from arbridge.system import macos

        return macos.is_minimised(title)
    return False
